#include "harnesses/families/shape.h"

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 2, 6);
    rk_add_movable(draft, shape);
    if (!rk_one_in(draft, 4)) {
        int64_t k = rk_one_in(draft, 8)
                        ? rk_pick_edge(draft)
                        : rk_pick(draft, -shape.dims[shape.rank - 2], shape.dims[shape.rank - 1]);
        rk_add_ints(draft, RK_INT64, RK_SCALAR_SHAPE, &k);
    }
    if (!rk_one_in(draft, 3))
        rk_case_set_int(draft->arena, draft->item, "upper", rk_one_in(draft, 4));
}

static bool is_upper(const rk_case *home) {
    return rk_case_int(home, "upper", 1) != 0;
}

static int64_t diagonal_of(const rk_case *home) {
    const rk_array *k = rk_case_input(home, 1);
    return k && rk_array_count(k) > 0 ? rk_array_int(k, 0) : 0;
}

/* A band always holds the main diagonal; -1 leaves one side of it whole. */
static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    int64_t k = diagonal_of(home);
    if (k == INT64_MIN || (is_upper(home) ? k > 0 : k < 0) || !rk_keep_inputs(native, 1))
        return false;
    rk_append_int(arena, native, is_upper(home) ? -k : -1);
    rk_append_int(arena, native, is_upper(home) ? -1 : k);
    return true;
}

static bool pass_diagonal(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_int(arena, native, "diagonal", diagonal_of(home));
    return rk_keep_inputs(native, 1);
}

static bool to_aten_upper(rk_arena *arena, const rk_case *home, rk_case *native) {
    return is_upper(home) && pass_diagonal(arena, home, native);
}

static bool to_aten_lower(rk_arena *arena, const rk_case *home, rk_case *native) {
    return !is_upper(home) && pass_diagonal(arena, home, native);
}

const rk_operator rk_op_trilu = {
    .name = "trilu",
    .op = "onnx::Trilu",
    .opsets = {14},
    .traits = RK_WIDENS,
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::MatrixBandPart", .rewrite = to_tf},
            {.op = "aten::triu", .rewrite = to_aten_upper},
            {.op = "aten::tril", .rewrite = to_aten_lower},
            {0},
        },
};
