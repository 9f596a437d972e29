/* The shape and the values of one tensor in a geometry. */
#include "harnesses/generate/geometry.h"

static rk_shape without_axis(rk_shape shape, int64_t axis) {
    if (axis < 0 || axis >= shape.rank)
        return shape;
    for (shape.rank--; axis < shape.rank; axis++)
        shape.dims[axis] = shape.dims[axis + 1];
    return shape;
}

static rk_shape with_equal_dims(const rk_geometry *geometry, int rank) {
    rk_shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = rk_geometry_dim(geometry, 0);
    return shape;
}

/* The next factor of a product, or the right-hand side of a system. */
static rk_shape next_matrix(const rk_geometry *geometry) {
    rk_draft *draft = geometry->draft;
    rk_shape shape = geometry->previous;
    if (shape.rank < 2 || rk_one_in(draft, 8))
        return rk_one_in(draft, 2) ? geometry->main : without_axis(geometry->main, geometry->main.rank - 2);
    shape.dims[shape.rank - 2] = shape.dims[shape.rank - 1];
    shape.dims[shape.rank - 1] = geometry->result.dims[shape.rank - 1];
    return shape;
}

/* What is added to a product. */
static rk_shape addend_shape(const rk_geometry *geometry) {
    rk_shape shape = geometry->result;
    if (geometry->roles & RK_ROLES(VECTOR))
        shape = without_axis(shape, shape.rank - 1);
    return rk_one_in(geometry->draft, 3) ? without_axis(shape, 0) : shape;
}

static rk_shape operand_shape(rk_geometry *geometry, size_t position) {
    rk_draft *draft = geometry->draft;
    if (geometry->operands++ == 0 || (position > 0 && !rk_one_in(draft, 8)))
        return geometry->main;
    switch (geometry->pattern) {
    case RK_PATTERN_ALIKE:
        return rk_one_in(draft, 3) ? rk_pick_broadcast(draft, &geometry->main) : geometry->main;
    case RK_PATTERN_EQUAL:
        return rk_one_in(draft, 2)
                   ? with_equal_dims(
                         geometry,
                         (int)rk_pick(draft, 0, geometry->main.rank < 4 ? geometry->main.rank + 1 : 4))
                   : geometry->main;
    case RK_PATTERN_BESIDE:
        return geometry->parameter;
    case RK_PATTERN_CHAIN:
    case RK_PATTERN_SQUARE:
        return geometry->previous = next_matrix(geometry);
    default:
        return geometry->main;
    }
}

static rk_shape recurrent_shape(const rk_geometry *geometry, rk_role role, size_t position) {
    int64_t hidden = rk_geometry_dim(geometry, -1), batch = rk_geometry_dim(geometry, -2),
            gates = geometry->gates;
    rk_recurrent_weights weights = geometry->style->recurrent_weights;
    if (role == RK_ROLE_LAYERS)
        role = position % 4 < 2 ? RK_ROLE_WEIGHT : RK_ROLE_BIAS;
    if (role == RK_ROLE_STATE)
        return geometry->main.rank == 3 && weights != RK_WEIGHTS_JOINED ? RK_SHAPE(1, batch, hidden)
                                                                        : RK_SHAPE(batch, hidden);
    if (role == RK_ROLE_PARAMETER)
        return RK_SHAPE(hidden);
    if (weights == RK_WEIGHTS_BY_DIRECTION)
        return role == RK_ROLE_WEIGHT ? RK_SHAPE(1, gates * hidden, hidden) : RK_SHAPE(1, 2 * gates * hidden);
    /* Three gates may come as two and one. */
    if (weights == RK_WEIGHTS_JOINED && gates == 3)
        gates = rk_pick(geometry->draft, 1, 2);
    if (role == RK_ROLE_BIAS)
        return RK_SHAPE(gates * hidden);
    return weights == RK_WEIGHTS_APART ? RK_SHAPE(gates * hidden, hidden)
                                       : RK_SHAPE(2 * hidden, gates * hidden);
}

static rk_shape index_shape(const rk_geometry *geometry) {
    if (geometry->pattern == RK_PATTERN_IMAGE && geometry->roles & (RK_ROLES(GRADIENT) | RK_ROLES(KERNEL)))
        return geometry->roles & RK_ROLES(GRADIENT) ? geometry->result : geometry->main;
    if (geometry->indexing == RK_INDEX_ALIKE)
        return geometry->main;
    return geometry->indexing == RK_INDEX_TUPLES ? RK_SHAPE(geometry->picks, geometry->depth)
                                                 : RK_SHAPE(geometry->picks);
}

static rk_shape updates_shape(const rk_geometry *geometry) {
    rk_shape shape = geometry->main;
    if (geometry->indexing == RK_INDEX_ALIKE || shape.rank == 0)
        return shape;
    for (int i = 1; geometry->indexing == RK_INDEX_TUPLES && i < geometry->depth; i++)
        shape = without_axis(shape, 0);
    shape.dims[geometry->indexing == RK_INDEX_TUPLES ? 0 : geometry->axes[0]] = geometry->picks;
    return shape;
}

static rk_shape gradient_shape(const rk_geometry *geometry) {
    if (geometry->pattern == RK_PATTERN_SPARSE)
        return RK_SHAPE(geometry->picks);
    if (geometry->pattern == RK_PATTERN_IMAGE || geometry->pattern == RK_PATTERN_RECURRENT ||
        !rk_one_in(geometry->draft, 4))
        return geometry->result;
    return rk_one_in(geometry->draft, 2) ? without_axis(geometry->main, geometry->axes[0]) : RK_SCALAR_SHAPE;
}

static rk_shape grid_shape(const rk_geometry *geometry) {
    rk_shape shape = without_axis(geometry->result, geometry->window.channel_axis);
    shape.dims[shape.rank++] = geometry->window.rank;
    return shape;
}

static rk_shape rows_shape(const rk_geometry *geometry, int64_t length) {
    rk_draft *draft = geometry->draft;
    length -= rk_one_in(draft, length % 2 ? 2 : 16);
    int64_t batch = rk_geometry_dim(geometry, 0);
    if (rk_one_in(draft, 3))
        return RK_SHAPE(batch,
                        rk_one_in(draft, 2) ? rk_geometry_dim(geometry, -1) : rk_geometry_dim(geometry, 1),
                        length);
    return RK_SHAPE(batch, length);
}

static rk_shape data_shape(rk_geometry *geometry, const rk_meaning *meaning, size_t position) {
    rk_draft *draft = geometry->draft;
    rk_role role = meaning->role;
    uint64_t recurrent =
        RK_ROLES(STATE) | RK_ROLES(WEIGHT) | RK_ROLES(BIAS) | RK_ROLES(PARAMETER) | RK_ROLES(LAYERS);
    if (geometry->pattern == RK_PATTERN_RECURRENT && recurrent >> role & 1)
        return recurrent_shape(geometry, role, position);
    /* Here the ranks are guesses, which finds those that the names do not give away. */
    if (geometry->pattern == RK_PATTERN_EQUAL && role != RK_ROLE_SCALAR && role != RK_ROLE_ROWS &&
        rk_one_in(draft, 3))
        return operand_shape(geometry, position);
    bool matrices = geometry->pattern == RK_PATTERN_CHAIN || geometry->pattern == RK_PATTERN_SQUARE;
    if (matrices && role == RK_ROLE_OPERAND && geometry->operands == 0 && geometry->factors > 1)
        return addend_shape(geometry);
    switch (role) {
    case RK_ROLE_VECTOR:
        if (geometry->main.rank > 2 && rk_one_in(draft, 2))
            return without_axis(geometry->main, geometry->main.rank - 1);
        return RK_SHAPE(rk_geometry_dim(geometry, rk_one_in(draft, 3) ? 0 : -1));
    case RK_ROLE_WEIGHT:
        if (geometry->pattern == RK_PATTERN_IMAGE && geometry->roles & (RK_ROLES(STRIDE) | RK_ROLES(PADS)))
            return geometry->filter;
        if (geometry->pattern == RK_PATTERN_SPARSE)
            return RK_SHAPE(geometry->picks);
        return matrices || rk_one_in(draft, 4) ? operand_shape(geometry, position) : geometry->parameter;
    case RK_ROLE_BIAS:
        if (geometry->pattern == RK_PATTERN_IMAGE ||
            geometry->roles & (RK_ROLES(WEIGHT) | RK_ROLES(PARAMETER)))
            return matrices && rk_one_in(draft, 2) ? operand_shape(geometry, position) : geometry->parameter;
        return rk_one_in(draft, 4) ? RK_SHAPE(rk_geometry_dim(geometry, -1))
                                   : operand_shape(geometry, position);
    case RK_ROLE_FILTER:
        return geometry->filter;
    case RK_ROLE_PARAMETER:
        return geometry->parameter;
    case RK_ROLE_SCALES:
        return rk_one_in(draft, 2)
                   ? geometry->parameter
                   : RK_SHAPE(rk_one_in(draft, 2) ? geometry->window.rank : geometry->main.rank);
    case RK_ROLE_GRADIENT:
        return gradient_shape(geometry);
    case RK_ROLE_UPDATES:
        if (geometry->roles & RK_ROLES(AXIS) && geometry->operands > 0 && rk_one_in(draft, 12))
            return without_axis(geometry->main, geometry->axes[0]);
        return geometry->roles & RK_ROLES(INDEX) ? updates_shape(geometry)
                                                 : operand_shape(geometry, position);
    case RK_ROLE_GRID:
        return grid_shape(geometry);
    case RK_ROLE_ROWS:
        return rows_shape(geometry, meaning->length);
    case RK_ROLE_SCALAR:
    case RK_ROLE_BEGIN:
    case RK_ROLE_END:
    case RK_ROLE_COUNT:
        return RK_SCALAR_SHAPE;
    default:
        return operand_shape(geometry, position);
    }
}

/* Distinct coordinates in the main shape, in row-major order. */
static rk_array sparse_indices(const rk_geometry *geometry, rk_dtype dtype) {
    rk_array array = rk_array_new(geometry->draft->arena, dtype, index_shape(geometry));
    int64_t count = rk_shape_count(&geometry->main), next = 0;
    for (int64_t row = 0; row < geometry->picks; row++) {
        int64_t flat = next + rk_pick(geometry->draft, 0, (count - next) / (geometry->picks - row) - 1);
        next = flat + 1;
        for (int axis = geometry->depth - 1; axis >= 0; axis--) {
            rk_array_set(&array, row * geometry->depth + axis,
                         rk_scalar_from_int(dtype, flat % geometry->main.dims[axis]));
            flat /= geometry->main.dims[axis];
        }
    }
    return array;
}

static rk_array segments(const rk_geometry *geometry, rk_dtype dtype) {
    int64_t rows = rk_geometry_dim(geometry, 0),
            count = geometry->roles & RK_ROLES(INDEX) ? geometry->picks : rows, id = 0;
    rk_array array = rk_array_new(geometry->draft->arena, dtype, RK_SHAPE(count));
    uint64_t steps = rk_choose(geometry->draft->choices, 256);
    for (int64_t i = 0; i < count; i++) {
        rk_array_set(&array, i, rk_scalar_from_int(dtype, id));
        id += id + 1 < rows && steps >> i % 8 & 1;
    }
    return array;
}

static rk_array pointers(const rk_geometry *geometry, rk_role role, rk_dtype dtype) {
    rk_draft *draft = geometry->draft;
    int64_t bound = rk_geometry_least_dim(geometry);
    if (role == RK_ROLE_SEGMENTS)
        return segments(geometry, dtype);
    if (role == RK_ROLE_PIVOTS)
        return rk_draw_between(draft, dtype, without_axis(geometry->main, geometry->main.rank - 1), 1, bound);
    if (role == RK_ROLE_LABELS) {
        rk_shape shape =
            rk_one_in(draft, 4) ? geometry->main : without_axis(geometry->main, geometry->main.rank > 1);
        return rk_draw_between(draft, dtype, shape, 0,
                               rk_geometry_dim(geometry, geometry->main.rank > 1) - 1);
    }
    if (geometry->pattern == RK_PATTERN_SPARSE)
        return sparse_indices(geometry, dtype);
    if (geometry->indexing != RK_INDEX_TUPLES && !rk_one_in(draft, 4))
        bound = rk_geometry_dim(geometry, geometry->axes[0]);
    rk_shape shape = index_shape(geometry);
    if (rk_one_in(draft, 8))
        shape = rk_one_in(draft, 2) ? without_axis(geometry->main, geometry->axes[0])
                                    : with_equal_dims(geometry, (int)rk_pick(draft, 0, 2));
    return rk_draw_between(draft, dtype, shape, rk_one_in(draft, 16) ? -bound : 0, bound - 1);
}

double rk_geometry_real(const rk_geometry *geometry, const rk_meaning *meaning) {
    rk_draft *draft = geometry->draft;
    bool known = rk_meaning_has_range(meaning);
    if (rk_geometry_strays(geometry) || (!known && rk_one_in(draft, 2)))
        return rk_pick_real(draft);
    if (!known)
        return (double[]){1, 2, 0.5, 1.5}[rk_choose(draft->choices, 4)];
    return (float)(meaning->most - (meaning->most - meaning->least) * (double)rk_pick(draft, 0, 8) / 8);
}

static rk_array in_range(const rk_geometry *geometry, const rk_meaning *meaning, rk_dtype dtype,
                         rk_shape shape) {
    rk_array array = rk_draw_between(geometry->draft, dtype, shape, 0, 8);
    for (int64_t i = 0, count = rk_array_stored(&array); i < count; i++) {
        double value = meaning->most - (meaning->most - meaning->least) * rk_array_real(&array, i) / 8;
        rk_array_set(&array, i, rk_scalar_from_real(dtype, value));
    }
    return array;
}

/* Symmetric with a dominant diagonal, and so positive definite: what every factorisation accepts. */
static rk_array definite(const rk_geometry *geometry, rk_dtype dtype, rk_shape shape) {
    rk_array array = rk_array_new(geometry->draft->arena, dtype, shape);
    int64_t size = shape.dims[shape.rank - 1], salt = rk_pick(geometry->draft, 0, 15);
    for (int64_t i = 0, count = rk_array_count(&array); i < count; i++) {
        int64_t row = i / size % size, column = i % size;
        int64_t value = row == column ? 2 * size + row : (row * column + salt * (row + column)) % 3;
        rk_array_set(&array, i, rk_scalar_from_int(dtype, value));
    }
    return array;
}

rk_array rk_geometry_tensor(rk_geometry *geometry, const rk_meaning *meaning, rk_dtype dtype,
                            size_t position) {
    rk_draft *draft = geometry->draft;
    bool is_integer = rk_dtype_in(dtype, RK_INTEGERS);
    if (is_integer && meaning->role >= RK_ROLE_NUMBER) {
        rk_integers list = rk_geometry_integers(geometry, meaning, RK_WANT_ANY);
        return rk_array_of_ints(draft->arena, dtype, list.shape, list.values);
    }
    if (rk_geometry_strays(geometry))
        return rk_draw_array(draft, dtype, rk_pick_shape(draft, 0, 6));
    if (is_integer && meaning->role >= RK_ROLE_INDEX)
        return pointers(geometry, meaning->role, dtype);

    rk_shape shape = data_shape(geometry, meaning, position);
    if (meaning->role == RK_ROLE_SCALES)
        return rk_draw_between(draft, dtype, shape, 1, rk_pick(draft, 1, 2));
    if (rk_meaning_has_range(meaning) && !rk_one_in(draft, 8))
        return in_range(geometry, meaning, dtype, shape);
    if (geometry->pattern == RK_PATTERN_SQUARE && rk_shape_equal(&shape, &geometry->main) &&
        rk_one_in(draft, 3))
        return definite(geometry, dtype, shape);
    /* Data may be a count, a class or a probability, though its name does not say so. */
    if (rk_one_in(draft, is_integer ? 3 : 16))
        return rk_draw_between(draft, dtype, shape, rk_one_in(draft, 2),
                               is_integer ? rk_geometry_least_dim(geometry) : 1);
    return rk_draw_array(draft, dtype, shape);
}
