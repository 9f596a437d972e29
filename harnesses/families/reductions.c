#include "harnesses/families/reductions.h"

#include <float.h>
#include <math.h>

rk_array *rk_add_lanes(rk_draft *draft, rk_dtypes allowed, int least_rank, int64_t bfloat16_since) {
    rk_dtype dtype = rk_pick_dtype_since(draft, allowed, RK_BFLOAT, bfloat16_since);
    rk_shape shape = rk_pick_shape(draft, least_rank, 6);
    if (rk_one_in(draft, 32)) {
        shape = RK_SHAPE(rk_pick(draft, 1, 2), 0);
        shape.dims[1] = rk_pick(draft, 200, 2100);
        if (rk_one_in(draft, 3))
            shape = RK_SHAPE(shape.dims[1], shape.dims[0]);
    }
    return rk_add_array(draft, dtype, shape);
}

void rk_maybe_set_flag(rk_draft *draft, const char *name) {
    int64_t way = rk_pick(draft, 0, 2);
    if (way > 0)
        rk_case_set_int(draft->arena, draft->item, name, way - 1);
}

void rk_generate_reduction(rk_draft *draft, rk_dtypes allowed, int64_t input_since) {
    const rk_array *data = rk_add_lanes(draft, allowed, 0, 13);
    if (data->dtype == RK_BOOL)
        rk_need_opset(draft, 20);
    int rank = data->shape.rank;
    int64_t axes[RK_MAX_RANK], count = rank && rk_one_in(draft, 2) ? 1 : rk_pick(draft, 0, rank);
    int64_t resolved[RK_MAX_RANK];
    rk_draw_distinct_axes(draft, rank, (int)count, resolved, axes);
    rk_maybe_set_flag(draft, "keepdims");
    if (draft->item->opset >= input_since) {
        rk_maybe_set_flag(draft, "noop_with_empty_axes");
        if (count || rk_one_in(draft, 2))
            rk_add_ints(draft, RK_INT64, RK_SHAPE(count), axes);
    } else if (count) {
        rk_case_set_ints(draft->arena, draft->item, "axes", axes, (size_t)count);
    }
}

void rk_generate_arithmetic_reduction(rk_draft *draft) {
    rk_generate_reduction(draft, RK_ARITHMETIC, 18);
}

void rk_generate_extreme_reduction(rk_draft *draft) {
    rk_generate_reduction(draft, RK_ORDERED, 18);
}

void rk_generate_softmax(rk_draft *draft) {
    rk_draw_axis_attr(draft, rk_add_lanes(draft, RK_FLOATS, 1, 13)->shape.rank, -1);
}

int rk_axis_of(const rk_case *item, int64_t preset) {
    int64_t axis = rk_case_int(item, "axis", preset);
    return (int)(axis < 0 ? axis + rk_case_input(item, 0)->shape.rank : axis);
}

const double *rk_run_mapped(rk_tolerance *query, const char *op, double (*map)(double)) {
    rk_case mapped = rk_case_copy(query->arena, query->item);
    rk_array *data = rk_case_input(&mapped, 0), wide = rk_array_cast(query->arena, data, RK_FLOAT64);
    *data = rk_array_unshared(query->arena, &wide);
    double *values = data->values;
    for (int64_t i = 0, count = rk_array_count(data); i < count; i++)
        values[i] = map(values[i]);
    mapped.op = op;
    rk_arrays outputs;
    return rk_reference_run(query->arena, &mapped, 0, &outputs, NULL) == RK_OK ? outputs.items[0].values
                                                                               : NULL;
}

double rk_finite_magnitude(double value) {
    return isfinite(value) ? fabs(value) : 0;
}

double rk_reduced_count(const rk_tolerance *query) {
    return (double)rk_array_count(rk_case_input(query->item, 0)) /
           fmax((double)rk_array_count(query->reference->items), 1);
}

double rk_accumulator_epsilon(rk_dtype dtype, double terms) {
    enum { SHORT_SUM = 64 };
    return terms <= SHORT_SUM ? rk_dtype_epsilon(dtype) : fmin(rk_dtype_epsilon(dtype), FLT_EPSILON);
}

double rk_sum_error(rk_dtype dtype, double size, double terms, double epsilon) {
    if (!rk_dtype_in(dtype, RK_FLOATS))
        return size < rk_scalar_to_real(dtype, rk_scalar_highest(dtype)) * (1 - terms * DBL_EPSILON)
                   ? 0
                   : INFINITY;
    if (!(size < rk_dtype_huge(dtype) / 2))
        return INFINITY;
    return (rk_counted_terms(terms) * epsilon + 2 * rk_dtype_epsilon(dtype)) * size +
           terms * rk_dtype_tiny(dtype);
}

void rk_tolerate_reduced_sum(rk_tolerance *query, double divisor) {
    const rk_array *result = query->reference->items;
    const double *sizes = rk_run_mapped(query, "onnx::ReduceSum", rk_finite_magnitude);
    double *bounds = query->bounds.items[0].values, terms = rk_reduced_count(query);
    for (int64_t i = 0, count = rk_array_count(result); i < count; i++)
        bounds[i] = rk_sum_error(result->dtype, sizes ? sizes[i] : INFINITY, terms,
                                 rk_accumulator_epsilon(result->dtype, terms)) /
                    divisor;
}

static double without_nan(double value) {
    return isnan(value) ? 0 : value;
}

/* The error of a logarithm is mostly that of subtracting the peak; a probability has it as a relative one. */
void rk_tolerate_softmax(rk_tolerance *query) {
    const rk_array *input = rk_case_input(query->item, 0), *result = query->reference->items;
    const double *logs = rk_run_mapped(query, "onnx::LogSoftmax", without_nan);
    double *bounds = query->bounds.items[0].values,
           terms = (double)input->shape.dims[rk_axis_of(query->item, -1)];
    bool logarithm = strcmp(query->item->op, "onnx::LogSoftmax") == 0;
    for (int64_t i = 0, count = rk_array_count(result); i < count; i++) {
        double depth = logs ? rk_finite_magnitude(logs[i]) : 0,
               value = rk_finite_magnitude(rk_array_real(result, i));
        double error = 4 * rk_dtype_epsilon(result->dtype) * (depth + 4) +
                       rk_counted_terms(terms) * rk_accumulator_epsilon(result->dtype, terms);
        /* A lane whose peak is infinite has no defined result. */
        if (!logs || isnan(logs[i]) || (logarithm && depth > rk_dtype_huge(result->dtype) / 2))
            bounds[i] = INFINITY;
        else
            bounds[i] = logarithm ? error : error * value + 8 * rk_dtype_tiny(result->dtype);
    }
}

const char *rk_undefined_if_nan(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    const rk_array *data = rk_case_input(item, 0);
    for (int64_t i = 0, count = rk_array_count(data) ? rk_array_stored(data) : 0; i < count; i++)
        if (isnan(rk_array_real(data, i)))
            return "the spec does not say how NaN ranks";
    return NULL;
}

void rk_skip_ties(rk_arena *arena, const rk_array *data, int axis, int64_t k, bool largest,
                  rk_array *bounds) {
    int64_t ranked = k + (k < data->shape.dims[axis]),
            inner = rk_shape_product(&data->shape, axis + 1, data->shape.rank);
    rk_case top = {.op = "onnx::TopK", .opset = 11};
    rk_array wanted = rk_array_of_ints(arena, RK_INT64, RK_SHAPE(1), &ranked);
    rk_case_add_input(arena, &top, data);
    rk_case_add_input(arena, &top, &wanted);
    rk_case_set_int(arena, &top, "axis", axis);
    rk_case_set_int(arena, &top, "largest", largest);
    rk_arrays best;
    bool known = rk_reference_run(arena, &top, 0, &best, NULL) == RK_OK;
    *bounds = rk_array_unshared(arena, bounds);
    for (int64_t i = 0, count = rk_array_count(bounds); i < count; i++) {
        int64_t place = i / inner % k, at = (i / inner / k * ranked + place) * inner + i % inner;
        if (!known || (place > 0 && rk_array_real(best.items, at - inner) == rk_array_real(best.items, at)) ||
            (place + 1 < ranked && rk_array_real(best.items, at + inner) == rk_array_real(best.items, at)))
            rk_array_set(bounds, i, (rk_scalar){.real = INFINITY});
    }
}

/* Spells out the axes, and leaves `native` with the data alone. */
static bool take_axes(const rk_case *home, rk_case *native, rk_ints *axes) {
    const rk_array *data = rk_case_input(home, 0), *input = rk_case_input(home, 1);
    const rk_attr *attr = rk_case_attr(home, "axes");
    int64_t count = input                               ? rk_array_count(input)
                    : attr && attr->kind == RK_ATTR_INT ? (int64_t)attr->count
                                                        : 0;
    if (!data || count > (int64_t)RK_COUNT(axes->items))
        return false;
    axes->count = (int)count;
    for (int i = 0; i < count; i++)
        axes->items[i] = input ? rk_array_int(input, i) : attr->ints[i];
    if (count == 0 && !rk_case_int(home, "noop_with_empty_axes", 0))
        for (; axes->count < data->shape.rank; axes->count++)
            axes->items[axes->count] = axes->count;
    native->input_count = 1;
    return true;
}

bool rk_reduction_to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints axes;
    if (!take_axes(home, native, &axes))
        return false;
    rk_append_ints(arena, native, &axes);
    rk_case_set_bool(arena, native, "keep_dims", rk_case_int(home, "keepdims", 1));
    return true;
}

bool rk_reduction_to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints axes;
    if (!take_axes(home, native, &axes))
        return false;
    rk_case_set_ints(arena, native, "dim", axes.items, (size_t)axes.count);
    rk_case_set_bool(arena, native, "keepdim", rk_case_int(home, "keepdims", 1));
    /* To an aten:: reduction, no axes means all of them. */
    return axes.count > 0 || rk_case_input(home, 0)->shape.rank == 0;
}

void rk_keep_integer_dtype(rk_arena *arena, rk_case *native) {
    const rk_array *data = rk_case_input(native, 0);
    if (data && rk_dtype_in(data->dtype, RK_INTEGERS))
        rk_case_set_string(arena, native, "dtype", rk_dtype_name(data->dtype));
}

bool rk_works_on_last_axis(rk_arena *arena, const rk_case *home, rk_case *native) {
    (void)arena, (void)native;
    const rk_array *data = rk_case_input(home, 0);
    int64_t axis = rk_case_int(home, "axis", -1);
    return data && (axis == -1 || axis == data->shape.rank - 1);
}

bool rk_softmax_to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_int(arena, native, "dim", rk_case_int(home, "axis", -1));
    return home->input_count == 1;
}
