#include "case/parts.h"

#include <inttypes.h>
#include <string.h>

bool rk_case_is_dense(const rk_case *item) {
    for (size_t i = 0; i < item->input_count; i++)
        if (item->inputs[i].kind != RK_VALUE_DENSE)
            return false;
    return true;
}

rk_string rk_table_string(const rk_array *pair, int64_t code) {
    int64_t count = rk_array_count(pair);
    if (!count)
        return (rk_string){"", 0};
    code %= count;
    int64_t start = code ? rk_array_int(pair, code - 1) : 0, end = rk_array_int(pair, code);
    return (rk_string){end > start ? (const char *)pair[1].values + start : "", (size_t)(end - start)};
}

rk_string rk_outlined_string(const rk_input *input, size_t item, int64_t position) {
    return rk_table_string(rk_outline_pair(input, item), rk_array_int(&input->items[item], position));
}

void rk_string_table(rk_arena *arena, const rk_string *strings, size_t count, rk_array *pair) {
    pair[0] = rk_array_new(arena, RK_INT64, RK_SHAPE((int64_t)count));
    int64_t *ends = pair[0].values, end = 0;
    for (size_t i = 0; i < count; i++)
        ends[i] = end += (int64_t)strings[i].size;
    pair[1] = rk_array_new(arena, RK_UINT8, RK_SHAPE(end));
    for (size_t i = 0; i < count; i++)
        memcpy((char *)pair[1].values + ends[i] - strings[i].size, strings[i].bytes, strings[i].size);
}

static void strings_in_parts(rk_arena *arena, const rk_input *input, size_t item, rk_array *parts) {
    const rk_array *codes = &input->items[item];
    size_t count = (size_t)rk_array_count(codes);
    rk_string *strings = RK_NEW(arena, rk_string, count);
    for (size_t i = 0; i < count; i++)
        strings[i] = rk_outlined_string(input, item, (int64_t)i);
    rk_string_table(arena, strings, count, parts);
    parts->shape = codes->shape;
    parts->constant = codes->constant;
}

rk_input rk_input_in_parts(rk_arena *arena, const rk_input *input) {
    if (!input->outline)
        return *input;
    size_t each = rk_value_forms[input->kind].count;
    rk_input whole = {.is_list = true,
                      .count = input->count * each,
                      .items = RK_NEW(arena, rk_array, input->count * each),
                      .kind = input->kind,
                      .name = input->name,
                      .is_many = input->is_list};
    for (size_t k = 0; k < input->count; k++) {
        rk_array *parts = whole.items + k * each;
        if (input->kind == RK_VALUE_STRINGS) {
            strings_in_parts(arena, input, k, parts);
        } else if (input->kind == RK_VALUE_QUANTISED) {
            parts[0] = input->items[k];
            memcpy(parts + 1, rk_outline_pair(input, k), 2 * sizeof *parts);
        } else {
            rk_sparse_store(arena, input->kind, &input->outline->sparsity, &input->items[k], parts);
        }
    }
    return whole;
}

static bool all_strings_alike(const rk_array *parts) {
    int64_t count = rk_array_count(parts), size = count ? rk_array_int(parts, 0) : 0;
    const char *bytes = parts[1].values;
    for (int64_t i = 1; i < count; i++)
        if (rk_array_int(parts, i) != (i + 1) * size ||
            (size && memcmp(bytes, bytes + i * size, (size_t)size) != 0))
            return false;
    return count > 1;
}

static rk_array outline_strings(rk_arena *arena, const rk_array *parts, rk_array *table) {
    table[0] = parts[0];
    table[1] = parts[1].is_fill ? rk_array_unshared(arena, &parts[1]) : parts[1];
    rk_array codes = rk_array_filled(arena, RK_STRING_CODE, parts->shape, (rk_scalar){0});
    if (!all_strings_alike(table)) {
        codes = rk_array_new(arena, RK_STRING_CODE, parts->shape);
        for (int64_t i = 0, count = rk_array_count(&codes); i < count; i++)
            rk_array_set(&codes, i, (rk_scalar){.sint = i});
    }
    codes.constant = parts->constant;
    return codes;
}

rk_input rk_input_outlined(rk_arena *arena, const rk_input *input) {
    if (!rk_is_in_parts(input))
        return *input;
    size_t each = rk_value_forms[input->kind].count, count = input->count / each;
    rk_array(*pairs)[2] = rk_arena_take(arena, count * sizeof *pairs);
    rk_outline *outline = RK_NEW(arena, rk_outline, 1);
    *outline = (rk_outline){.pairs = pairs, .pair_count = count};
    rk_array *items = RK_NEW(arena, rk_array, count);
    if (rk_value_kind_in(input->kind, RK_SPARSE_VALUES))
        outline->sparsity = rk_sparsity_of(input->kind, input->items);
    for (size_t k = 0; k < count; k++) {
        const rk_array *parts = input->items + k * each;
        if (input->kind == RK_VALUE_STRINGS) {
            items[k] = outline_strings(arena, parts, pairs[k]);
        } else if (input->kind == RK_VALUE_QUANTISED) {
            items[k] = parts[0];
            memcpy(pairs[k], parts + 1, sizeof *pairs);
        } else if (!rk_sparse_outline(arena, input->kind, &outline->sparsity, parts, &items[k])) {
            return *input;
        }
    }
    return (rk_input){.is_list = input->is_many,
                      .count = count,
                      .items = items,
                      .kind = input->kind,
                      .name = input->name,
                      .outline = outline};
}

rk_status rk_case_admit(rk_arena *arena, rk_case *item, rk_message *message) {
    RK_TRY(rk_case_check(item, message));
    if (rk_case_is_dense(item))
        return RK_OK;
    rk_case outlined = rk_case_copy(arena, item);
    for (size_t i = 0; i < item->input_count; i++)
        outlined.inputs[i] = rk_input_outlined(arena, &outlined.inputs[i]);
    /* An outline counts towards the limits beside its parts. */
    if (rk_case_check(&outlined, NULL) == RK_OK)
        *item = outlined;
    return RK_OK;
}

/* It is the plug-in that cuts strings apart, so a bad offset would be no fault of the library's. */
static rk_status check_offsets(const rk_array *offsets, const rk_array *bytes, rk_message *message) {
    int64_t start = 0;
    for (int64_t i = 0, count = rk_array_count(offsets); i < count; i++) {
        int64_t end = rk_array_int(offsets, i);
        if (end < start || end > rk_array_count(bytes))
            return RK_FAIL(message, RK_INVALID, "its offsets fall, or lie beyond its bytes");
        start = end;
    }
    return RK_OK;
}

static rk_status check_named_parts(const rk_input *value, rk_message *message) {
    const rk_value_form *form = &rk_value_forms[value->kind];
    if (!value->is_list || !value->count ||
        (value->is_many ? value->count % form->count : value->count != form->count))
        return RK_FAIL(message, RK_INVALID, "it has %zu parts, not %zu", value->count, form->count);
    for (size_t i = 0; i < value->count; i++)
        if (!rk_dtype_in(value->items[i].dtype, form->dtypes[i % form->count]))
            return RK_FAIL(message, RK_INVALID, "%s cannot be %s", form->parts[i % form->count],
                           rk_dtype_name(value->items[i].dtype));
    for (size_t i = 0; value->kind == RK_VALUE_STRINGS && i < value->count; i += form->count)
        RK_TRY(check_offsets(&value->items[i], &value->items[i + 1], message));
    return RK_OK;
}

/* An upper bound. */
static double bytes_in_parts(const rk_input *value, size_t item) {
    const rk_array *array = &value->items[item];
    if (rk_value_kind_in(value->kind, RK_SPARSE_VALUES))
        return rk_sparse_bytes(value->kind, &value->outline->sparsity, array);
    if (value->kind == RK_VALUE_QUANTISED)
        return 8 * (double)(rk_array_span(rk_outline_pair(value, item)) +
                            rk_array_span(rk_outline_pair(value, item) + 1) +
                            rk_array_count(rk_outline_pair(value, item)) +
                            rk_array_count(rk_outline_pair(value, item) + 1));
    double bytes = 0;
    for (int64_t i = 0, stored = rk_array_count(array) ? rk_array_stored(array) : 0; i < stored; i++)
        bytes += 8 + (double)rk_outlined_string(value, item, i).size;
    return array->is_fill ? bytes * (double)rk_array_count(array) : bytes;
}

static rk_status check_outline(const rk_input *value, size_t *bytes_left, rk_message *message) {
    rk_dtypes dtypes = value->kind == RK_VALUE_STRINGS     ? RK_ONLY(RK_STRING_CODE)
                       : value->kind == RK_VALUE_QUANTISED ? RK_INTEGERS
                                                           : RK_ALL_DTYPES;
    for (size_t k = 0; k < value->count; k++) {
        if (!rk_dtype_in(value->items[k].dtype, dtypes))
            return RK_FAIL(message, RK_INVALID, "it cannot be %s", rk_dtype_name(value->items[k].dtype));
        if (rk_value_kind_in(value->kind, RK_COMPRESSED_VALUES) && value->items[k].shape.rank < 2)
            return RK_FAIL(message, RK_INVALID, "its rank is below 2");
        double bytes = bytes_in_parts(value, k);
        if (bytes > (double)*bytes_left)
            return RK_FAIL(message, RK_INVALID, "it takes the tensor data above the limit of 256 MiB");
        *bytes_left -= (size_t)bytes;
    }
    return RK_OK;
}

static rk_status check_codes(const rk_input *value, rk_message *message) {
    const rk_value_form *form = &rk_value_forms[value->kind];
    for (const rk_array *array = value->items; array < value->items + value->count; array++) {
        if (array->dtype != form->storage)
            return RK_FAIL(message, RK_INVALID, "it cannot be held as %s", rk_dtype_name(array->dtype));
        for (int64_t i = 0, stored = form->most ? rk_array_stored(array) : 0; i < stored; i++)
            if (rk_array_int(array, i) < form->least || rk_array_int(array, i) > form->most)
                return RK_FAIL(message, RK_INVALID, "%" PRId64 " does not fit", rk_array_int(array, i));
    }
    return RK_OK;
}

static rk_status check_container(const rk_input *value, rk_message *message) {
    if (!value->is_list || (value->kind == RK_VALUE_OPTIONAL && value->count > 1))
        return RK_FAIL(message, RK_INVALID, "it must be a list of %s",
                       value->kind == RK_VALUE_OPTIONAL ? "one tensor or none" : "tensors");
    for (size_t i = 0; i < value->count; i++)
        if (value->items[i].dtype == RK_NO_DTYPE)
            return RK_FAIL(message, RK_INVALID, "an item cannot be none");
    return RK_OK;
}

static rk_status check_kind(const rk_input *value, size_t *bytes_left, rk_message *message) {
    if (value->is_many && !rk_is_in_parts(value))
        return RK_FAIL(message, RK_INVALID, "there is no list of such values");
    if (rk_value_kind_in(value->kind, RK_CONTAINER_VALUES))
        return check_container(value, message);
    if (!value->count)
        return RK_FAIL(message, RK_INVALID, "it has no tensor");
    if (rk_value_forms[value->kind].storage)
        return check_codes(value, message);
    return value->outline ? check_outline(value, bytes_left, message) : check_named_parts(value, message);
}

rk_status rk_parts_check(const rk_input *value, size_t *bytes_left, rk_message *message) {
    rk_message why;
    if ((unsigned)value->kind >= RK_VALUE_KIND_END)
        return RK_FAIL(message, RK_INVALID, "its kind is unknown");
    if (check_kind(value, bytes_left, &why) != RK_OK)
        return RK_FAIL(message, RK_INVALID, "%s: %s", rk_value_forms[value->kind].name, why.text);
    return RK_OK;
}

/* One for the whole tensor, or one for each position along one axis. */
static rk_status fit_quantised(const rk_array *integers, const rk_array *pair, rk_message *message) {
    const rk_shape *shape = &pair->shape;
    if (!rk_shape_equal(shape, &pair[1].shape))
        return RK_FAIL(message, RK_INVALID, "scale and zero_point differ in shape");
    if (shape->rank && (shape->rank > integers->shape.rank || rk_shape_product(shape, 1, shape->rank) != 1 ||
                        shape->dims[0] != integers->shape.dims[integers->shape.rank - shape->rank]))
        return RK_FAIL(message, RK_INVALID,
                       "scale has shape %s; it must be a scalar, or lie along one axis of the integers, as "
                       "[3, 1] does in [2, 3, 4]",
                       rk_shape_format(shape).text);
    return RK_OK;
}

rk_status rk_parts_fit(const rk_input *value, rk_message *message) {
    rk_message why;
    rk_status status = RK_OK;
    size_t each = rk_items_per_value(value);
    for (size_t k = 0; k < value->count && status == RK_OK; k += each)
        if (value->kind == RK_VALUE_QUANTISED)
            status = fit_quantised(&value->items[k],
                                   value->outline ? rk_outline_pair(value, k) : &value->items[k + 1], &why);
        else if (rk_value_kind_in(value->kind, RK_SPARSE_VALUES) && !value->outline)
            status = rk_sparse_fits(value->kind, &value->items[k], &why);
    return status == RK_OK ? RK_OK
                           : RK_FAIL(message, status, "%s: %s", rk_value_forms[value->kind].name, why.text);
}
