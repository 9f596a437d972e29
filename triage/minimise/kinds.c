/* The minimiser's passes over what an outline's tensors do not say: see case/parts.h. */
#include "case/meaning.h"
#include "triage/minimise/shrinker.h"

#include <string.h>

static rk_input *draft_input(rk_shrinker *shrinker, size_t index) {
    return &rk_shrinker_draft(shrinker)->inputs[index];
}

/* In an outline of the input's own. */
static rk_outline *draft_outline(rk_shrinker *shrinker, size_t index) {
    rk_input *input = draft_input(shrinker, index);
    rk_outline *outline = rk_arena_copy(&shrinker->scratch, input->outline, sizeof *outline);
    outline->pairs =
        rk_arena_copy(&shrinker->scratch, outline->pairs, outline->pair_count * sizeof *outline->pairs);
    input->outline = outline;
    return outline;
}

static size_t pairs_in_use(const rk_input *input) {
    return input->outline ? MIN(input->outline->pair_count, input->count) : 0;
}

static void shrink_sparse(rk_shrinker *shrinker, size_t index) {
    rk_input *input = draft_input(shrinker, index);
    /* An outline may have more elements than the parts that it stands for. */
    if (rk_input_tidy(&shrinker->scratch, input)) {
        *input = rk_input_in_parts(&shrinker->scratch, input);
        rk_shrinker_offer(shrinker);
    }
    for (int part = 0; part < 3 && shrinker->best.inputs[index].outline; part++) {
        rk_sparsity *sparsity = &draft_outline(shrinker, index)->sparsity;
        sparsity->dense_rank = part == 0 ? 0 : sparsity->dense_rank;
        sparsity->indices = part == 1 ? RK_INT64 : sparsity->indices;
        if (part == 2)
            sparsity->block[0] = sparsity->block[1] = 1;
        rk_shrinker_offer(shrinker);
    }
    if (shrinker->best.inputs[index].outline && shrinker->best.inputs[index].kind != RK_VALUE_SPARSE) {
        draft_input(shrinker, index)->kind = RK_VALUE_SPARSE_CSR;
        rk_shrinker_offer(shrinker);
    }
}

static bool offer_scale(rk_shrinker *shrinker, size_t index, size_t item, bool plain_scale, bool plain_zero) {
    rk_arena *arena = &shrinker->scratch;
    rk_array *pair = (rk_array *)draft_outline(shrinker, index)->pairs[item];
    for (int part = 0; part < 2; part++) {
        bool is_plain = part ? plain_zero : plain_scale || !rk_array_count(pair);
        rk_scalar value = is_plain || !rk_array_count(&pair[part])
                              ? rk_scalar_from_int(pair[part].dtype, !part)
                              : rk_array_get(&pair[part], 0);
        pair[part] = rk_array_new(arena, pair[part].dtype, RK_SCALAR_SHAPE);
        rk_array_set(&pair[part], 0, value);
    }
    return rk_shrinker_offer(shrinker);
}

static void shrink_scales(rk_shrinker *shrinker, size_t index) {
    for (size_t item = 0; item < pairs_in_use(&shrinker->best.inputs[index]); item++)
        for (int way = 3; way >= 0 && !offer_scale(shrinker, index, item, way & 1, way & 2);)
            way--;
}

/* The best case has come through its stored form, so its table has a string for each element or is a fill. */
static bool offer_string(rk_shrinker *shrinker, size_t index, size_t item, int64_t only, rk_string text) {
    rk_array *table = (rk_array *)draft_outline(shrinker, index)->pairs[item];
    size_t count = (size_t)rk_array_count(table);
    rk_string *strings = RK_NEW(&shrinker->scratch, rk_string, count);
    for (size_t i = 0; i < count; i++)
        strings[i] = only < 0 || (int64_t)i == only ? text : rk_table_string(table, (int64_t)i);
    rk_string_table(&shrinker->scratch, strings, count, table);
    return rk_shrinker_offer(shrinker);
}

static rk_string best_string(const rk_shrinker *shrinker, size_t index, size_t item, int64_t code) {
    return rk_table_string(rk_outline_pair(&shrinker->best.inputs[index], item), code);
}

static void shorten_string(rk_shrinker *shrinker, size_t index, size_t item, int64_t only) {
    enum { MOST_RUNS = 16 };
    size_t size = best_string(shrinker, index, item, MAX(only, 0)).size;
    for (size_t run = size / 2; run > 0 && size / run <= MOST_RUNS; run /= 2)
        for (size_t end = best_string(shrinker, index, item, MAX(only, 0)).size; end >= run; end -= run) {
            rk_string text = best_string(shrinker, index, item, MAX(only, 0));
            g_autofree char *bytes = g_malloc(text.size);
            memcpy(mempcpy(bytes, text.bytes, end - run), text.bytes + end, text.size - end);
            offer_string(shrinker, index, item, only, (rk_string){bytes, text.size - run});
        }
}

static void shrink_strings(rk_shrinker *shrinker, size_t index) {
    enum { MOST_STRINGS = 8 };
    const rk_string plain = {"a", 1};
    for (size_t item = 0; item < pairs_in_use(&shrinker->best.inputs[index]); item++) {
        rk_array codes = shrinker->best.inputs[index].items[item];
        if (offer_string(shrinker, index, item, -1, plain) || !shrinker->fine)
            continue;
        for (int64_t i = 0; i < MIN(rk_array_stored(&codes), MOST_STRINGS); i++)
            if (!offer_string(shrinker, index, item, codes.is_fill ? -1 : i, plain))
                shorten_string(shrinker, index, item, codes.is_fill ? -1 : i);
    }
}

void rk_shrink_kinds(rk_shrinker *shrinker) {
    for (size_t i = 0; i < shrinker->best.input_count; i++) {
        rk_value_kind kind = shrinker->best.inputs[i].kind;
        if (!kind ||
            (rk_input_densify(&shrinker->scratch, draft_input(shrinker, i)) && rk_shrinker_offer(shrinker)))
            continue;
        if (rk_value_kind_in(kind, RK_SPARSE_VALUES))
            shrink_sparse(shrinker, i);
        else if (shrinker->best.inputs[i].outline)
            (kind == RK_VALUE_STRINGS ? shrink_strings : shrink_scales)(shrinker, i);
    }
}
