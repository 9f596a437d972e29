#include "harnesses/families/networks.h"

#include <math.h>

static const char *const transposes[] = {"transA", "transB"};

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype_since(draft, RK_ARITHMETIC, RK_BFLOAT, 13);
    int64_t rows = rk_pick_extent(draft, 33), depth = rk_pick_extent(draft, 130),
            columns = rk_pick_extent(draft, 33);
    const int64_t extents[] = {rows, depth, columns};
    for (int i = 0; i < 2; i++) {
        rk_maybe_set_flag(draft, transposes[i]);
        int64_t flip = rk_case_int(draft->item, transposes[i], 0);
        rk_add_array(draft, dtype, RK_SHAPE(extents[i + flip], extents[i + 1 - flip]));
    }
    if (!rk_one_in(draft, 3))
        rk_add_array(draft, dtype, rk_pick_broadcast(draft, &RK_SHAPE(rows, columns)));
    rk_maybe_set_real(draft, "alpha");
    rk_maybe_set_real(draft, "beta");
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    double alpha = rk_case_real(item, "alpha", 1), beta = rk_case_real(item, "beta", 1);
    rk_dtype dtype = reference->items[0].dtype;
    if (rk_dtype_in(dtype, RK_INTEGERS) && (alpha != trunc(alpha) || beta != trunc(beta)))
        return "the spec does not say how scaled integers round";
    if (rk_dtype_in(dtype, RK_UNSIGNED) && (alpha < 0 || beta < 0))
        return "a negative factor does not fit the dtype";
    return rk_undefined_unless_finite(item, reference);
}

static void tolerance(rk_tolerance *query) {
    const rk_case *item = query->item;
    int64_t depth = rk_case_input(item, 0)->shape.dims[!rk_case_int(item, "transA", 0)];
    rk_tolerate_products(query, (double)depth + 2,
                         fmax(fabs(rk_case_real(item, "alpha", 1)), fabs(rk_case_real(item, "beta", 1))));
}

static bool is_plain_product(const rk_case *home, rk_case *native) {
    if (home->input_count < 2 || rk_case_input(home, 2) || rk_case_real(home, "alpha", 1) != 1)
        return false;
    native->input_count = 2;
    return true;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_bool(arena, native, "transpose_a", rk_case_int(home, "transA", 0));
    rk_case_set_bool(arena, native, "transpose_b", rk_case_int(home, "transB", 0));
    return is_plain_product(home, native);
}

/* aten::addmm takes a transposed operand as a view, which is what lets it pass the flag on to BLAS. */
static void transpose_operands(rk_arena *arena, const rk_case *home, rk_case *native) {
    for (size_t i = 0; i < 2; i++) {
        rk_array *matrix = rk_case_input(native, i);
        if (!matrix || matrix->shape.rank != 2 || !rk_case_int(home, transposes[i], 0))
            continue;
        *matrix = rk_array_transposed(arena, matrix, (const int[]){1, 0});
        matrix->has_strides = rk_array_count(matrix) > 0;
        matrix->strides[0] = 1;
        matrix->strides[1] = matrix->shape.dims[0];
    }
}

static bool to_mm(rk_arena *arena, const rk_case *home, rk_case *native) {
    transpose_operands(arena, home, native);
    return is_plain_product(home, native);
}

static bool to_addmm(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (!rk_case_input(home, 2))
        return false;
    transpose_operands(arena, home, native);
    rk_input addend = native->inputs[2];
    memmove(&native->inputs[1], &native->inputs[0], 2 * sizeof addend);
    native->inputs[0] = addend;
    rk_case_set_real(arena, native, "alpha", rk_case_real(home, "alpha", 1));
    rk_case_set_real(arena, native, "beta", rk_case_real(home, "beta", 1));
    return true;
}

const rk_operator rk_op_gemm = {
    .name = "gemm",
    .op = "onnx::Gemm",
    .opsets = {11, 13},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = undefined,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::MatMul", .rewrite = to_tf},
            {.op = "aten::addmm", .rewrite = to_addmm},
            {.op = "aten::mm", .rewrite = to_mm},
            {0},
        },
};
