#include "case/formats/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_object *real_to_json(rk_dtype dtype, const void *data, int64_t index) {
    double value = rk_load(dtype, data, index).real;
    if (isfinite(value))
        return json_object_new_double_s(value, rk_real_format(dtype, value).text);
    if (isinf(value))
        return json_object_new_string(value < 0 ? "-inf" : "inf");
    uint64_t bits = 0, usual = 0;
    memcpy(&bits, (const char *)data + index * (int64_t)rk_dtype_size(dtype), rk_dtype_size(dtype));
    rk_store(dtype, &usual, 0, (rk_scalar){.real = NAN});
    char text[32];
    snprintf(text, sizeof text, "nan(0x%" PRIx64 ")", bits);
    return json_object_new_string(bits == usual ? "nan" : text);
}

static json_object *element_to_json(rk_dtype dtype, const void *data, int64_t index) {
    if (rk_dtype_in(dtype, RK_COMPLEX)) {
        json_object *pair = json_object_new_array_ext(2);
        json_object_array_add(pair, real_to_json(rk_dtype_part(dtype), data, 2 * index));
        json_object_array_add(pair, real_to_json(rk_dtype_part(dtype), data, 2 * index + 1));
        return pair;
    }
    if (rk_dtype_in(dtype, RK_FLOATS))
        return real_to_json(dtype, data, index);
    rk_scalar value = rk_load(dtype, data, index);
    if (dtype == RK_BOOL)
        return json_object_new_boolean(value.uint != 0);
    return rk_dtype_in(dtype, RK_SIGNED) ? json_object_new_int64(value.sint)
                                         : json_object_new_uint64(value.uint);
}

static json_object *elements_to_json(rk_dtype dtype, const void *data, int64_t count) {
    json_object *list = json_object_new_array();
    for (int64_t i = 0; i < count; i++)
        json_object_array_add(list, element_to_json(dtype, data, i));
    return list;
}

static json_object *array_to_json(const rk_array *array, bool exact_nans) {
    if (array->dtype == RK_NO_DTYPE)
        return NULL;
    json_object *object = json_object_new_object();
    json_object_object_add(object, "dtype", json_object_new_string(rk_dtype_name(array->dtype)));
    json_object_object_add(object, "shape", elements_to_json(RK_INT64, array->shape.dims, array->shape.rank));
    RK_SCOPED_ARENA(arena);
    void *values = array->values;
    rk_dtype part = rk_dtype_part(array->dtype);
    if (!exact_nans && rk_dtype_in(part, RK_FLOATS)) {
        size_t bytes = (size_t)rk_array_stored(array) * rk_dtype_size(array->dtype);
        values = rk_arena_copy(&arena, values, bytes);
        for (int64_t i = 0; i < (int64_t)(bytes / rk_dtype_size(part)); i++)
            if (isnan(rk_load(part, values, i).real))
                rk_store(part, values, i, (rk_scalar){.real = NAN});
    }
    if (array->is_fill)
        json_object_object_add(object, "fill", element_to_json(array->dtype, values, 0));
    else
        json_object_object_add(object, "values",
                               elements_to_json(array->dtype, values, rk_array_count(array)));
    if (array->has_strides)
        json_object_object_add(object, "strides",
                               elements_to_json(RK_INT64, array->strides, array->shape.rank));
    if (array->offset)
        json_object_object_add(object, "offset", json_object_new_int64(array->offset));
    if (array->constant)
        json_object_object_add(object, "constant", json_object_new_boolean(true));
    return object;
}

static json_object *arrays_to_json(const rk_array *arrays, size_t count, bool exact_nans) {
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < count; i++)
        json_object_array_add(list, array_to_json(&arrays[i], exact_nans));
    return list;
}

json_object *rk_results_to_json(const rk_arrays *results) {
    return arrays_to_json(results->items, results->count, false);
}

static json_object *attr_item_to_json(const rk_attr *attr, size_t index) {
    if (attr->kind == RK_ATTR_FLOAT)
        return real_to_json(RK_FLOAT64, attr->floats, (int64_t)index);
    if (attr->kind == RK_ATTR_BOOL)
        return json_object_new_boolean(attr->ints[index] != 0);
    if (attr->kind == RK_ATTR_INT)
        return json_object_new_int64(attr->ints[index]);
    json_object *text = json_object_new_string(attr->strings[index]);
    if (!rk_json_spells_non_finite(attr->strings[index]))
        return text;
    json_object *wrapped = json_object_new_object();
    json_object_object_add(wrapped, "string", text);
    return wrapped;
}

static json_object *attr_to_json(const rk_attr *attr) {
    if (attr->kind == RK_ATTR_NONE)
        return NULL;
    if (attr->kind == RK_ATTR_TENSOR) {
        RK_SCOPED_ARENA(arena);
        rk_array array = rk_array_of_tensor(&arena, attr->tensor);
        return array_to_json(&array, true);
    }
    if (!attr->is_list)
        return attr_item_to_json(attr, 0);
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < attr->count; i++)
        json_object_array_add(list, attr_item_to_json(attr, i));
    return list;
}

static json_object *transformations_to_json(const rk_case *item) {
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < item->transformation_count; i++) {
        json_object *step = json_object_new_object();
        json_object_object_add(step, "name", json_object_new_string(item->transformations[i].name));
        json_object_object_add(step, "input", json_object_new_int64(item->transformations[i].input));
        json_object_object_add(step, "choice", json_object_new_int64(item->transformations[i].choice));
        json_object_array_add(list, step);
    }
    return list;
}

/* Writes one member, and puts `value`. json-c can only indent every number, or nothing. */
static void write_member(FILE *out, const char *name, json_object *value) {
    int flags = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    size_t rows = json_object_is_type(value, json_type_array) ? json_object_array_length(value) : 0;
    fprintf(out, "%s\n  \"%s\": ", ftell(out) ? "," : "{", name);
    for (size_t i = 0; i < rows; i++)
        fprintf(out, "%s\n    %s", i ? "," : "[",
                json_object_to_json_string_ext(json_object_array_get_idx(value, i), flags));
    fputs(rows ? "\n  ]" : json_object_to_json_string_ext(value, flags), out);
    json_object_put(value);
}

char *rk_case_write_json(const rk_case *item) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    write_member(out, "op", json_object_new_string(item->op));
    if (item->opset)
        write_member(out, "opset", json_object_new_int64(item->opset));
    json_object *inputs = json_object_new_array();
    for (size_t i = 0; i < item->input_count; i++) {
        const rk_input *input = &item->inputs[i];
        if (input->is_list)
            json_object_array_add(inputs, arrays_to_json(input->items, input->count, true));
        else
            json_object_array_add(inputs, input->count ? array_to_json(input->items, true) : NULL);
    }
    write_member(out, "inputs", inputs);
    if (item->attr_count) {
        json_object *attrs = json_object_new_object();
        for (size_t i = 0; i < item->attr_count; i++)
            json_object_object_add(attrs, item->attrs[i].name, attr_to_json(&item->attrs[i]));
        write_member(out, "attrs", attrs);
    }
    if (item->outputs)
        write_member(out, "outputs", json_object_new_uint64(item->outputs));
    if (item->options.threads)
        write_member(out, "threads", json_object_new_int(item->options.threads));
    if (item->options.static_shapes)
        write_member(out, "static_shapes", json_object_new_boolean(true));
    if (item->options.unoptimized)
        write_member(out, "unoptimized", json_object_new_boolean(true));
    if (item->transformation_count)
        write_member(out, "transformations", transformations_to_json(item));
    if (item->expected.count)
        write_member(out, "expected", arrays_to_json(item->expected.items, item->expected.count, true));
    if (item->tolerance.is_set) {
        json_object *tolerance = json_object_new_object();
        json_object_object_add(tolerance, "rtol", real_to_json(RK_FLOAT64, &item->tolerance.relative, 0));
        json_object_object_add(tolerance, "atol", real_to_json(RK_FLOAT64, &item->tolerance.absolute, 0));
        write_member(out, "tolerance", tolerance);
    }
    fputs("\n}\n", out);
    fclose(out);
    return text;
}
