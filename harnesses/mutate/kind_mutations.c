/* Changes to values that are not dense numbers. The other mutations edit their outlines. */
#include "case/meaning.h"
#include "harnesses/generate/kinds.h"
#include "harnesses/mutate/mutations.h"

#include <string.h>

/* What a mutation works on. */
typedef struct value {
    rk_draft *draft;
    rk_input *input;
    const char *name;
    rk_value_kinds allowed;
} value;

static bool is_sparse(const rk_input *input) {
    return rk_value_kind_in(input->kind, RK_SPARSE_VALUES);
}

/* Inputs of one kind tend to need the same kind, so they change together. */
static bool change_kind(const value *at) {
    rk_value_kind old = at->input->kind;
    rk_value_kinds others = at->allowed & ~RK_CONTAINER_VALUES & ~((rk_value_kinds)1 << old);
    if (!others || rk_is_in_parts(at->input) || rk_value_kind_in(old, RK_CONTAINER_VALUES))
        return false;
    rk_value_kind kind = rk_pick_kind(at->draft, others);
    bool together = old != RK_VALUE_DENSE && !rk_one_in(at->draft, 3);
    rk_case *item = at->draft->item;
    for (rk_input *input = item->inputs; input < item->inputs + item->input_count; input++) {
        if (input != at->input && !(together && input->kind == old && !rk_is_in_parts(input)))
            continue;
        for (size_t k = 0; k < input->count && input->items[k].dtype; k++)
            if (old != RK_VALUE_DENSE && !is_sparse(input))
                input->items[k] = rk_array_cast(at->draft->arena, &input->items[k], RK_FLOAT32);
        rk_draw_as(at->draft, input, kind, at->name);
    }
    return true;
}

static bool redraw_outline(const value *at) {
    if (at->input->outline)
        rk_draw_outline(at->draft, at->input, at->name);
    return at->input->outline;
}

static bool loosen_entries(const value *at) {
    if (!is_sparse(at->input) || !at->input->outline)
        return false;
    rk_draw_loose_entries(at->draft, at->input);
    return true;
}

/* The pair of one item, in an outline of the input's own. */
static rk_array *own_pair(const value *at) {
    rk_outline *outline = rk_arena_copy(at->draft->arena, at->input->outline, sizeof *outline);
    rk_array(*pairs)[2] =
        rk_arena_copy(at->draft->arena, outline->pairs, outline->pair_count * sizeof *pairs);
    outline->pairs = pairs;
    at->input->outline = outline;
    return pairs[rk_choose(at->draft->choices, outline->pair_count)];
}

/* A stretch of bytes gives way to a piece of text, to a byte, or to nothing. */
static rk_string spliced(const value *at, rk_string text) {
    rk_draft *draft = at->draft;
    size_t start = (size_t)rk_pick(draft, 0, (int64_t)text.size);
    size_t end = rk_one_in(draft, 4) ? text.size : start + (start < text.size && !rk_one_in(draft, 3));
    char byte = (char)(uint8_t)rk_choose(draft->choices, 256);
    rk_string piece =
        rk_one_in(draft, 3) ? rk_draw_text(draft, at->name) : (rk_string){&byte, !rk_one_in(draft, 4)};
    size_t size = start + piece.size + text.size - end;
    char *bytes = rk_arena_take(draft->arena, size);
    memcpy(mempcpy(mempcpy(bytes, text.bytes, start), piece.bytes, piece.size), text.bytes + end,
           text.size - end);
    return (rk_string){bytes, size};
}

static bool edit_string(const value *at) {
    enum { MOST_STRINGS = 256 };
    if (at->input->kind != RK_VALUE_STRINGS || !at->input->outline)
        return false;
    rk_array *table = own_pair(at);
    int64_t count = rk_array_count(table);
    if (!count || count > MOST_STRINGS)
        return false;
    rk_string strings[MOST_STRINGS];
    for (int64_t i = 0; i < count; i++)
        strings[i] = rk_table_string(table, i);
    rk_string *chosen = &strings[rk_pick(at->draft, 0, count - 1)];
    *chosen = spliced(at, *chosen);
    rk_string_table(at->draft->arena, strings, (size_t)count, table);
    return true;
}

static bool break_scale(const value *at) {
    if (at->input->kind != RK_VALUE_QUANTISED || !at->input->outline)
        return false;
    rk_array *part = own_pair(at) + rk_one_in(at->draft, 2);
    *part = rk_array_filled(at->draft->arena, part->dtype, part->shape, rk_draw_edge(at->draft, part->dtype));
    return true;
}

/* Nearly every operator trusts these, so that this soon finds all that it can. */
static bool break_index(const value *at) {
    if (!is_sparse(at->input) || !rk_one_in(at->draft, 4))
        return false;
    *at->input = rk_input_in_parts(at->draft->arena, at->input);
    rk_array *indices = at->input->items + (at->input->kind != RK_VALUE_SPARSE && rk_one_in(at->draft, 2));
    int64_t count = rk_array_count(indices);
    if (!count || count > RK_DRAFT_ELEMENTS)
        return false;
    int64_t position = rk_pick(at->draft, 0, count - 1);
    *indices = rk_array_unshared(at->draft->arena, indices);
    rk_array_set(indices, position,
                 (rk_scalar){.sint = rk_pick_wrong_integer(at->draft, rk_array_int(indices, position))});
    return true;
}

static const struct {
    rk_intent intent;
    bool (*apply)(const value *at);
} mutations[] = {
    {RK_PRESENTING, loosen_entries}, {RK_VARYING, change_kind},  {RK_VARYING, redraw_outline},
    {RK_VARYING, loosen_entries},    {RK_VARYING, edit_string},  {RK_BREAKING, edit_string},
    {RK_BREAKING, break_scale},      {RK_BREAKING, break_index},
};

bool rk_mutate_kinds(rk_draft *draft, const rk_subject *subject, rk_intent intent) {
    rk_case *item = draft->item;
    const rk_schema *schema = subject->schema_count ? &subject->schemas[subject->schema_count - 1] : NULL;
    bool is_dense = rk_case_is_dense(item);
    if (is_dense && (!schema || !schema->favoured_kinds || intent != RK_VARYING || !rk_one_in(draft, 32)))
        return false;
    if (!item->input_count || rk_case_check(item, NULL) != RK_OK)
        return false;
    /* In parts, a sparse value breaks under most changes. */
    for (size_t i = 0; i < item->input_count; i++)
        if (rk_is_in_parts(&item->inputs[i]) && !rk_one_in(draft, 4))
            rk_input_tidy(draft->arena, &item->inputs[i]);
    if (!is_dense && intent != RK_PRESENTING && !rk_one_in(draft, 3))
        return false;
    size_t index = rk_choose(draft->choices, item->input_count);
    while (!is_dense && !item->inputs[index].kind)
        index = (index + 1) % item->input_count;
    const rk_input_schema *own = schema && index < schema->input_count ? &schema->inputs[index] : NULL;
    value at = {draft, &item->inputs[index], own ? own->name : "", own ? own->kinds : 0};
    at.allowed &= is_dense ? schema->favoured_kinds : ~(rk_value_kinds)0;
    for (size_t i = 0, first = rk_choose(draft->choices, RK_COUNT(mutations)); i < RK_COUNT(mutations); i++) {
        size_t row = (first + i) % RK_COUNT(mutations);
        if (mutations[row].intent == intent && mutations[row].apply(&at))
            return true;
    }
    return false;
}

static void clamp_codes(rk_draft *draft, const rk_value_form *form, rk_array *array) {
    if (rk_array_count(array) > RK_DRAFT_ELEMENTS)
        return;
    *array = rk_array_unshared(draft->arena, array);
    for (int64_t i = 0, count = rk_array_count(array); i < count; i++) {
        int64_t code = rk_array_int(array, i);
        code = code < form->least ? form->least : code > form->most ? form->most : code;
        rk_array_set(array, i, (rk_scalar){.sint = code});
    }
}

void rk_refit_kinds(rk_draft *draft) {
    rk_case *item = draft->item;
    for (size_t i = 0; i < item->input_count; i++) {
        rk_input *input = &item->inputs[i];
        const rk_value_form *form = &rk_value_forms[input->kind];
        if (!input->kind || rk_is_in_parts(input) || rk_value_kind_in(input->kind, RK_CONTAINER_VALUES))
            continue;
        if (!input->count)
            *input = (rk_input){.is_list = input->is_list};
        for (rk_array *array = input->items; input->count && array < input->items + input->count; array++) {
            if (array->dtype && !is_sparse(input) &&
                (input->kind != RK_VALUE_QUANTISED || !rk_dtype_in(array->dtype, RK_INTEGERS)))
                *array = rk_array_cast(draft->arena, array, rk_pick_storage(draft, input->kind));
            if (form->most)
                clamp_codes(draft, form, array);
        }
        if (input->kind == RK_VALUE_QUANTISED && rk_parts_fit(input, NULL) != RK_OK)
            rk_draw_outline(draft, input, "");
    }
}
