#include "case/parts.h"

const rk_value_form rk_value_forms[RK_VALUE_KIND_END] = {
    [RK_VALUE_DENSE] = {.name = "dense"},
    [RK_VALUE_SPARSE] = {"sparse",
                         3,
                         {"indices", "values", "shape"},
                         {RK_INDICES, RK_ALL_DTYPES, RK_INDICES}},
    [RK_VALUE_STRINGS] = {"strings", 2, {"offsets", "bytes"}, {RK_INDICES, RK_ONLY(RK_UINT8)}},
    [RK_VALUE_QUANTISED] = {"quantised",
                            3,
                            {"integers", "scale", "zero_point"},
                            {RK_INTEGERS, RK_FLOATS, RK_NUMBERS}},
    [RK_VALUE_SEQUENCE] = {.name = "sequence"},
};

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

rk_status rk_parts_check(const rk_input *value, rk_message *message) {
    if ((unsigned)value->kind >= RK_VALUE_KIND_END || !value->is_list)
        return RK_FAIL(message, RK_INVALID, "its kind is unknown, or its parts are no list");
    const rk_value_form *form = &rk_value_forms[value->kind];
    if (form->count && value->count != form->count)
        return RK_FAIL(message, RK_INVALID, "%s: it has %zu parts, not %zu", form->name, value->count,
                       form->count);
    for (size_t i = 0; i < value->count; i++)
        if (!rk_dtype_in(value->items[i].dtype, form->count ? form->dtypes[i] : RK_ALL_DTYPES))
            return RK_FAIL(message, RK_INVALID, "%s: %s cannot be %s", form->name,
                           form->count ? form->parts[i] : "an item", rk_dtype_name(value->items[i].dtype));
    return value->kind == RK_VALUE_STRINGS ? check_offsets(&value->items[0], &value->items[1], message)
                                           : RK_OK;
}
