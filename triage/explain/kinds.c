/* What a failure needs of values that are not dense numbers. */
#include "case/meaning.h"
#include "triage/explain/variants.h"

#include <string.h>

#define CODED_VALUES (RK_VALUES(STRINGS) | RK_FLOAT8_VALUES)

const char *rk_kind_text(rk_variants *variants, const rk_input *input) {
    static const char *const layouts[] = {[RK_VALUE_SPARSE] = "COO",
                                          [RK_VALUE_SPARSE_CSR] = "CSR",
                                          [RK_VALUE_SPARSE_CSC] = "CSC",
                                          [RK_VALUE_SPARSE_BSR] = "BSR",
                                          [RK_VALUE_SPARSE_BSC] = "BSC"};
    if (rk_value_kind_in(input->kind, RK_SPARSE_VALUES))
        return rk_variants_text(
            variants, "sparse (%s%s)", layouts[input->kind],
            input->outline && input->outline->sparsity.dense_rank > 0 ? ", with dense axes" : "");
    if (input->kind == RK_VALUE_QUANTISED)
        return input->outline && rk_outline_pair(input, 0)->shape.rank ? "quantised per channel"
                                                                       : "quantised";
    if (rk_value_kind_in(input->kind, RK_CONTAINER_VALUES))
        return input->kind == RK_VALUE_SEQUENCE ? "a sequence" : "an optional";
    return input->kind == RK_VALUE_STRINGS ? "a tensor of strings" : rk_value_forms[input->kind].name;
}

/* With every entry in the first place, no entry at all, or the scale 1. */
static void mend(rk_arena *arena, rk_input *input) {
    *input = rk_input_in_parts(arena, input);
    for (size_t k = 0; k < input->count; k += rk_value_forms[input->kind].count) {
        rk_array *parts = &input->items[k];
        if (input->kind == RK_VALUE_QUANTISED) {
            for (int part = 1; part <= 2; part++)
                parts[part] = rk_array_filled(arena, parts[part].dtype, parts[part].shape,
                                              rk_scalar_from_int(parts[part].dtype, part == 1));
            continue;
        }
        parts[0] = rk_array_filled(arena, parts->dtype, parts->shape, (rk_scalar){0});
        for (int part = 1; input->kind != RK_VALUE_SPARSE && parts->shape.rank && part <= 2; part++) {
            rk_shape shape = parts[part].shape;
            shape.dims[parts->shape.rank - 1] = 0;
            parts[part] = rk_array_resized(arena, &parts[part], shape);
        }
    }
}

bool rk_explain_invariants(rk_variants *variants) {
    rk_argument_id argument = {0};
    rk_message why;
    if (rk_case_check_invariants(&variants->failing, &argument.input, &why) == RK_OK)
        return false;
    rk_input *input = &rk_variants_draft(variants)->inputs[argument.input];
    const char *kind = input->kind == RK_VALUE_QUANTISED ? "quantised" : "sparse";
    mend(variants->arena, input);
    rk_attempt result = rk_variants_try(variants);
    return result != RK_FAILS_ALIKE && result != RK_UNTRIED &&
           rk_variants_note(variants, RK_NEEDS_ODD_VALUE, rk_variants_key(variants, "invariants", argument),
                            "%s breaks the invariants of a %s tensor (%s)",
                            rk_variants_name(variants, argument), kind, why.text);
}

/* The dense call is what such a result was compared with, so no oracle may have judged it. A call that breaks
 * a rule may be refused once it is dense, which shows that only the other kernel lacks the check. */
static bool ends_without(rk_variants *variants, rk_value_kind kind) {
    rk_attempt result = rk_variants_try(variants);
    return result == RK_ACCEPTED || (result == RK_REFUSED && !rk_value_dtype_name(kind)) ||
           (variants->options->is_wrong && result == RK_UNTRIED && !rk_attempts_spent(variants->attempts));
}

static void explain_kind(rk_variants *variants, rk_argument_id argument) {
    const rk_input *own = &variants->failing.inputs[argument.input];
    const char *name = rk_variants_name(variants, argument);
    if (rk_input_tidy(variants->arena, &rk_variants_draft(variants)->inputs[argument.input]) &&
        rk_variants_works(variants)) {
        rk_variants_note(variants, RK_NEEDS_LAYOUT, "entries",
                         "%s is %s with entries that are repeated, out of order, zero or strided", name,
                         rk_kind_text(variants, own));
        return;
    }
    /* Operands may have to be of one kind, so all change. */
    rk_case *draft = rk_variants_draft(variants);
    for (rk_input *input = draft->inputs; input < draft->inputs + draft->input_count; input++)
        if (rk_value_forms[input->kind].storage || input->kind == RK_VALUE_STRINGS)
            *input = (rk_input){input->is_list, input->count, input->items, .name = input->name};
        else
            rk_input_densify(variants->arena, input);
    if (!rk_value_kind_in(own->kind, RK_CONTAINER_VALUES) && ends_without(variants, own->kind))
        rk_variants_note(variants, rk_value_dtype_name(own->kind) ? RK_NEEDS_DTYPE : RK_NEEDS_LAYOUT,
                         rk_value_kind_in(own->kind, RK_COMPRESSED_VALUES) ? "compressed"
                                                                           : rk_value_forms[own->kind].name,
                         "%s is %s", name, rk_kind_text(variants, own));
}

void rk_explain_kinds(rk_variants *variants) {
    rk_value_kinds seen = RK_VALUES(DENSE);
    /* A string that is quoted says so itself. */
    for (unsigned i = 0; i < variants->needs->len; i++)
        if (g_array_index(variants->needs, rk_need, i).aspect == RK_NEEDS_ODD_VALUE)
            seen |= RK_VALUES(STRINGS);
    for (size_t i = 0; i < variants->failing.input_count; i++) {
        rk_value_kind kind = variants->failing.inputs[i].kind;
        if (!rk_value_kind_in(kind, seen))
            explain_kind(variants, (rk_argument_id){i, NULL});
        seen |= (rk_value_kinds)1 << kind;
    }
}

static const rk_input *input_of(const rk_variants *variants, size_t field, size_t *member) {
    rk_argument_id argument = rk_argument_of_field(&variants->failing, field, member);
    return argument.attr ? NULL : &variants->failing.inputs[argument.input];
}

bool rk_holds_codes(const rk_variants *variants, size_t field) {
    const rk_input *input = input_of(variants, field, NULL);
    return input && rk_value_kind_in(input->kind, CODED_VALUES);
}

static const char *code_text(rk_variants *variants, const rk_input *input, size_t member, int64_t position) {
    enum { MOST_SHOWN = 24 };
    if (input->kind != RK_VALUE_STRINGS)
        return rk_variants_text(
            variants, "%g",
            rk_float8_value(input->kind, (uint8_t)rk_array_int(&input->items[member], position)));
    rk_string text = rk_outlined_string(input, member, position);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (size_t i = 0; i < MIN(text.size, MOST_SHOWN); i++)
        g_string_append_printf(
            shown, g_ascii_isprint(text.bytes[i]) && !strchr("\"\\`", text.bytes[i]) ? "%c" : "\\x%02x",
            (unsigned char)text.bytes[i]);
    return rk_variants_text(variants, "\"%s\"%s", shown->str, text.size > MOST_SHOWN ? "..." : "");
}

/* Leaves a draft that works with a plain value in the field. */
static bool works_with_plain_code(rk_variants *variants, size_t field, size_t member, const char *text) {
    rk_input *input =
        &rk_variants_draft(variants)->inputs[rk_argument_of_field(&variants->failing, field, NULL).input];
    uint8_t code = 0;
    if (input->kind == RK_VALUE_STRINGS) {
        rk_array(*pairs)[2] = rk_arena_take(variants->arena, input->count * sizeof *pairs);
        for (size_t k = 0; k < input->count; k++)
            memcpy(pairs[k], rk_outline_pair(input, k), sizeof *pairs);
        rk_string_table(variants->arena, &(rk_string){text, strlen(text)}, 1, pairs[member]);
        input->outline = rk_arena_copy(
            variants->arena, &(rk_outline){.pairs = pairs, .pair_count = input->count}, sizeof(rk_outline));
    } else {
        rk_float8_bits(input->kind, g_ascii_strtod(text, NULL), &code);
    }
    rk_edit_fill(variants->arena, &variants->draft, field, (rk_scalar){.uint = code});
    return rk_variants_works(variants);
}

const char *rk_codes_text(rk_variants *variants, const rk_input *input, size_t member) {
    enum { MOST_SHOWN = 3, MOST_READ = 256 };
    const rk_array *codes = &input->items[member];
    if (!rk_value_kind_in(input->kind, CODED_VALUES) || !rk_array_count(codes))
        return "other values";
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    /* Each once, and those with a byte that is no plain text first. */
    for (int64_t i = 0; i < MIN(rk_array_stored(codes), MOST_READ); i++) {
        const char *text = code_text(variants, input, member, i);
        if (!g_ptr_array_find_with_equal_func(shown, text, g_str_equal, NULL))
            g_ptr_array_insert(shown, strchr(text, '\\') ? 0 : -1, (char *)text);
    }
    bool has_more = shown->len > MOST_SHOWN || rk_array_stored(codes) > MOST_READ;
    g_ptr_array_set_size(shown, (int)MIN(shown->len, MOST_SHOWN));
    return rk_variants_text(variants, "%s%s", rk_variants_listed(variants, shown, ", "),
                            has_more ? " and more" : "");
}

bool rk_explain_codes(rk_variants *variants, size_t field) {
    size_t member = 0;
    const rk_input *input = input_of(variants, field, &member);
    return !rk_is_in_parts(input) && rk_array_count(&input->items[member]) &&
           (works_with_plain_code(variants, field, member, "1") ||
            works_with_plain_code(variants, field, member, "a")) &&
           rk_variants_note(variants, RK_NEEDS_ODD_VALUE, rk_variants_field_key(variants, "value", field),
                            "%s holds %s", rk_variants_field_name(variants, field),
                            rk_codes_text(variants, input, member));
}
