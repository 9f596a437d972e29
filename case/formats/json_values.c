#include "case/formats/json_values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *text_of(json_object *value) {
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

static bool is_string(json_object *value) {
    return json_object_is_type(value, json_type_string);
}

rk_status rk_json_members(rk_json_reader *from, json_object *object, const char *const *names,
                          json_object **members) {
    REQUIRE(json_object_is_type(object, json_type_object), "%.40s is not an object", text_of(object));
    json_object_iter member;
    json_object_object_foreachC(object, member) {
        size_t i = 0;
        while (names[i] && strcasecmp(names[i], member.key) != 0)
            i++;
        REQUIRE(names[i], "key \"%.40s\" is unknown", member.key);
        REQUIRE(!members[i], "key \"%s\" is given twice", names[i]);
        members[i] = member.val;
    }
    return RK_OK;
}

bool rk_json_spells_non_finite(const char *text) {
    char *end;
    return text[strspn(text, "+-")] > '9' && !isfinite(strtod(text, &end)) && !*end;
}

static rk_status read_real(rk_json_reader *from, json_object *value, rk_dtype dtype, void *data,
                           int64_t index) {
    const char *word = is_string(value) ? json_object_get_string(value) : NULL;
    REQUIRE(word ? rk_json_spells_non_finite(word)
                 : json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int),
            "%.40s is not a number", text_of(value));
    double number = word ? strtod(word, NULL) : json_object_get_double(value);
    rk_store(dtype, data, index, (rk_scalar){.real = number});
    if (word && strncmp(word, "nan(0x", 6) == 0)
        memcpy((char *)data + index * (int64_t)rk_dtype_size(dtype),
               &(uint64_t){strtoull(word + 4, NULL, 16)}, rk_dtype_size(dtype));
    double stored = rk_load(dtype, data, index).real;
    REQUIRE(!isfinite(stored) == !isfinite(number), "%.40s does not fit %s", text_of(value),
            rk_dtype_name(dtype));
    return RK_OK;
}

static rk_status read_integer(rk_json_reader *from, json_object *value, rk_dtype dtype, void *data,
                              int64_t index) {
    double real = json_object_get_double(value);
    bool whole = json_object_is_type(value, json_type_double) && real == trunc(real) && fabs(real) <= 0x1p53;
    REQUIRE(whole || json_object_is_type(value, json_type_int) ||
                json_object_is_type(value, json_type_boolean),
            "%.40s is not an integer", text_of(value));
    rk_scalar number = real < 0 ? (rk_scalar){.sint = json_object_get_int64(value)}
                                : (rk_scalar){.uint = json_object_get_uint64(value)};
    REQUIRE(real < 0 ? number.sint >= rk_scalar_lowest(dtype).sint
                     : number.uint <= rk_scalar_highest(dtype).uint,
            "%.40s does not fit %s", text_of(value), rk_dtype_name(dtype));
    rk_store(dtype, data, index, number);
    return RK_OK;
}

static rk_status read_element(rk_json_reader *from, json_object *value, rk_dtype dtype, void *data,
                              int64_t index) {
    if (!rk_dtype_in(dtype, RK_COMPLEX))
        return (rk_dtype_in(dtype, RK_FLOATS) ? read_real : read_integer)(from, value, dtype, data, index);
    if (!is_list(value))
        return read_real(from, value, rk_dtype_part(dtype), data, 2 * index);
    REQUIRE(json_object_array_length(value) == 2, "%.40s is not a pair [real, imaginary]", text_of(value));
    RK_TRY(read_real(from, json_object_array_get_idx(value, 0), rk_dtype_part(dtype), data, 2 * index));
    return read_real(from, json_object_array_get_idx(value, 1), rk_dtype_part(dtype), data, 2 * index + 1);
}

rk_status rk_json_number(rk_json_reader *from, json_object *value, const char *name, rk_dtype dtype,
                         void *number) {
    if (value)
        WITHIN(read_element(from, value, dtype, number, 0), "%s", name);
    return RK_OK;
}

static rk_status read_dims(rk_json_reader *from, json_object *list, const char *name, rk_shape *shape) {
    REQUIRE(is_list(list), "\"%s\" must be a list of integers", name);
    size_t rank = json_object_array_length(list);
    REQUIRE(rank <= RK_MAX_RANK, "rank %zu is above the limit of %d", rank, RK_MAX_RANK);
    shape->rank = (int)rank;
    for (size_t axis = 0; axis < rank; axis++)
        RK_TRY(
            rk_json_number(from, json_object_array_get_idx(list, axis), name, RK_INT64, &shape->dims[axis]));
    return RK_OK;
}

static rk_status read_item(rk_json_reader *from, json_object *value, rk_array *array, int64_t index) {
    return from->read_code ? from->read_code(from, value, array, index)
                           : read_element(from, value, array->dtype, array->values, index);
}

/* Values nested as NumPy's tolist() gives them. */
static rk_status read_nested(rk_json_reader *from, json_object *value, rk_array *array, int axis,
                             int64_t *position) {
    if (axis == array->shape.rank)
        return read_item(from, value, array, (*position)++);
    REQUIRE(is_list(value) && (int64_t)json_object_array_length(value) == array->shape.dims[axis],
            "nested values do not match shape %s on axis %d", rk_shape_format(&array->shape).text, axis);
    for (size_t i = 0; i < json_object_array_length(value); i++)
        RK_TRY(read_nested(from, json_object_array_get_idx(value, i), array, axis + 1, position));
    return RK_OK;
}

static rk_status read_values(rk_json_reader *from, json_object *values, rk_array *array) {
    int64_t count = rk_array_count(array), position = 0;
    REQUIRE(count >= 0, "shape %s is negative or overflows", rk_shape_format(&array->shape).text);
    REQUIRE((size_t)count <= RK_MAX_BYTES / rk_dtype_size(array->dtype),
            "shape %s is above the limit of 256 MiB", rk_shape_format(&array->shape).text);
    size_t given = is_list(values) ? json_object_array_length(values) : 1;
    bool nested = !is_list(values) ||
                  (!rk_dtype_in(array->dtype, RK_COMPLEX) && is_list(json_object_array_get_idx(values, 0)));
    REQUIRE(nested || given == (size_t)count, "%zu values do not match shape %s, which holds %zu", given,
            rk_shape_format(&array->shape).text, (size_t)count);
    array->values = rk_array_new(from->arena, array->dtype, array->shape).values;
    if (nested)
        return read_nested(from, values, array, 0, &position);
    for (size_t i = 0; i < given; i++)
        RK_TRY(read_item(from, json_object_array_get_idx(values, i), array, (int64_t)i));
    return RK_OK;
}

rk_status rk_json_array(rk_json_reader *from, json_object *object, rk_array *array) {
    enum { DTYPE, SHAPE, VALUES, FILL, STRIDES, OFFSET, CONSTANT, END };
    static const char *const names[END + 1] = {"dtype",   "shape",  "values",  "fill",
                                               "strides", "offset", "constant"};
    json_object *members[END] = {0};
    if (!object)
        return RK_OK;
    RK_TRY(rk_json_members(from, object, names, members));
    REQUIRE(is_string(members[DTYPE]), "\"dtype\" is missing, or is no string");
    const char *dtype = json_object_get_string(members[DTYPE]);
    array->dtype = from->storage ? from->storage : rk_dtype_parse(dtype);
    REQUIRE(array->dtype || !rk_value_kind_parse(dtype),
            "dtype %.40s is only for an input, or for all tensors of an input's list",
            text_of(members[DTYPE]));
    REQUIRE(array->dtype,
            "dtype %.40s is unknown; use bool, int8/16/32/64, uint8/16/32/64, float16/32/64, bfloat16, "
            "complex64/128, or for an input string, qint8, int4, float8_e5m2 and their like",
            text_of(members[DTYPE]));
    RK_TRY(read_dims(from, members[SHAPE], "shape", &array->shape));
    if (members[STRIDES]) {
        rk_shape strides = {0};
        RK_TRY(read_dims(from, members[STRIDES], "strides", &strides));
        REQUIRE(strides.rank == array->shape.rank, "%d strides do not match rank %d", strides.rank,
                array->shape.rank);
        memcpy(array->strides, strides.dims, sizeof array->strides);
        array->has_strides = true;
    }
    RK_TRY(rk_json_number(from, members[OFFSET], "offset", RK_INT64, &array->offset));
    RK_TRY(rk_json_number(from, members[CONSTANT], "constant", RK_BOOL, &array->constant));
    if (!members[VALUES] && !members[FILL] && rk_array_count(array) == 0)
        return RK_OK;
    REQUIRE(!members[VALUES] != !members[FILL], "a tensor needs either \"values\" or \"fill\"");
    if (members[VALUES])
        return read_values(from, members[VALUES], array);
    array->is_fill = true;
    array->values = rk_arena_take(from->arena, rk_dtype_size(array->dtype));
    return read_item(from, members[FILL], array, 0);
}

rk_status rk_json_arrays(rk_json_reader *from, json_object *list, rk_array **arrays, size_t *count) {
    *count = is_list(list) ? json_object_array_length(list) : list != NULL;
    REQUIRE(*count <= RK_MAX_INPUTS, "%zu tensors are above the limit of %d", *count, RK_MAX_INPUTS);
    *arrays = RK_NEW(from->arena, rk_array, *count);
    for (size_t i = 0; i < *count; i++)
        RK_TRY(rk_json_array(from, is_list(list) ? json_object_array_get_idx(list, i) : list, &(*arrays)[i]));
    return RK_OK;
}

static rk_attr_kind kind_of(json_object *value) {
    switch (json_object_get_type(value)) {
    case json_type_boolean:
        return RK_ATTR_BOOL;
    case json_type_int:
        return RK_ATTR_INT;
    case json_type_double:
        return RK_ATTR_FLOAT;
    case json_type_string:
        return rk_json_spells_non_finite(json_object_get_string(value)) ? RK_ATTR_FLOAT : RK_ATTR_STRING;
    case json_type_object:
        return is_string(json_object_object_get(value, "string")) ? RK_ATTR_STRING : RK_ATTR_TENSOR;
    default:
        return RK_ATTR_NONE;
    }
}

rk_status rk_json_string(rk_json_reader *from, json_object *value, const char *name, const char **text) {
    REQUIRE(is_string(value), "%s is missing, or is no string", name);
    *text = rk_arena_string(from->arena, json_object_get_string(value));
    REQUIRE(strlen(*text) == (size_t)json_object_get_string_len(value), "%s holds a NUL", name);
    return RK_OK;
}

static rk_status read_attr(rk_json_reader *from, const char *name, json_object *value, rk_case *item) {
    rk_attr attr = {.name = name, .kind = kind_of(value), .is_list = is_list(value), .count = value != NULL};
    if (attr.kind == RK_ATTR_TENSOR) {
        rk_array array = {0};
        RK_TRY(rk_json_array(from, value, &array));
        size_t count = (size_t)rk_array_count(&array), size = rk_dtype_size(array.dtype);
        REQUIRE(count <= (RK_MAX_BYTES - from->attr_bytes) / size,
                "shape %s is negative, or above the limit of 256 MiB", rk_shape_format(&array.shape).text);
        from->attr_bytes += count * size;
        rk_case_set_tensor(from->arena, item, name,
                           &(rk_array){array.dtype, array.shape, array.values, .is_fill = array.is_fill});
        return RK_OK;
    }
    attr.count = attr.is_list ? json_object_array_length(value) : attr.count;
    for (size_t i = 0; attr.is_list && i < attr.count; i++) {
        rk_attr_kind kind = kind_of(json_object_array_get_idx(value, i));
        REQUIRE(kind != RK_ATTR_NONE && kind != RK_ATTR_TENSOR,
                "a list holds only numbers, bools or strings");
        attr.kind = i == 0 || kind == RK_ATTR_FLOAT ? kind : attr.kind;
    }
    void *items = RK_NEW(from->arena, int64_t, attr.count);
    for (size_t i = 0; i < attr.count; i++) {
        json_object *one = attr.is_list ? json_object_array_get_idx(value, i) : value;
        if (attr.kind == RK_ATTR_STRING)
            RK_TRY(rk_json_string(from, is_string(one) ? one : json_object_object_get(one, "string"),
                                  "an item", (const char **)items + i));
        else
            RK_TRY(read_element(from, one, attr.kind == RK_ATTR_FLOAT ? RK_FLOAT64 : RK_INT64, items,
                                (int64_t)i));
    }
    if (attr.kind == RK_ATTR_STRING)
        attr.strings = items;
    else if (attr.kind == RK_ATTR_FLOAT)
        attr.floats = items;
    else
        attr.ints = items;
    rk_case_set(from->arena, item, attr);
    return RK_OK;
}

rk_status rk_json_attrs(rk_json_reader *from, json_object *object, rk_attr **attrs, size_t *count) {
    if (!object)
        return RK_OK;
    REQUIRE(json_object_is_type(object, json_type_object), "\"attrs\" must be an object");
    REQUIRE(json_object_object_length(object) <= RK_MAX_ATTRS, "there are more than %d attributes",
            RK_MAX_ATTRS);
    *attrs = RK_NEW(from->arena, rk_attr, json_object_object_length(object));
    json_object_iter member;
    json_object_object_foreachC(object, member) {
        rk_case holder = {0};
        WITHIN(read_attr(from, rk_arena_string(from->arena, member.key), member.val, &holder),
               "attribute %.40s", member.key);
        (*attrs)[(*count)++] = *holder.attrs;
    }
    return RK_OK;
}
