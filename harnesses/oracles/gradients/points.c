#include "harnesses/oracles/gradients/points.h"

#include "harnesses/derivative.h"
#include "harnesses/oracles/comparison/operands.h"
#include "harnesses/oracles/gradients/vectors.h"
#include "harnesses/oracles/hazards.h"

enum { MOST_ELEMENTS = 1024 };

void rk_separate_elements(rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = 0, count = rk_case_arrays(item, arrays); k < count; k++)
        if (rk_dtype_in(arrays[k]->dtype, RK_INEXACT) && rk_has_zero_stride(arrays[k]))
            arrays[k]->has_strides = false;
}

bool rk_widen_tensors(rk_arena *arena, rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    bool changed = false;
    for (size_t k = 0, count = rk_case_arrays(item, arrays); k < count; k++) {
        rk_dtype wide = rk_dtype_in(arrays[k]->dtype, RK_COMPLEX) ? RK_COMPLEX128 : RK_FLOAT64;
        if (!rk_dtype_in(arrays[k]->dtype, RK_INEXACT) || arrays[k]->dtype == wide)
            continue;
        *arrays[k] = rk_array_cast(arena, arrays[k], wide);
        changed = true;
    }
    return changed;
}

bool rk_fill_empty_tensors(rk_arena *arena, rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    bool changed = false;
    for (size_t k = 0, count = rk_case_arrays(item, arrays); k < count; k++) {
        if (rk_array_count(arrays[k]))
            continue;
        rk_dtype dtype = arrays[k]->dtype;
        rk_shape shape = arrays[k]->shape;
        for (int axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] += !shape.dims[axis];
        *arrays[k] =
            rk_array_filled(arena, dtype, shape, rk_scalar_from_int(dtype, rk_dtype_in(dtype, RK_INEXACT)));
        changed = true;
    }
    return changed;
}

typedef struct tensor {
    double *values;
    size_t count, row; /* in real numbers: of all, and along the last axis */
    rk_choices *choices;
} tensor;

static double between(const tensor *at, double least, double most) {
    enum { PLACES = 1024 };
    return least + (most - least) * (double)(1 + rk_choose(at->choices, PLACES - 1)) / PLACES;
}

/* What is tiny becomes zero, and what is vast stays far from the rest. */
static void tame(const tensor *at) {
    for (double *value = at->values; value < at->values + at->count; value++)
        if (!(fabs(*value) <= 0x1p16))
            *value = copysign(exp2((double)(4 + rk_choose(at->choices, 8))), *value);
        else if (fabs(*value) < 0x1p-10)
            *value = 0;
}

static void part_ties(const tensor *at) {
    for (size_t i = 0; i < at->count; i++)
        at->values[i] += between(at, -0.25, 0.25);
}

static void enter_unit_interval(const tensor *at) {
    for (size_t i = 0; i < at->count; i++)
        at->values[i] = between(at, 0, 1);
}

static void go_above_one(const tensor *at) {
    for (size_t i = 0; i < at->count; i++)
        at->values[i] = between(at, 1, 5);
}

static void zero_some(const tensor *at) {
    for (uint64_t left = 1 + rk_choose(at->choices, 3); left > 0; left--)
        at->values[rk_choose(at->choices, at->count)] = 0;
}

static void zero_a_column(const tensor *at) {
    for (size_t i = rk_choose(at->choices, at->row); i < at->count; i += at->row)
        at->values[i] = 0;
}

static void repeat_a_row(const tensor *at) {
    size_t rows = at->count / at->row, from = rk_choose(at->choices, rows), to = (from + 1) % rows;
    for (size_t i = 0; i < at->row; i++)
        at->values[to * at->row + i] = at->values[from * at->row + i];
}

static void move_one_far(const tensor *at) {
    double size = exp2((double)(4 + rk_choose(at->choices, 8)));
    at->values[rk_choose(at->choices, at->count)] = rk_choose(at->choices, 2) ? size : -size;
}

typedef void (*move)(const tensor *at);

static void move_tensor(rk_arena *arena, rk_array *array, move first, move second, rk_choices *choices) {
    rk_arrays form = {array, 1};
    tensor at = {rk_vector_of(arena, &form), rk_vector_length(&form), 1, choices};
    if (!at.count)
        return;
    if (array->shape.rank)
        at.row = at.count / (size_t)rk_shape_product(&array->shape, 0, array->shape.rank - 1);
    tame(&at);
    if (first)
        first(&at);
    if (second)
        second(&at);
    *array = *rk_vector_to_arrays(arena, &form, at.values).items;
}

bool rk_move_to_differentiate(const rk_executor *executor, rk_arena *arena, rk_case *item,
                              rk_choices *choices) {
    static const move firsts[] = {
        NULL, NULL, NULL, part_ties, part_ties, part_ties, enter_unit_interval, go_above_one};
    static const move seconds[] = {NULL,      NULL,          NULL,         NULL,
                                   zero_some, zero_a_column, repeat_a_row, move_one_far};
    (void)executor;
    rk_array *arrays[RK_MAX_INPUTS];
    size_t count = rk_case_arrays(item, arrays);
    if (!count || rk_case_elements(item) > MOST_ELEMENTS)
        return false;
    rk_dtype data = rk_inexact_tensors(item) ? RK_NO_DTYPE : arrays[0]->dtype;
    for (size_t k = 0; k < count; k++)
        if (arrays[k]->dtype == data)
            *arrays[k] = rk_array_cast(arena, arrays[k], RK_FLOAT64);
    rk_separate_elements(item);
    item->expected = (rk_arrays){0};
    move first = firsts[rk_choose(choices, RK_COUNT(firsts))],
         second = seconds[rk_choose(choices, RK_COUNT(seconds))];
    for (uint32_t left = rk_inexact_tensors(item); left; left &= left - 1)
        move_tensor(arena, arrays[__builtin_ctz(left)], first,
                    count == 1 || rk_choose(choices, 2) ? second : NULL, choices);
    return rk_inexact_tensors(item) && rk_case_check(item, NULL) == RK_OK;
}
