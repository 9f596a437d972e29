/* A minimal case often breaks many rules at once, so that no one change makes it work. An anchor is a small
 * call that does work. The minimal case's arguments are put into it, to find the fewest that make it fail. */
#include "harnesses/generate/roles.h"
#include "harnesses/translation.h"
#include "triage/explain/variants.h"
#include "triage/minimise/minimiser.h"

#include <math.h>

enum { BATCH = 32, MOST_DRAWS = 4 * BATCH, MOST_RECALLED = 512, MOST_DEATHS = 8, SHRINKING_ATTEMPTS = 48 };

typedef struct candidate {
    rk_case item;
    double distance;
} candidate;

struct rk_anchors {
    rk_variants *variants;
    rk_case minimal;
    candidate *candidates; /* the nearest first */
    size_t count, next;
    unsigned drawn, deaths, given;
    bool has_recalled;
};

rk_anchors *rk_anchors_new(rk_variants *variants) {
    return rk_arena_copy(variants->arena, &(rk_anchors){.variants = variants, .minimal = variants->failing},
                         sizeof(rk_anchors));
}

static double argument_distance(const rk_case *minimal, const rk_case *other, rk_argument_id argument) {
    /* What the other lacks it cannot show the right form of. */
    if (!rk_argument_is_given(other, argument))
        return !rk_argument_is_given(minimal, argument) ? 0 : argument.attr ? 4 : 8;
    if (!rk_argument_is_given(minimal, argument))
        return 0.5;
    if (argument.attr)
        return rk_case_attr(minimal, argument.attr)->count == rk_case_attr(other, argument.attr)->count ? 1
                                                                                                        : 2;
    const rk_array *own = rk_case_input(minimal, argument.input),
                   *theirs = rk_case_input(other, argument.input);
    return own && theirs ? 0.5 * (abs(own->shape.rank - theirs->shape.rank) + (own->dtype != theirs->dtype))
                         : 0;
}

static double distance_of(const rk_case *minimal, const rk_case *other) {
    RK_SCOPED_ARENA(arena);
    rk_argument_ids differing = rk_arguments_differing(&arena, minimal, other);
    double distance = log2(1 + (double)rk_case_elements(other)) / 2;
    for (size_t i = 0; i < differing.count; i++)
        distance += argument_distance(minimal, other, differing.items[i]);
    /* Many a kernel returns early for an empty tensor, before the code in question. */
    for (size_t field = 0, tensors = rk_case_tensor_count(other); field < tensors; field++) {
        rk_array array = rk_field_get(other, field);
        distance += rk_array_count(&array) ? 0 : 6;
    }
    return distance;
}

static int nearest_first(const void *left, const void *right) {
    double one = ((const candidate *)left)->distance, other = ((const candidate *)right)->distance;
    return (one > other) - (one < other);
}

/* A plain call of the same native operator. */
static void add_candidate(rk_anchors *anchors, rk_case item) {
    rk_arena *arena = anchors->variants->arena;
    const rk_case *minimal = &anchors->minimal;
    if (!g_str_equal(item.op, minimal->op))
        return;
    item = rk_case_copy(arena, &item);
    rk_argument_take(arena, &item, minimal, (rk_argument_id){0, RK_VIA});
    item.opset = minimal->opset;
    item.options = (rk_call_options){0};
    item.transformation_count = 0;
    item.expected = (rk_arrays){0};
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(&item, arrays); i < count; i++) {
        rk_edit_dense(arrays[i]);
        arrays[i]->constant = false;
    }
    anchors->candidates[anchors->count++] = (candidate){item, distance_of(minimal, &item)};
}

/* Generated calls come first: one that the library merely lets through is a poor guide to what it expects. */
static bool gather(rk_anchors *anchors) {
    const rk_explainer_options *options = anchors->variants->options;
    void *context = anchors->variants->attempts->context;
    bool draws = options->draw && anchors->drawn < (anchors->given ? BATCH : MOST_DRAWS) &&
                 anchors->deaths < MOST_DEATHS;
    if (!draws && (anchors->has_recalled || !options->recall))
        return false;
    anchors->candidates = RK_NEW(anchors->variants->arena, candidate, draws ? BATCH : MOST_RECALLED);
    anchors->count = anchors->next = 0;
    rk_case item;
    for (unsigned i = 0; draws && i < BATCH && options->draw(context, anchors->drawn + i, &item); i++)
        add_candidate(anchors, item);
    for (unsigned i = 0; !draws && i < MOST_RECALLED && options->recall(context, i, &item); i++)
        add_candidate(anchors, item);
    qsort(anchors->candidates, anchors->count, sizeof(candidate), nearest_first);
    anchors->count = MIN(anchors->count, BATCH);
    anchors->drawn += BATCH;
    if (!draws) {
        anchors->has_recalled = true;
        anchors->drawn = MOST_DRAWS;
        anchors->deaths = MOST_DEATHS / 2;
    }
    return true;
}

static bool is_admitted(const rk_variants *variants, const rk_case *item) {
    return !variants->options->admits || variants->options->admits(variants->attempts->context, item);
}

static bool next_working(rk_anchors *anchors, rk_case *anchor) {
    rk_variants *variants = anchors->variants;
    while (!rk_attempts_spent(variants->attempts)) {
        if (anchors->next == anchors->count || anchors->deaths >= MOST_DEATHS) {
            if (!gather(anchors))
                return false;
            continue;
        }
        *anchor = anchors->candidates[anchors->next++].item;
        rk_attempt result = is_admitted(variants, anchor) ? rk_try(variants->attempts, anchor) : RK_REFUSED;
        variants->fails_alike += result == RK_FAILS_ALIKE || result == RK_FAILS_WEAKLY;
        variants->works += result == RK_ACCEPTED;
        if (result == RK_ACCEPTED)
            return true;
        anchors->deaths += result >= RK_FAILS_ALIKE;
    }
    return false;
}

typedef struct shrinking {
    rk_variants *variants;
    const rk_case *anchor;
    rk_attempts attempts;
} shrinking;

/* The minimiser keeps what "fails alike", which here is what works. */
static rk_attempt try_smaller(void *context, const rk_case *item) {
    shrinking *state = context;
    rk_attempt result = rk_try(state->variants->attempts, item);
    if (result >= RK_FAILS_ALIKE)
        state->attempts.left /= 4;
    return result == RK_ACCEPTED ? RK_FAILS_ALIKE : RK_REFUSED;
}

/* A size of 0 would make a call work by leaving it nothing to do. */
static bool loses_a_size(rk_variants *variants, const rk_case *item, size_t field, const rk_array *old) {
    rk_array own = rk_field_get(item, field);
    if (!rk_dtype_in(own.dtype, RK_INDICES) || !variants->options->name)
        return false;
    bool has_new_zero = false;
    for (int64_t i = 0; i < MIN(rk_array_count(&own), rk_array_count(old)); i++)
        has_new_zero |= rk_array_real(&own, i) == 0 && rk_array_real(old, i) != 0;
    const char *name = has_new_zero ? variants->options->name(variants->attempts->context, item,
                                                              rk_argument_of_field(item, field, NULL))
                                    : NULL;
    uint64_t sizes = RK_ROLES(COUNT) | RK_ROLES(EXTENT) | RK_ROLES(SHAPE) | RK_ROLES(SIZE) |
                     RK_ROLES(FILTER_SHAPE) | RK_ROLES(LENGTHS) | RK_ROLES(REPEATS);
    return name && sizes >> rk_meaning_of(name)->role & 1;
}

/* Ranks and lengths are what a library that checks too little would let go wrong. */
static bool keeps_structure(void *context, const rk_case *item) {
    const shrinking *state = context;
    const rk_case *anchor = state->anchor;
    if (item->input_count != anchor->input_count || rk_field_count(item) != rk_field_count(anchor))
        return false;
    for (size_t field = 0, tensors = rk_case_tensor_count(item); field < tensors + item->attr_count;
         field++) {
        rk_array own = rk_field_get(item, field), old = rk_field_get(anchor, field);
        if (own.shape.rank != old.shape.rank || loses_a_size(state->variants, item, field, &old) ||
            (field >= tensors && rk_array_count(&own) != rk_array_count(&old)))
            return false;
    }
    return is_admitted(state->variants, item);
}

static bool replace_anchor(rk_variants *variants, rk_case *anchor) {
    if (!is_admitted(variants, &variants->draft) || !rk_variants_works(variants))
        return false;
    *anchor = variants->draft;
    return true;
}

static void shrink(rk_variants *variants, rk_case *anchor) {
    shrinking state = {variants,
                       anchor,
                       {.run = try_smaller,
                        .context = &state,
                        .left = SHRINKING_ATTEMPTS,
                        .failures_left = SHRINKING_ATTEMPTS}};
    *anchor = rk_minimise(variants->arena, anchor, &state.attempts,
                          &(rk_minimiser_options){.admits = keeps_structure});
    rk_attempts_clear(&state.attempts);
}

/* Of inputs, or else of attributes. */
static void drop_extras(rk_variants *variants, rk_case *anchor, bool inputs) {
    rk_argument_ids differing = rk_arguments_differing(variants->arena, &variants->failing, anchor);
    for (size_t i = differing.count; i-- > 0;) {
        if (inputs != !differing.items[i].attr ||
            rk_argument_is_given(&variants->failing, differing.items[i]))
            continue;
        variants->draft = rk_case_copy(variants->arena, anchor);
        rk_argument_take(variants->arena, &variants->draft, &variants->failing, differing.items[i]);
        replace_anchor(variants, anchor);
    }
}

/* An input that `model` lacks follows the first that had its dtype. */
static void draft_in_dtypes_of(rk_variants *variants, const rk_case *item, const rk_case *model) {
    rk_case *draft = &variants->draft;
    *draft = rk_case_copy(variants->arena, item);
    rk_dtype became[RK_DTYPE_END] = {0};
    for (size_t i = 0; i < draft->input_count; i++)
        for (rk_array *array = draft->inputs[i].items;
             array < draft->inputs[i].items + draft->inputs[i].count; array++) {
            rk_dtype to = i < model->input_count && model->inputs[i].count ? model->inputs[i].items->dtype
                                                                           : became[array->dtype];
            if (!array->dtype || !to || to == array->dtype)
                continue;
            became[array->dtype] = became[array->dtype] ? became[array->dtype] : to;
            *array = rk_array_cast(variants->arena, array, to);
        }
}

static void draft_made_like(rk_variants *variants, const rk_case *item, const rk_case *model) {
    rk_case *draft = &variants->draft;
    *draft = rk_case_copy(variants->arena, item);
    draft->options = model->options;
    draft->transformations = model->transformations;
    draft->transformation_count = model->transformation_count;
}

/* Leaves only arguments to differ. False if that alone makes the anchor fail, which is then the failing case.
 */
static bool conform(rk_variants *variants, rk_case *anchor) {
    draft_in_dtypes_of(variants, anchor, &variants->failing);
    if (!replace_anchor(variants, anchor)) {
        if (rk_variants_adopt(variants))
            return false;
        draft_in_dtypes_of(variants, &variants->failing, anchor);
        rk_variants_adopt(variants);
    }
    draft_made_like(variants, anchor, &variants->failing);
    if (!replace_anchor(variants, anchor) && rk_variants_adopt(variants))
        return false;
    variants->draft = rk_case_copy(variants->arena, anchor);
    variants->draft.outputs = variants->failing.outputs;
    variants->draft.omitted_outputs = variants->failing.omitted_outputs;
    return replace_anchor(variants, anchor) || !rk_variants_adopt(variants);
}

/* Most of these attempts do not fail, and so cost little. */
static bool find_one_suspect(rk_variants *variants, rk_argument_ids differing) {
    for (size_t i = 0; i < differing.count; i++) {
        rk_case joined = rk_case_copy(variants->arena, variants->anchor);
        rk_argument_take(variants->arena, &joined, &variants->failing, differing.items[i]);
        if (rk_try(variants->attempts, &joined) != RK_FAILS_ALIKE)
            continue;
        /* The minimal case stays if it has nothing else wrong with it. */
        rk_argument_take(variants->arena, rk_variants_draft(variants), variants->anchor, differing.items[i]);
        if (!is_admitted(variants, &variants->draft) || !rk_variants_works(variants))
            variants->failing = joined;
        variants->suspects = (rk_argument_ids){&differing.items[i], 1};
        return true;
    }
    return false;
}

/* From the other end: each argument that the failure can do without becomes the anchor's. */
static void find_suspects(rk_variants *variants, rk_argument_ids differing) {
    for (size_t before = SIZE_MAX; differing.count < before;) {
        before = differing.count;
        differing.count = 0;
        for (size_t i = 0; i < before; i++) {
            rk_argument_take(variants->arena, rk_variants_draft(variants), variants->anchor,
                             differing.items[i]);
            if (!rk_variants_adopt(variants))
                differing.items[differing.count++] = differing.items[i];
        }
    }
    variants->suspects = differing;
}

bool rk_anchors_next(rk_anchors *anchors) {
    rk_variants *variants = anchors->variants;
    rk_case *anchor = RK_NEW(variants->arena, rk_case, 1);
    variants->failing = anchors->minimal;
    variants->anchor = NULL;
    if (!next_working(anchors, anchor))
        return false;
    anchors->given++;
    drop_extras(variants, anchor, false);
    shrink(variants, anchor);
    if (!conform(variants, anchor))
        return true;
    variants->complete = *anchor;
    drop_extras(variants, anchor, true);
    variants->anchor = anchor;
    rk_argument_ids differing = rk_arguments_differing(variants->arena, &variants->failing, anchor);
    if (!find_one_suspect(variants, differing))
        find_suspects(variants, differing);
    return true;
}
