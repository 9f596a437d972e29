#include "triage/explain/variants.h"

#include "case/parts.h"

#include <string.h>

rk_case *rk_variants_draft(rk_variants *variants) {
    variants->draft = rk_case_copy(variants->arena, &variants->failing);
    return &variants->draft;
}

void rk_variants_draft_with(rk_variants *variants, size_t field, rk_array array) {
    rk_field_set(variants->arena, rk_variants_draft(variants), field, array);
}

rk_attempt rk_variants_try(rk_variants *variants) {
    rk_attempt result = rk_try(variants->attempts, &variants->draft);
    return result == RK_FAILS_WEAKLY ? RK_FAILS_ALIKE : result;
}

bool rk_variants_works(rk_variants *variants) {
    return rk_variants_try(variants) == RK_ACCEPTED;
}

bool rk_variants_ends_failure(rk_variants *variants) {
    rk_attempt result = rk_try(variants->attempts, &variants->draft);
    return result == RK_ACCEPTED || result == RK_REFUSED || result > RK_FAILS_ALIKE;
}

bool rk_variants_is_rewritten(const rk_variants *variants) {
    return variants->options->is_rewritten &&
           variants->options->is_rewritten(variants->attempts->context, &variants->draft);
}

bool rk_variants_adopt(rk_variants *variants) {
    if (variants->needs->len || rk_try(variants->attempts, &variants->draft) != RK_FAILS_ALIKE)
        return false;
    variants->failing = rk_case_copy(variants->arena, &variants->draft);
    return true;
}

const char *rk_variants_text(rk_variants *variants, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return rk_arena_string(variants->arena, text);
}

const char *rk_variants_listed(rk_variants *variants, const GPtrArray *phrases, const char *last) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < phrases->len; i++)
        g_string_append_printf(text, "%s%s",
                               i == 0                  ? ""
                               : i + 1 == phrases->len ? last
                                                       : ", ",
                               (char *)phrases->pdata[i]);
    return rk_arena_string(variants->arena, text->str);
}

const char *rk_variants_expected(rk_variants *variants, const char *value, bool is_rule) {
    return rk_variants_text(variants,
                            is_rule && !variants->options->is_valid && !variants->options->is_wrong
                                ? " (expected %s)"
                                : " (%s works)",
                            value);
}

const char *rk_variants_name(rk_variants *variants, rk_argument_id argument) {
    const rk_case *failing = &variants->failing;
    /* A translation shows where an argument goes only if it is there, and has elements. */
    const rk_case *calls[] = {variants->anchor, &variants->draft, failing};
    for (size_t i = 0; i < G_N_ELEMENTS(calls) && variants->options->name; i++) {
        const char *name =
            calls[i] ? variants->options->name(variants->attempts->context, calls[i], argument) : NULL;
        if (name)
            return name;
    }
    if (failing->graph && !argument.attr && argument.input < failing->input_count)
        return rk_variants_text(variants, "tensor \"%s\"", failing->inputs[argument.input].name);
    return argument.attr ? argument.attr : rk_variants_text(variants, "input %zu", argument.input);
}

const char *rk_variants_field_name(rk_variants *variants, size_t field) {
    size_t member = 0;
    rk_argument_id argument = rk_argument_of_field(&variants->failing, field, &member);
    const char *name = rk_variants_name(variants, argument);
    if (!argument.attr && rk_is_in_parts(&variants->failing.inputs[argument.input])) {
        const rk_value_form *form = &rk_value_forms[variants->failing.inputs[argument.input].kind];
        return rk_variants_text(variants, "%s's %s", name, form->parts[member % form->count]);
    }
    return !argument.attr && variants->failing.inputs[argument.input].is_list
               ? rk_variants_text(variants, "%s[%zu]", name, member)
               : name;
}

const char *rk_variants_key(rk_variants *variants, const char *word, rk_argument_id argument) {
    g_autofree char *name = g_ascii_strdown(rk_variants_name(variants, argument), -1);
    /* The inputs of a variadic operator are all alike. */
    if (g_str_has_prefix(name, "input "))
        name[strlen("input")] = '\0';
    return rk_variants_text(variants, "%s:%s", word, g_strdelimit(name, " ", '_'));
}

const char *rk_variants_field_key(rk_variants *variants, const char *word, size_t field) {
    return rk_variants_key(variants, word, rk_argument_of_field(&variants->failing, field, NULL));
}

/* A pass sees only constants, and the minimiser has filled each with 0 or 1 that could be. */
static bool is_of_telling_constant(const rk_variants *variants, const rk_need *need) {
    rk_argument_ids changed = rk_arguments_differing(variants->arena, &variants->failing, &need->draft);
    const rk_array *array = changed.count ? rk_case_input(&variants->failing, changed.items->input) : NULL;
    for (int64_t i = 0; array && array->constant && i < rk_array_stored(array); i++)
        if ((rk_array_real(array, i) != 0 && rk_array_real(array, i) != 1) ||
            rk_array_real(array, i) != rk_array_real(array, 0))
            return true;
    return false;
}

/* No pattern asks for an empty tensor. Constants and declared shapes decide how much of a graph is rewritten,
 * and ordinary data whether a fault shows. */
static bool is_overlooked(const rk_variants *variants, const rk_need *need) {
    return variants->failing.graph && need->works &&
           (need->aspect != RK_NEEDS_VALUE || is_of_telling_constant(variants, need)) &&
           need->aspect != RK_NEEDS_OPTION && !g_str_equal(need->key, "constant") &&
           (need->aspect == RK_NEEDS_EMPTINESS || rk_variants_is_rewritten(variants));
}

/* In a valid graph, ranks and sizes that differ break no rule, and another may only hide the fault. */
static int rank_of(const rk_need *need) {
    if (!need->is_overlooked)
        return (int)need->aspect;
    rk_aspect aspect = need->aspect == RK_NEEDS_MISMATCH ? RK_NEEDS_DTYPE
                       : need->aspect == RK_NEEDS_RANK   ? RK_NEEDS_CHECK
                                                         : need->aspect;
    return (int)aspect - (RK_NEEDS_SIZE + 1);
}

bool rk_variants_note(rk_variants *variants, rk_aspect aspect, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *clause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (unsigned i = 0; i < variants->needs->len; i++)
        if (g_str_equal(g_array_index(variants->needs, rk_need, i).clause, clause))
            return true;
    rk_need need = {aspect, key, rk_arena_string(variants->arena, clause),
                    rk_case_copy(variants->arena, &variants->draft), .works = rk_variants_works(variants)};
    need.is_overlooked = is_overlooked(variants, &need);
    unsigned at = 0;
    for (unsigned i = 0; i < variants->needs->len; i++)
        at += rank_of(&g_array_index(variants->needs, rk_need, i)) <= rank_of(&need);
    g_array_insert_val(variants->needs, at, need);
    return true;
}

bool rk_need_is_about(const rk_variants *variants, const rk_need *need, rk_argument_id argument) {
    rk_argument_ids changed = rk_arguments_differing(variants->arena, &variants->failing, &need->draft);
    return changed.count == 1 && rk_argument_equal(*changed.items, argument);
}

bool rk_variants_begin_by(const rk_variants *variants, rk_aspect aspect) {
    return variants->needs->len && g_array_index(variants->needs, rk_need, 0).aspect <= aspect;
}

bool rk_variants_is_in_schema(const rk_variants *variants, rk_argument_id argument) {
    return argument.input < variants->failing.input_count ||
           (variants->options->name &&
            variants->options->name(variants->attempts->context, &variants->failing, argument));
}

void rk_variants_supply(rk_variants *variants, rk_argument_id argument, const rk_array *tensor) {
    rk_case given = {0};
    while (given.input_count <= argument.input)
        rk_case_add_input(variants->arena, &given, given.input_count == argument.input ? tensor : NULL);
    rk_argument_take(variants->arena, &variants->draft, &given, argument);
}

bool rk_variants_is_result(const rk_variants *variants, size_t field) {
    return rk_variants_takes_result(variants, rk_argument_of_field(&variants->failing, field, NULL));
}

bool rk_variants_takes_result(const rk_variants *variants, rk_argument_id argument) {
    return !argument.attr && variants->options->is_result &&
           variants->options->is_result(variants->attempts->context, &variants->failing, argument.input);
}

const rk_array *rk_variants_guide(const rk_variants *variants, size_t field) {
    size_t member = 0;
    rk_argument_id argument = rk_argument_of_field(&variants->failing, field, &member);
    if (!variants->anchor || argument.attr || argument.input >= variants->anchor->input_count)
        return NULL;
    const rk_input *input = &variants->anchor->inputs[argument.input];
    const rk_input *own = &variants->failing.inputs[argument.input];
    if ((rk_is_in_parts(own) || rk_is_in_parts(input)) &&
        (own->kind != input->kind || own->outline || input->outline))
        return NULL;
    return member < input->count && input->items[member].dtype ? &input->items[member] : NULL;
}
