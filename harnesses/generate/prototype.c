#include "harnesses/generate/prototype.h"

#include <math.h>

static double draw_whole(rk_draft *draft, double low, double high, const bool *open) {
    const double far = 0x1p53;
    int64_t least = (int64_t)fmin(fmax(open[0] ? floor(low) + 1 : ceil(low), -far), far),
            most = (int64_t)fmax(fmin(open[1] ? ceil(high) - 1 : floor(high), far), -far);
    if (most - least > 255 && !rk_one_in(draft, 8)) {
        least = least < -8 && most > 0 ? -8 : least;
        most = most - least > 255 ? least + 32 : most;
    }
    return (double)(rk_one_in(draft, 4) ? most : rk_pick(draft, least, most));
}

static double draw_real(rk_draft *draft, double low, double high, const bool *open) {
    double value = rk_pick_real(draft);
    if (value > low && value < high)
        return value;
    if (isinf(low) || isinf(high)) {
        double distance = isfinite(value) ? fabs(value) + (value == 0 && open[isinf(low) != 0]) : 1;
        return (float)(isfinite(low) ? low + distance : isfinite(high) ? high - distance : distance);
    }
    return (float)(low + (high - low) * (double)rk_pick(draft, open[0], 8 - open[1]) / 8);
}

static double draw_value(rk_draft *draft, const rk_declared_values *values, const rk_sizes *sizes,
                         bool whole) {
    if (values->form == RK_SET)
        return rk_declared_value(values->items[rk_choose(draft->choices, values->count)], sizes);
    return (whole ? draw_whole : draw_real)(draft, rk_declared_value(values->items[0], sizes),
                                            rk_declared_value(values->items[1], sizes), values->open);
}

/* Rounding to a narrow dtype may take a value out of its interval. */
static rk_scalar draw_element(rk_draft *draft, const rk_declared_values *values, const rk_sizes *sizes,
                              rk_dtype dtype) {
    for (int tries = 0;; tries++) {
        double value = draw_value(draft, values, sizes, rk_dtype_in(dtype, RK_INTEGERS));
        if (tries == 8 || rk_declared_allows(values, sizes, dtype, rk_declared_rounded(dtype, value)))
            return rk_scalar_from_real(dtype, value);
    }
}

/* From the last to the first, since the last axis is the one that vector code runs along. */
static rk_sizes draw_sizes(rk_draft *draft, const rk_prototype *prototype) {
    rk_sizes sizes = {0};
    int64_t room = rk_one_in(draft, 8) ? RK_DRAFT_ELEMENTS / 4 : 260;
    for (size_t i = prototype->size_count; i > 0; i--) {
        sizes.values[i - 1] = rk_pick_extent(draft, room < 3 ? 3 : room);
        room /= sizes.values[i - 1] ? sizes.values[i - 1] : 1;
    }
    sizes.ellipsis.rank = (int[]){1, 0, 1, 2, 2, 3, 0, 4}[rk_choose(draft->choices, 8)];
    for (int axis = sizes.ellipsis.rank - 1; axis >= 0; axis--) {
        sizes.ellipsis.dims[axis] = rk_pick_extent(draft, room < 2 ? 2 : room);
        room /= sizes.ellipsis.dims[axis] ? sizes.ellipsis.dims[axis] : 1;
    }
    for (size_t i = 0; i < prototype->schema.attr_count; i++) {
        int size = rk_prototype_size(prototype, prototype->attrs[i].name);
        if (size >= 0 && prototype->attr_values[i].form != RK_ANY_VALUE)
            sizes.values[size] = (int64_t)fmin(
                fmax(draw_value(draft, &prototype->attr_values[i], &sizes, true), 0), INT32_MAX);
    }
    return sizes;
}

static bool has_empty_interval(const rk_declared_values *all, size_t count, const rk_sizes *sizes) {
    for (const rk_declared_values *values = all; values < all + count; values++) {
        if (values->form != RK_INTERVAL)
            continue;
        double low = rk_declared_value(values->items[0], sizes),
               high = rk_declared_value(values->items[1], sizes);
        if (!rk_declared_allows(values, sizes, RK_FLOAT64, (low + high) / 2) && isfinite(high - low))
            return true;
    }
    return false;
}

static void add_tensor(rk_draft *draft, const rk_prototype *prototype, size_t index, const rk_sizes *sizes) {
    enum { MOST_DRAWN = 61 };
    const rk_input_schema *input = &prototype->inputs[index];
    rk_shape shape;
    if ((input->flags & RK_OPTIONAL && rk_one_in(draft, 3)) ||
        !rk_declared_shape_of(&prototype->input_shapes[index], sizes, &shape) || rk_shape_count(&shape) < 0) {
        rk_add_omitted(draft);
        return;
    }
    rk_dtype dtype = rk_pick_dtype(draft, input->dtypes);
    for (size_t i = 0; i < index; i++)
        if (prototype->inputs[i].type_group == input->type_group && rk_case_input(draft->item, i))
            dtype = rk_case_input(draft->item, i)->dtype;
    const rk_declared_values *values = &prototype->input_values[index];
    if (values->form == RK_ANY_VALUE) {
        rk_add_array(draft, dtype, shape);
        return;
    }
    rk_array *array = rk_add_between(draft, dtype, shape, 0, 1);
    for (int64_t i = 0, count = rk_array_stored(array); i < count; i++)
        rk_array_set(array, i,
                     i < MOST_DRAWN ? draw_element(draft, values, sizes, dtype)
                                    : rk_array_get(array, i - MOST_DRAWN));
}

static void set_scalar(rk_draft *draft, const rk_prototype *prototype, size_t index, const rk_sizes *sizes) {
    const rk_attr_schema *scalar = &prototype->attrs[index];
    const rk_declared_values *values = &prototype->attr_values[index];
    int size = rk_prototype_size(prototype, scalar->name);
    if (size >= 0)
        rk_case_set_int(draft->arena, draft->item, scalar->name, sizes->values[size]);
    else if (values->form == RK_ANY_VALUE || scalar->type == RK_TYPE_STRING)
        return;
    else if (scalar->type == RK_TYPE_FLOAT)
        rk_case_set_real(draft->arena, draft->item, scalar->name, draw_value(draft, values, sizes, false));
    else
        rk_case_set_int(draft->arena, draft->item, scalar->name,
                        rk_scalar_from_real(RK_INT64, draw_value(draft, values, sizes, true)).sint);
}

void rk_generate_from_prototype(rk_draft *draft, const rk_prototype *prototype) {
    rk_sizes sizes = draw_sizes(draft, prototype);
    /* With no rows, few calls have their indices in [0, rows). */
    if (has_empty_interval(prototype->input_values, prototype->schema.input_count, &sizes) ||
        has_empty_interval(prototype->attr_values, prototype->schema.attr_count, &sizes))
        sizes = draw_sizes(draft, prototype);
    for (size_t i = 0; i < prototype->schema.input_count; i++)
        add_tensor(draft, prototype, i, &sizes);
    for (size_t i = 0; i < prototype->schema.attr_count; i++)
        set_scalar(draft, prototype, i, &sizes);
}
