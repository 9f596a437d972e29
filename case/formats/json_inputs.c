/* Reading an input of any kind from a Case's JSON. */
#include "case/formats/json_values.h"
#include "case/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct code_reader {
    rk_json_reader reader; /* first, so that read_code finds the rest */
    rk_value_kind kind;
    rk_string *strings; /* of the tensor in hand */
} code_reader;

static rk_status read_hex(rk_json_reader *from, json_object *value, rk_string *string) {
    json_object *member = NULL;
    const char *digits;
    RK_TRY(rk_json_members(from, value, (const char *[]){"hex", NULL}, &member));
    RK_TRY(rk_json_string(from, member, "\"hex\"", &digits));
    size_t length = strlen(digits);
    REQUIRE(length % 2 == 0 && strspn(digits, "0123456789abcdefABCDEF") == length,
            "\"hex\" must have two hexadecimal digits for each byte");
    char *bytes = rk_arena_take(from->arena, length / 2);
    for (size_t i = 0; i < length / 2; i++)
        bytes[i] = (char)strtol((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    *string = (rk_string){bytes, length / 2};
    return RK_OK;
}

static rk_status read_string(rk_json_reader *from, json_object *value, rk_array *codes, int64_t index) {
    code_reader *own = (code_reader *)from;
    if (index == 0)
        own->strings = RK_NEW(from->arena, rk_string, rk_array_stored(codes));
    rk_array_set(codes, index, (rk_scalar){.sint = index});
    if (json_object_is_type(value, json_type_object))
        return read_hex(from, value, &own->strings[index]);
    REQUIRE(json_object_is_type(value, json_type_string), "element %lld is no string", (long long)index);
    own->strings[index] =
        (rk_string){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
    return RK_OK;
}

static rk_status read_float8(rk_json_reader *from, json_object *value, rk_array *codes, int64_t index) {
    rk_value_kind kind = ((code_reader *)from)->kind;
    uint8_t *bits = (uint8_t *)codes->values + index;
    const char *word = json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
    if (strncmp(word, "nan(0x", 6) == 0) {
        unsigned long given = strtoul(word + 4, NULL, 16);
        *bits = (uint8_t)given;
        REQUIRE(given == *bits && isnan(rk_float8_value(kind, *bits)), "%.40s is no NaN of this dtype", word);
        return RK_OK;
    }
    double number = 0;
    REQUIRE(value, "null is not a number");
    RK_TRY(rk_json_number(from, value, "values", RK_FLOAT64, &number));
    REQUIRE(rk_float8_bits(kind, number, bits), "%g does not fit %s", number, rk_value_dtype_name(kind));
    return RK_OK;
}

/* The kind that a value's one member names, or else that its dtype does. */
static rk_value_kind kind_of(json_object *value, json_object **parts) {
    *parts = NULL;
    if (!json_object_is_type(value, json_type_object))
        return RK_VALUE_DENSE;
    json_object_iter member;
    json_object_object_foreachC(value, member) {
        if (strcasecmp(member.key, "dtype") == 0 && json_object_is_type(member.val, json_type_string))
            return rk_value_kind_parse(json_object_get_string(member.val));
        const char *name = strcasecmp(member.key, "quantized") == 0    ? "quantised"
                           : strcasecmp(member.key, "sparse_coo") == 0 ? "sparse"
                                                                       : member.key;
        for (rk_value_kind kind = RK_VALUE_DENSE + 1; kind < RK_VALUE_KIND_END; kind++)
            if (json_object_object_length(value) == 1 && !rk_value_forms[kind].storage && member.val &&
                strcasecmp(name, rk_value_forms[kind].name) == 0) {
                *parts = member.val;
                return kind;
            }
    }
    return RK_VALUE_DENSE;
}

static rk_status read_parts(rk_json_reader *from, json_object *object, const rk_value_form *form,
                            rk_array *parts) {
    json_object *members[RK_MOST_NAMED_PARTS] = {0};
    RK_TRY(rk_json_members(from, object, form->parts, members));
    for (size_t i = 0; i < form->count; i++) {
        REQUIRE(members[i], "\"%s\" is missing", form->parts[i]);
        WITHIN(rk_json_array(from, members[i], &parts[i]), "%s", form->parts[i]);
    }
    return RK_OK;
}

static rk_status read_codes(rk_json_reader *from, json_object *object, rk_value_kind kind, rk_array *codes,
                            rk_array *table) {
    code_reader own = {*from, kind, NULL};
    own.reader.storage = kind == RK_VALUE_STRINGS ? RK_STRING_CODE : rk_value_forms[kind].storage;
    own.reader.read_code = kind == RK_VALUE_STRINGS                   ? read_string
                           : rk_value_kind_in(kind, RK_FLOAT8_VALUES) ? read_float8
                                                                      : NULL;
    RK_TRY(rk_json_array(&own.reader, object, codes));
    if (kind == RK_VALUE_STRINGS)
        rk_string_table(from->arena, own.strings, own.strings ? (size_t)rk_array_stored(codes) : 0, table);
    return RK_OK;
}

/* One value or a list of them, each of the input's kind, and all in parts or all with a dtype. */
static rk_status read_values(rk_json_reader *from, json_object *value, bool in_parts, rk_input *input) {
    const rk_value_form *form = &rk_value_forms[input->kind];
    size_t count = is_list(value) ? json_object_array_length(value) : 1, each = in_parts ? form->count : 1;
    REQUIRE(count <= RK_MAX_INPUTS, "%zu tensors are above the limit of %d", count, RK_MAX_INPUTS);
    input->is_list = in_parts || is_list(value);
    input->is_many = in_parts && is_list(value);
    input->count = count * each;
    input->items = RK_NEW(from->arena, rk_array, input->count);
    rk_array(*tables)[2] = rk_arena_take(from->arena, count * sizeof *tables);
    for (size_t i = 0; i < count; i++) {
        json_object *one = is_list(value) ? json_object_array_get_idx(value, i) : value, *parts;
        REQUIRE(kind_of(one, &parts) == input->kind && !parts == !in_parts,
                "item %zu is of another kind than the first", i);
        RK_TRY(parts ? read_parts(from, parts, form, &input->items[i * each])
                     : read_codes(from, one, input->kind, &input->items[i], tables[i]));
    }
    if (input->kind == RK_VALUE_STRINGS && !in_parts)
        input->outline = rk_arena_copy(from->arena, &(rk_outline){.pairs = tables, .pair_count = count},
                                       sizeof(rk_outline));
    return RK_OK;
}

static rk_status read_container(rk_json_reader *from, json_object *tensors, rk_input *input) {
    REQUIRE(is_list(tensors) || input->kind == RK_VALUE_OPTIONAL, "it must be a list of tensors");
    input->is_list = true;
    return rk_json_arrays(from, tensors, &input->items, &input->count);
}

rk_status rk_json_input(rk_json_reader *from, json_object *value, rk_input *input) {
    json_object *parts;
    *input = (rk_input){.kind = kind_of(is_list(value) ? json_object_array_get_idx(value, 0) : value, &parts),
                        .is_list = is_list(value)};
    if (input->kind == RK_VALUE_DENSE)
        return rk_json_arrays(from, value, &input->items, &input->count);
    bool is_container = rk_value_kind_in(input->kind, RK_CONTAINER_VALUES);
    REQUIRE(!is_container || !is_list(value), "a list cannot hold a sequence or an optional");
    WITHIN(is_container ? read_container(from, parts, input) : read_values(from, value, parts != NULL, input),
           "%s", rk_value_forms[input->kind].name);
    return RK_OK;
}
