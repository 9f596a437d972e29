/* The shape and the values of one tensor in a scene. */
#include "harnesses/generic/scene.h"

static rk_shape without_axis(rk_shape shape, int64_t axis) {
    if (axis < 0 || axis >= shape.rank)
        return shape;
    for (shape.rank--; axis < shape.rank; axis++)
        shape.dims[axis] = shape.dims[axis + 1];
    return shape;
}

static rk_shape with_equal_dims(const rk_scene *scene, int rank) {
    rk_shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.dims[axis] = rk_scene_dim(scene, 0);
    return shape;
}

/* The next factor of a product, or the right-hand side of a system. */
static rk_shape next_matrix(const rk_scene *scene) {
    rk_draft *draft = scene->draft;
    rk_shape shape = scene->previous;
    if (shape.rank < 2 || rk_one_in(draft, 8))
        return rk_one_in(draft, 2) ? scene->main : without_axis(scene->main, scene->main.rank - 2);
    shape.dims[shape.rank - 2] = shape.dims[shape.rank - 1];
    shape.dims[shape.rank - 1] = scene->result.dims[shape.rank - 1];
    return shape;
}

/* What is added to a product. */
static rk_shape addend_shape(const rk_scene *scene) {
    rk_shape shape = scene->result;
    if (scene->roles & RK_ROLES(VECTOR))
        shape = without_axis(shape, shape.rank - 1);
    return rk_one_in(scene->draft, 3) ? without_axis(shape, 0) : shape;
}

static rk_shape operand_shape(rk_scene *scene, size_t position) {
    rk_draft *draft = scene->draft;
    if (scene->operands++ == 0 || (position > 0 && !rk_one_in(draft, 8)))
        return scene->main;
    switch (scene->plan) {
    case RK_PLAN_ALIKE:
        return rk_one_in(draft, 3) ? rk_pick_broadcast(draft, &scene->main) : scene->main;
    case RK_PLAN_EQUAL:
        return rk_one_in(draft, 2)
                   ? with_equal_dims(scene,
                                     (int)rk_pick(draft, 0, scene->main.rank < 4 ? scene->main.rank + 1 : 4))
                   : scene->main;
    case RK_PLAN_BESIDE:
        return scene->parameter;
    case RK_PLAN_CHAIN:
    case RK_PLAN_SQUARE:
        return scene->previous = next_matrix(scene);
    default:
        return scene->main;
    }
}

static rk_shape recurrent_shape(const rk_scene *scene, rk_role role, size_t position) {
    int64_t hidden = rk_scene_dim(scene, -1), batch = rk_scene_dim(scene, -2), gates = scene->gates;
    if (role == RK_ROLE_LAYERS)
        role = position % 4 < 2 ? RK_ROLE_WEIGHT : RK_ROLE_BIAS;
    if (role == RK_ROLE_STATE)
        return scene->main.rank == 3 && scene->convention != RK_LIKE_TENSORFLOW ? RK_SHAPE(1, batch, hidden)
                                                                                : RK_SHAPE(batch, hidden);
    if (role == RK_ROLE_PARAMETER)
        return RK_SHAPE(hidden);
    if (scene->convention == RK_LIKE_ONNX)
        return role == RK_ROLE_WEIGHT ? RK_SHAPE(1, gates * hidden, hidden) : RK_SHAPE(1, 2 * gates * hidden);
    /* Three gates may come as two and one. */
    if (scene->convention == RK_LIKE_TENSORFLOW && gates == 3)
        gates = rk_pick(scene->draft, 1, 2);
    if (role == RK_ROLE_BIAS)
        return RK_SHAPE(gates * hidden);
    return scene->convention == RK_LIKE_TORCH ? RK_SHAPE(gates * hidden, hidden)
                                              : RK_SHAPE(2 * hidden, gates * hidden);
}

static rk_shape index_shape(const rk_scene *scene) {
    if (scene->plan == RK_PLAN_IMAGE && scene->roles & (RK_ROLES(GRADIENT) | RK_ROLES(KERNEL)))
        return scene->roles & RK_ROLES(GRADIENT) ? scene->result : scene->main;
    if (scene->indexing == RK_INDEX_ALIKE)
        return scene->main;
    return scene->indexing == RK_INDEX_TUPLES ? RK_SHAPE(scene->picks, scene->depth) : RK_SHAPE(scene->picks);
}

static rk_shape updates_shape(const rk_scene *scene) {
    rk_shape shape = scene->main;
    if (scene->indexing == RK_INDEX_ALIKE || shape.rank == 0)
        return shape;
    for (int i = 1; scene->indexing == RK_INDEX_TUPLES && i < scene->depth; i++)
        shape = without_axis(shape, 0);
    shape.dims[scene->indexing == RK_INDEX_TUPLES ? 0 : scene->axes[0]] = scene->picks;
    return shape;
}

static rk_shape gradient_shape(const rk_scene *scene) {
    if (scene->plan == RK_PLAN_SPARSE)
        return RK_SHAPE(scene->picks);
    if (scene->plan == RK_PLAN_IMAGE || scene->plan == RK_PLAN_RECURRENT || !rk_one_in(scene->draft, 4))
        return scene->result;
    return rk_one_in(scene->draft, 2) ? without_axis(scene->main, scene->axes[0]) : RK_SCALAR_SHAPE;
}

static rk_shape grid_shape(const rk_scene *scene) {
    rk_shape shape = without_axis(scene->result, scene->window.channel_axis);
    shape.dims[shape.rank++] = scene->window.rank;
    return shape;
}

static rk_shape rows_shape(const rk_scene *scene, int64_t length) {
    rk_draft *draft = scene->draft;
    length -= rk_one_in(draft, length % 2 ? 2 : 16);
    int64_t batch = rk_scene_dim(scene, 0);
    if (rk_one_in(draft, 3))
        return RK_SHAPE(batch, rk_one_in(draft, 2) ? rk_scene_dim(scene, -1) : rk_scene_dim(scene, 1),
                        length);
    return RK_SHAPE(batch, length);
}

static rk_shape data_shape(rk_scene *scene, const rk_meaning *meaning, size_t position) {
    rk_draft *draft = scene->draft;
    rk_role role = meaning->role;
    uint64_t recurrent =
        RK_ROLES(STATE) | RK_ROLES(WEIGHT) | RK_ROLES(BIAS) | RK_ROLES(PARAMETER) | RK_ROLES(LAYERS);
    if (scene->plan == RK_PLAN_RECURRENT && recurrent >> role & 1)
        return recurrent_shape(scene, role, position);
    /* Here the ranks are guesses, which finds those that the names do not give away. */
    if (scene->plan == RK_PLAN_EQUAL && role != RK_ROLE_SCALAR && role != RK_ROLE_ROWS && rk_one_in(draft, 3))
        return operand_shape(scene, position);
    bool matrices = scene->plan == RK_PLAN_CHAIN || scene->plan == RK_PLAN_SQUARE;
    if (matrices && role == RK_ROLE_OPERAND && scene->operands == 0 && scene->factors > 1)
        return addend_shape(scene);
    switch (role) {
    case RK_ROLE_VECTOR:
        if (scene->main.rank > 2 && rk_one_in(draft, 2))
            return without_axis(scene->main, scene->main.rank - 1);
        return RK_SHAPE(rk_scene_dim(scene, rk_one_in(draft, 3) ? 0 : -1));
    case RK_ROLE_WEIGHT:
        if (scene->plan == RK_PLAN_IMAGE && scene->roles & (RK_ROLES(STRIDE) | RK_ROLES(PADS)))
            return scene->filter;
        if (scene->plan == RK_PLAN_SPARSE)
            return RK_SHAPE(scene->picks);
        return matrices || rk_one_in(draft, 4) ? operand_shape(scene, position) : scene->parameter;
    case RK_ROLE_BIAS:
        if (scene->plan == RK_PLAN_IMAGE || scene->roles & (RK_ROLES(WEIGHT) | RK_ROLES(PARAMETER)))
            return matrices && rk_one_in(draft, 2) ? operand_shape(scene, position) : scene->parameter;
        return rk_one_in(draft, 4) ? RK_SHAPE(rk_scene_dim(scene, -1)) : operand_shape(scene, position);
    case RK_ROLE_FILTER:
        return scene->filter;
    case RK_ROLE_PARAMETER:
        return scene->parameter;
    case RK_ROLE_SCALES:
        return rk_one_in(draft, 2) ? scene->parameter
                                   : RK_SHAPE(rk_one_in(draft, 2) ? scene->window.rank : scene->main.rank);
    case RK_ROLE_GRADIENT:
        return gradient_shape(scene);
    case RK_ROLE_UPDATES:
        if (scene->roles & RK_ROLES(AXIS) && scene->operands > 0 && rk_one_in(draft, 12))
            return without_axis(scene->main, scene->axes[0]);
        return scene->roles & RK_ROLES(INDEX) ? updates_shape(scene) : operand_shape(scene, position);
    case RK_ROLE_GRID:
        return grid_shape(scene);
    case RK_ROLE_ROWS:
        return rows_shape(scene, meaning->length);
    case RK_ROLE_SCALAR:
    case RK_ROLE_BEGIN:
    case RK_ROLE_END:
    case RK_ROLE_COUNT:
        return RK_SCALAR_SHAPE;
    default:
        return operand_shape(scene, position);
    }
}

/* Distinct coordinates in the main shape, in row-major order. */
static rk_array sparse_indices(const rk_scene *scene, rk_dtype dtype) {
    rk_array array = rk_array_new(scene->draft->arena, dtype, index_shape(scene));
    int64_t count = rk_shape_count(&scene->main), next = 0;
    for (int64_t row = 0; row < scene->picks; row++) {
        int64_t flat = next + rk_pick(scene->draft, 0, (count - next) / (scene->picks - row) - 1);
        next = flat + 1;
        for (int axis = scene->depth - 1; axis >= 0; axis--) {
            rk_array_set(&array, row * scene->depth + axis,
                         rk_scalar_from_int(dtype, flat % scene->main.dims[axis]));
            flat /= scene->main.dims[axis];
        }
    }
    return array;
}

static rk_array segments(const rk_scene *scene, rk_dtype dtype) {
    int64_t rows = rk_scene_dim(scene, 0), count = scene->roles & RK_ROLES(INDEX) ? scene->picks : rows,
            id = 0;
    rk_array array = rk_array_new(scene->draft->arena, dtype, RK_SHAPE(count));
    uint64_t steps = rk_choose(scene->draft->choices, 256);
    for (int64_t i = 0; i < count; i++) {
        rk_array_set(&array, i, rk_scalar_from_int(dtype, id));
        id += id + 1 < rows && steps >> i % 8 & 1;
    }
    return array;
}

static rk_array pointers(const rk_scene *scene, rk_role role, rk_dtype dtype) {
    rk_draft *draft = scene->draft;
    int64_t bound = rk_scene_least_dim(scene);
    if (role == RK_ROLE_SEGMENTS)
        return segments(scene, dtype);
    if (role == RK_ROLE_PIVOTS)
        return rk_draw_between(draft, dtype, without_axis(scene->main, scene->main.rank - 1), 1, bound);
    if (role == RK_ROLE_LABELS) {
        rk_shape shape = rk_one_in(draft, 4) ? scene->main : without_axis(scene->main, scene->main.rank > 1);
        return rk_draw_between(draft, dtype, shape, 0, rk_scene_dim(scene, scene->main.rank > 1) - 1);
    }
    if (scene->plan == RK_PLAN_SPARSE)
        return sparse_indices(scene, dtype);
    if (scene->indexing != RK_INDEX_TUPLES && !rk_one_in(draft, 4))
        bound = rk_scene_dim(scene, scene->axes[0]);
    rk_shape shape = index_shape(scene);
    if (rk_one_in(draft, 8))
        shape = rk_one_in(draft, 2) ? without_axis(scene->main, scene->axes[0])
                                    : with_equal_dims(scene, (int)rk_pick(draft, 0, 2));
    return rk_draw_between(draft, dtype, shape, rk_one_in(draft, 16) ? -bound : 0, bound - 1);
}

double rk_scene_real(const rk_scene *scene, const rk_meaning *meaning) {
    rk_draft *draft = scene->draft;
    bool known = rk_meaning_has_range(meaning);
    if (rk_scene_strays(scene) || (!known && rk_one_in(draft, 2)))
        return rk_pick_real(draft);
    if (!known)
        return (double[]){1, 2, 0.5, 1.5}[rk_choose(draft->choices, 4)];
    return (float)(meaning->most - (meaning->most - meaning->least) * (double)rk_pick(draft, 0, 8) / 8);
}

static rk_array in_range(const rk_scene *scene, const rk_meaning *meaning, rk_dtype dtype, rk_shape shape) {
    rk_array array = rk_draw_between(scene->draft, dtype, shape, 0, 8);
    for (int64_t i = 0, count = rk_array_stored(&array); i < count; i++) {
        double value = meaning->most - (meaning->most - meaning->least) * rk_array_real(&array, i) / 8;
        rk_array_set(&array, i, rk_scalar_from_real(dtype, value));
    }
    return array;
}

/* Symmetric with a dominant diagonal, and so positive definite: what every factorisation accepts. */
static rk_array definite(const rk_scene *scene, rk_dtype dtype, rk_shape shape) {
    rk_array array = rk_array_new(scene->draft->arena, dtype, shape);
    int64_t size = shape.dims[shape.rank - 1], salt = rk_pick(scene->draft, 0, 15);
    for (int64_t i = 0, count = rk_array_count(&array); i < count; i++) {
        int64_t row = i / size % size, column = i % size;
        int64_t value = row == column ? 2 * size + row : (row * column + salt * (row + column)) % 3;
        rk_array_set(&array, i, rk_scalar_from_int(dtype, value));
    }
    return array;
}

rk_array rk_scene_tensor(rk_scene *scene, const rk_meaning *meaning, rk_dtype dtype, size_t position) {
    rk_draft *draft = scene->draft;
    bool is_integer = rk_dtype_in(dtype, RK_INTEGERS);
    if (is_integer && meaning->role >= RK_ROLE_NUMBER) {
        rk_integers list = rk_scene_integers(scene, meaning, RK_WANT_ANY);
        return rk_array_of_ints(draft->arena, dtype, list.shape, list.values);
    }
    if (rk_scene_strays(scene))
        return rk_draw_array(draft, dtype, rk_pick_shape(draft, 0, 6));
    if (is_integer && meaning->role >= RK_ROLE_INDEX)
        return pointers(scene, meaning->role, dtype);

    rk_shape shape = data_shape(scene, meaning, position);
    if (meaning->role == RK_ROLE_SCALES)
        return rk_draw_between(draft, dtype, shape, 1, rk_pick(draft, 1, 2));
    if (rk_meaning_has_range(meaning) && !rk_one_in(draft, 8))
        return in_range(scene, meaning, dtype, shape);
    if (scene->plan == RK_PLAN_SQUARE && rk_shape_equal(&shape, &scene->main) && rk_one_in(draft, 3))
        return definite(scene, dtype, shape);
    /* Data may be a count, a class or a probability, though its name does not say so. */
    if (rk_one_in(draft, is_integer ? 3 : 16))
        return rk_draw_between(draft, dtype, shape, rk_one_in(draft, 2),
                               is_integer ? rk_scene_least_dim(scene) : 1);
    return rk_draw_array(draft, dtype, shape);
}
