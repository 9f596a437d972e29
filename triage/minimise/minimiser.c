/* The minimiser's loop, and the passes that drop parts of a case. */
#include "triage/minimise/minimiser.h"

#include "harnesses/translation.h"
#include <string.h>

static void remove_items(void *items, size_t *count, size_t size, size_t first, size_t removed) {
    char *at = (char *)items + first * size;
    *count -= removed;
    memmove(at, at + removed * size, (*count - first) * size);
}

enum { LAYOUTS, CONSTANTS, STATIC_SHAPES, UNOPTIMIZED, THREADS, TRANSFORMATIONS, OPTIONS };

static void drop_option(rk_case *item, int option) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++) {
        if (option == LAYOUTS)
            rk_edit_dense(arrays[i]);
        arrays[i]->constant &= option != CONSTANTS;
    }
    item->options.static_shapes &= option != STATIC_SHAPES;
    item->options.unoptimized &= option != UNOPTIMIZED;
    item->options.threads = option == THREADS ? 0 : item->options.threads;
    item->transformation_count = option == TRANSFORMATIONS ? 0 : item->transformation_count;
}

/* How the call is made, as against what it asks for. */
static void drop_options(rk_shrinker *shrinker) {
    rk_case *draft = rk_shrinker_draft(shrinker);
    for (int option = 0; option < OPTIONS; option++)
        drop_option(draft, option);
    if (rk_shrinker_offer(shrinker))
        return;
    for (int option = 0; option < OPTIONS; option++) {
        drop_option(rk_shrinker_draft(shrinker), option);
        rk_shrinker_offer(shrinker);
    }
}

static void drop_each_option(rk_shrinker *shrinker) {
    for (size_t i = shrinker->best.transformation_count; i-- > 0;) {
        rk_case *draft = rk_shrinker_draft(shrinker);
        remove_items(draft->transformations, &draft->transformation_count, sizeof(rk_transformation), i, 1);
        rk_shrinker_offer(shrinker);
    }
    for (size_t field = 0; field < rk_case_tensor_count(&shrinker->best); field++)
        for (int part = 0; part < 3; part++) {
            rk_array array = rk_field_get(&shrinker->best, field);
            if (part == 0)
                rk_edit_dense(&array);
            array.offset = part == 1 ? 0 : array.offset;
            array.constant &= part != 2;
            rk_case *draft = rk_shrinker_draft(shrinker);
            rk_field_set(&shrinker->scratch, draft, field, array);
            rk_shrinker_offer(shrinker);
        }
    rk_shrinker_draft(shrinker)->options.threads = MIN(shrinker->best.options.threads, 2);
    rk_shrinker_offer(shrinker);
    rk_shrinker_draft(shrinker)->outputs = 0;
    rk_shrinker_offer(shrinker);
}

static void drop_inputs(rk_shrinker *shrinker) {
    for (size_t kept = 1; kept < shrinker->best.input_count; kept += 1 + kept / 4) {
        rk_shrinker_draft(shrinker)->input_count = kept;
        rk_shrinker_offer(shrinker);
    }
    for (size_t run = (shrinker->best.input_count + 3) / 4; run > 0; run /= 2)
        for (size_t end = shrinker->best.input_count; end >= run && shrinker->best.input_count > run;
             end -= run) {
            rk_case *draft = rk_shrinker_draft(shrinker);
            remove_items(draft->inputs, &draft->input_count, sizeof(rk_input), end - run, run);
            rk_shrinker_offer(shrinker);
        }
    for (size_t i = 1; i < shrinker->best.input_count; i++) {
        rk_shrinker_draft(shrinker)->inputs[i] = (rk_input){0};
        rk_shrinker_offer(shrinker);
    }
}

/* With no `only`, from every list of that length, since lists often go in step. */
static bool drop_members(rk_shrinker *shrinker, const size_t *only, size_t length, size_t first, size_t run) {
    rk_case *draft = rk_shrinker_draft(shrinker);
    for (size_t i = 0; i < draft->input_count; i++)
        if (draft->inputs[i].count == length && (!only || *only == i))
            remove_items(draft->inputs[i].items, &draft->inputs[i].count, sizeof(rk_array), first, run);
    return rk_shrinker_offer(shrinker);
}

static void shorten_lists(rk_shrinker *shrinker) {
    for (size_t i = 0; i < shrinker->best.input_count; i++)
        for (size_t run = MAX(shrinker->best.inputs[i].count, 1) - 1; run > 0; run /= 2)
            for (size_t end = shrinker->best.inputs[i].count; end >= run; end -= run) {
                size_t length = shrinker->best.inputs[i].count;
                if (length > run && !drop_members(shrinker, NULL, length, end - run, run))
                    drop_members(shrinker, &i, length, end - run, run);
            }
}

/* A case that chose its native operator keeps it, so that the finding stays that operator's. */
static void drop_attrs(rk_shrinker *shrinker) {
    const rk_attr *via = rk_case_attr(&shrinker->best, RK_VIA);
    rk_case *bare = rk_shrinker_draft(shrinker);
    bare->attr_count = 0;
    if (via)
        bare->attrs[bare->attr_count++] = *via;
    rk_shrinker_offer(shrinker);
    for (size_t i = shrinker->best.attr_count; i-- > 0;) {
        if (strcmp(shrinker->best.attrs[i].name, RK_VIA) == 0)
            continue;
        rk_case_remove_attr(rk_shrinker_draft(shrinker), shrinker->best.attrs[i].name);
        if (rk_shrinker_offer(shrinker) || !shrinker->fine || !shrinker->best.attrs[i].is_list)
            continue;
        for (size_t kept = 1; kept < shrinker->best.attrs[i].count; kept += 1 + kept / 4) {
            rk_shrinker_draft(shrinker)->attrs[i].count = kept;
            rk_shrinker_offer(shrinker);
        }
    }
}

static void run_passes(rk_shrinker *shrinker) {
    static const struct {
        void (*run)(rk_shrinker *);
        bool only_fine;
    } passes[] = {
        {drop_options, false},
        {rk_shrink_kinds, false},
        {rk_shrink_all_values, false},
        {rk_shrink_all_sizes, false},
        {drop_inputs, false},
        {shorten_lists, false},
        {drop_attrs, false},
        {rk_shrink_to_fills, false},
        {rk_shrink_all_sizes, false},
        {rk_shrink_linked_sizes, false},
        {rk_shrink_ranks, false},
        {rk_shrink_each_size, false},
        {rk_shrink_shape_tensors, true},
        {rk_shrink_dtypes, true},
        {drop_each_option, true},
        {rk_shrink_each_value, true},
        {rk_shrink_to_empty, true},
        {rk_shrink_to_products, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(passes) && !rk_attempts_spent(shrinker->attempts); i++)
        if (shrinker->fine || !passes[i].only_fine)
            passes[i].run(shrinker);
}

rk_case rk_minimise(rk_arena *arena, const rk_case *item, rk_attempts *attempts,
                    const rk_minimiser_options *options) {
    enum { SMALL = 32 };
    rk_shrinker shrinker = {.attempts = attempts, .options = options, .best = *item};
    shrinker.best.expected = (rk_arrays){0};
    for (bool done = false; !done;) {
        unsigned before = shrinker.adopted;
        run_passes(&shrinker);
        done = shrinker.fine && shrinker.adopted == before;
        shrinker.fine |= shrinker.adopted == before || rk_case_elements(&shrinker.best) <= SMALL;
    }
    rk_case minimal = rk_case_clone(arena, &shrinker.best);
    rk_arena_free(&shrinker.kept);
    rk_arena_free(&shrinker.scratch);
    return minimal;
}
