#include "harnesses/graphs/expression.h"

#include "harnesses/graphs/functions.h"
#include "harnesses/graphs/values.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void skip_spaces(rk_script *script) {
    while (*script->at == ' ')
        script->at++;
}

bool rk_script_takes(rk_script *script, char character) {
    skip_spaces(script);
    if (*script->at != character)
        return false;
    script->at++;
    return true;
}

rk_status rk_script_complain(rk_script *script, const char *what) {
    return RK_FAIL(&script->builder->complaint, RK_INVALID, "%s, before \"%.*s\"", what,
                   (int)strcspn(script->at, "\n"), script->at);
}

rk_status rk_script_expect(rk_script *script, char character) {
    char what[] = "? is missing";
    what[0] = character;
    return rk_script_takes(script, character) ? RK_OK : rk_script_complain(script, what);
}

rk_word rk_script_word(rk_script *script) {
    rk_word word = {""};
    skip_spaces(script);
    if (!isalpha((unsigned char)*script->at) && *script->at != '_')
        return word;
    for (size_t length = 0; length + 1 < sizeof word.text && *script->at &&
                            (isalnum((unsigned char)*script->at) || strchr("_.:", *script->at));)
        word.text[length++] = *script->at++;
    return word;
}

static size_t index_of(const rk_script *script, const char *name) {
    size_t i = 0;
    while (i < script->binding_count && strcmp(script->bindings[i].name.text, name) != 0)
        i++;
    return i;
}

const rk_numbers *rk_script_find(const rk_script *script, const char *name) {
    size_t index = index_of(script, name);
    return index < script->binding_count ? &script->bindings[index].numbers : NULL;
}

rk_status rk_script_bind(rk_script *script, const char *name, const rk_numbers *numbers) {
    size_t index = index_of(script, name);
    if (index == RK_MOST_BINDINGS)
        return rk_script_complain(script, "there are too many names");
    script->binding_count += index == script->binding_count;
    snprintf(script->bindings[index].name.text, sizeof(rk_word), "%s", name);
    script->bindings[index].numbers = *numbers;
    return RK_OK;
}

static rk_status read_list(rk_script *script, rk_numbers *list) {
    *list = (rk_numbers){.is_list = true};
    if (rk_script_takes(script, ']'))
        return RK_OK;
    do {
        rk_numbers part;
        RK_TRY(rk_script_evaluate(script, &part));
        if (list->count + part.count > RK_MOST_NUMBERS)
            return RK_UNSUPPORTED;
        memcpy(list->items + list->count, part.items, part.count * sizeof *part.items);
        list->count += part.count;
        list->is_real |= part.is_real;
    } while (rk_script_takes(script, ','));
    return rk_script_expect(script, ']');
}

static rk_status read_call(rk_script *script, const char *name, rk_numbers *result) {
    const rk_pattern_function *function = rk_pattern_function_named(name);
    if (!function)
        return rk_script_complain(script, "there is no such function");
    rk_numbers arguments[RK_MOST_FUNCTION_ARGUMENTS];
    for (size_t i = 0; i < function->arguments; i++) {
        RK_TRY(i ? rk_script_expect(script, ',') : RK_OK);
        RK_TRY(rk_script_evaluate(script, &arguments[i]));
    }
    RK_TRY(rk_script_expect(script, ')'));
    *result = (rk_numbers){0};
    return function->call(script->builder, arguments, result) ? RK_OK : RK_UNSUPPORTED;
}

/* A letter that is not bound is a size. Any other name may be that of a node that could not be placed. */
static rk_status read_name(rk_script *script, const char *name, rk_numbers *result) {
    const rk_numbers *bound = rk_script_find(script, name);
    if (bound) {
        *result = *bound;
        return RK_OK;
    }
    if (islower((unsigned char)name[0]) && !name[1]) {
        *result = rk_numbers_of_one((double)rk_draw_graph_extent(script->builder));
        return rk_script_bind(script, name, result);
    }
    *result = rk_numbers_of_one(strcmp(name, "inf") == 0 ? INFINITY : (double)rk_dtype_parse(name));
    return result->items[0] != 0 ? RK_OK : RK_UNSUPPORTED;
}

static rk_status read_atom(rk_script *script, rk_numbers *result) {
    if (rk_script_takes(script, '-')) {
        RK_TRY(read_atom(script, result));
        for (size_t i = 0; i < result->count; i++)
            result->items[i] = 0 - result->items[i];
        result->value = NULL;
        return RK_OK;
    }
    if (rk_script_takes(script, '['))
        return read_list(script, result);
    if (rk_script_takes(script, '(')) {
        RK_TRY(rk_script_evaluate(script, result));
        return rk_script_expect(script, ')');
    }
    if (isdigit((unsigned char)*script->at)) {
        char *end;
        *result = rk_numbers_of_one(strtod(script->at, &end));
        result->is_real = script->at + strspn(script->at, "0123456789") < end;
        script->at = end;
        return RK_OK;
    }
    rk_word word = rk_script_word(script);
    if (!*word.text)
        return rk_script_complain(script, "a number, a list or a name is missing");
    return (rk_script_takes(script, '(') ? read_call : read_name)(script, word.text, result);
}

/* Item by item. One number goes with each item of a list. */
static rk_status combine(rk_numbers *left, char operation, const rk_numbers *right) {
    if (left->is_list && right->is_list && left->count != right->count)
        return RK_UNSUPPORTED;
    rk_numbers result = {.count = left->is_list ? left->count : right->count,
                         .is_list = left->is_list || right->is_list,
                         .is_real = left->is_real || right->is_real};
    for (size_t i = 0; i < result.count; i++) {
        double one = left->items[left->is_list ? i : 0], other = right->items[right->is_list ? i : 0];
        double exact = operation == '+'   ? one + other
                       : operation == '-' ? one - other
                       : operation == '*' ? one * other
                                          : one / other;
        result.items[i] = result.is_real ? exact : floor(exact);
    }
    *left = result;
    return RK_OK;
}

static rk_status read_chain(rk_script *script, const char *operations,
                            rk_status (*read)(rk_script *script, rk_numbers *result), rk_numbers *result) {
    RK_TRY(read(script, result));
    while (rk_script_takes(script, operations[0]) || rk_script_takes(script, operations[1])) {
        char operation = script->at[-1];
        rk_numbers right;
        RK_TRY(read(script, &right));
        RK_TRY(combine(result, operation, &right));
    }
    return RK_OK;
}

static rk_status read_product(rk_script *script, rk_numbers *result) {
    return read_chain(script, "*/", read_atom, result);
}

rk_status rk_script_evaluate(rk_script *script, rk_numbers *numbers) {
    return read_chain(script, "+-", read_product, numbers);
}
