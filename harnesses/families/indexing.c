#include "harnesses/families/indexing.h"

#include "harnesses/reference.h"

#include <math.h>
#include <string.h>

void rk_add_indices(rk_draft *draft, rk_shape shape, int64_t extent) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_INDICES);
    int64_t least = rk_one_in(draft, 4) ? -extent : 0;
    rk_add_between(draft, dtype, shape, least, extent - 1);
}

void rk_draw_element_indexing(rk_draft *draft, bool distinct) {
    rk_shape shape = rk_pick_shape(draft, 1, 6);
    rk_add_movable(draft, shape);
    int axis = rk_draw_axis_attr(draft, shape.rank, 0);
    int64_t extent = shape.dims[axis];
    for (int i = 0; i < shape.rank; i++)
        if (i == axis || rk_one_in(draft, 4))
            shape.dims[i] = rk_pick_extent(draft, shape.dims[i] * (i == axis && !distinct ? 3 : 1));
    rk_add_indices(draft, shape, extent);
    if (!distinct)
        return;
    /* Along the axis, each index becomes the one before it plus 1. */
    rk_array *indices = rk_case_input(draft->item, 1);
    int64_t inner = rk_shape_product(&shape, axis + 1, shape.rank);
    for (int64_t i = 0, count = rk_array_count(indices); i < count; i++)
        if (i / inner % shape.dims[axis] > 0)
            rk_array_set(indices, i, (rk_scalar){.sint = (rk_array_int(indices, i - inner) + 1) % extent});
}

rk_shape rk_add_index_tuples(rk_draft *draft, const rk_shape *data, int batch, bool distinct) {
    int end = (int)rk_pick(draft, batch + 1, data->rank), length = end - batch;
    int64_t targets = rk_shape_product(data, batch, end), room = distinct ? targets : 3 * targets;
    rk_shape shape = *data;
    shape.rank = batch;
    for (int64_t axes = rk_one_in(draft, 3) ? rk_pick(draft, 0, 3) : 1; axes > 0; axes--) {
        int64_t extent = shape.dims[shape.rank++] = rk_pick_extent(draft, room);
        room /= extent ? extent : 1;
    }
    if (targets == 0 && shape.rank == batch)
        shape.dims[shape.rank++] = 0;
    rk_array chosen = rk_draw_between(draft, RK_INT64, shape, 0, targets - 1);
    bool from_back = rk_one_in(draft, 4);

    shape.dims[shape.rank++] = length;
    rk_array indices = rk_array_new(draft->arena, RK_INT64, shape);
    for (int64_t i = 0, count = rk_array_count(&chosen); i < count; i++) {
        int64_t target = distinct ? rk_array_int(&chosen, 0) + targets - i : rk_array_int(&chosen, i);
        for (int axis = end - 1; axis >= batch; target /= data->dims[axis--]) {
            int64_t index =
                target % data->dims[axis] - (from_back && (i + axis) % 2 == 0 ? data->dims[axis] : 0);
            rk_array_set(&indices, i * length + axis - batch, (rk_scalar){.sint = index});
        }
    }
    rk_case_add_input(draft->arena, draft->item, &indices);
    shape.rank--;
    for (int axis = end; axis < data->rank; axis++)
        shape.dims[shape.rank++] = data->dims[axis];
    return shape;
}

bool rk_draw_scatter_reduction(rk_draft *draft) {
    if (!rk_one_in(draft, 3) && !rk_one_in(draft, 2))
        return true;
    const char *reduction = rk_pick_word(draft, "add mul max min add none");
    rk_case_set_string(draft->arena, draft->item, "reduction", reduction);
    rk_need_opset(draft, strcmp(reduction, "max") == 0 || strcmp(reduction, "min") == 0 ? 18 : 16);
    return strcmp(reduction, "none") == 0;
}

bool rk_relies_on_negative_indices(rk_arena *arena, const rk_case *home) {
    const rk_array *indices = rk_case_input(home, 1);
    rk_arrays outputs;
    for (int64_t i = 0, count = indices ? rk_array_stored(indices) : 0; i < count; i++)
        if (rk_array_int(indices, i) < 0)
            return rk_reference_run(arena, home, 1 << 20, &outputs, NULL) != RK_INVALID;
    return false;
}

bool rk_indexing_to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_array *indices = rk_case_input(native, 1);
    if (indices && indices->dtype == RK_INT32)
        *indices = rk_array_cast(arena, indices, RK_INT64);
    rk_case_set_int(arena, native, "dim", rk_case_int(home, "axis", 0));
    return !rk_relies_on_negative_indices(arena, home);
}

bool rk_split_index_tuples(rk_arena *arena, rk_case *native) {
    const rk_array *tuples = rk_case_input(native, 1);
    if (!tuples || tuples->shape.rank == 0 || rk_array_count(tuples) > RK_DRAFT_ELEMENTS)
        return false;
    rk_shape shape = tuples->shape;
    int64_t length = shape.dims[--shape.rank];
    if (length < 1 || length > RK_MAX_RANK)
        return false;
    rk_array *columns = RK_NEW(arena, rk_array, length);
    for (int64_t axis = 0; axis < length; axis++) {
        columns[axis] = rk_array_new(arena, tuples->dtype, shape);
        for (int64_t i = 0, count = rk_array_count(&columns[axis]); i < count; i++)
            rk_array_set(&columns[axis], i, rk_array_get(tuples, i * length + axis));
    }
    native->inputs[1] = (rk_input){.is_list = true, .count = (size_t)length, .items = columns};
    return true;
}

bool rk_scatter_reduces_by(const rk_case *item, const char *reduction) {
    return strcmp(rk_case_string(item, "reduction", "none"), reduction) == 0;
}

/* For each result, the sum of `measure` over the values that meet in it. NULL if that is over the budget. */
static const double *sum_at_targets(rk_arena *arena, const rk_case *item, double (*measure)(double value)) {
    rk_case sums = rk_case_copy(arena, item);
    for (size_t input = 0; input <= 2; input += 2) {
        const rk_array *from = rk_case_input(item, input);
        rk_array measured = rk_array_new(arena, RK_FLOAT64, from->is_fill ? RK_SCALAR_SHAPE : from->shape);
        for (int64_t i = 0, count = rk_array_stored(from); i < count; i++)
            rk_array_set(&measured, i, (rk_scalar){.real = measure(rk_array_real(from, i))});
        measured.shape = from->shape;
        measured.is_fill = from->is_fill;
        *rk_case_input(&sums, input) = measured;
    }
    rk_case_set_string(arena, &sums, "reduction", "add");
    rk_arrays outputs;
    return rk_reference_run(arena, &sums, 0, &outputs, NULL) == RK_OK ? outputs.items[0].values : NULL;
}

static double one(double value) {
    (void)value;
    return 1;
}

/* How many binary places a factor moves a product, either way. */
static double binary_places(double value) {
    return value == 0 ? 0 : fabs(log2(fabs(value)));
}

const char *rk_scatter_undefined(const rk_case *item, const rk_arrays *reference) {
    if (!rk_scatter_reduces_by(item, "none"))
        return reference->items[0].dtype == RK_BOOL ? "the spec gives bool no arithmetic" : NULL;
    RK_SCOPED_ARENA(arena);
    const double *terms = sum_at_targets(&arena, item, one);
    for (int64_t i = 0, count = rk_array_count(&reference->items[0]); i < count; i++)
        if (!terms || terms[i] > 2)
            return "duplicate scatter indices are applied in any order";
    return NULL;
}

/* Libraries reduce into the output, so every step rounds in the dtype, or may leave its range. `size` is the
 * sum of the terms' magnitudes, or of their binary places in a product; NaN if a term is. */
static double arithmetic_bound(rk_dtype dtype, bool product, double terms, double size, double result) {
    if (rk_dtype_in(dtype, RK_UNSIGNED) || isnan(size))
        return 0;
    if (rk_dtype_in(dtype, RK_SIGNED))
        return (product ? exp2(size) : size) < 0.99 * (double)rk_scalar_highest(dtype).sint ? 0 : INFINITY;
    double growth = expm1((product ? terms : rk_counted_terms(terms)) * rk_dtype_epsilon(dtype));
    if (product)
        return size < -log2(rk_dtype_tiny(dtype)) - 1 ? growth * fabs(result) : INFINITY;
    return size < rk_dtype_huge(dtype) / 2 ? growth * size + terms * rk_dtype_tiny(dtype) : INFINITY;
}

void rk_scatter_tolerance(rk_tolerance *query) {
    if (rk_scatter_reduces_by(query->item, "none"))
        return;
    const rk_array *result = &query->reference->items[0];
    bool product = rk_scatter_reduces_by(query->item, "mul"), sum = rk_scatter_reduces_by(query->item, "add");
    const double *terms = sum_at_targets(query->arena, query->item, one);
    const double *sizes = sum_at_targets(query->arena, query->item, product ? binary_places : fabs);
    double *bounds = query->bounds.items[0].values;
    for (int64_t i = 0, count = rk_array_count(result); i < count; i++) {
        double value = rk_array_real(result, i);
        if (!terms || !sizes)
            bounds[i] = INFINITY;
        else if (terms[i] > 1 && (sum || product))
            bounds[i] = arithmetic_bound(result->dtype, product, terms[i], sizes[i], value);
        else if (terms[i] > 1) /* The spec does not say whether NaN wins a max or a min. */
            bounds[i] = isnan(value) ? INFINITY : 0;
    }
}
