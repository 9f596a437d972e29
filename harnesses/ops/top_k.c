#include "harnesses/families/reductions.h"

static void generate(rk_draft *draft) {
    const rk_array *x = rk_add_lanes(draft, RK_NUMBERS, 1, 24);
    int64_t extent = x->shape.dims[rk_draw_axis_attr(draft, x->shape.rank, -1)];
    int64_t k = rk_one_in(draft, 2) ? extent - rk_pick(draft, 0, extent) : rk_pick_extent(draft, extent);
    rk_add_ints(draft, RK_INT64, RK_SHAPE(1), &k);
    rk_maybe_set_flag(draft, "largest");
    rk_maybe_set_flag(draft, "sorted");
    draft->item->outputs = 2;
}

static int64_t k_of(const rk_case *item) {
    return rk_array_int(rk_case_input(item, 1), 0);
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    if (!rk_case_int(item, "sorted", 1) && k_of(item) > 1)
        return "the results may come in any order";
    return rk_undefined_if_nan(item, reference);
}

/* Leaves `native` with the data alone. */
static bool start_rewrite(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *k = rk_case_input(home, 1);
    if (!k || rk_array_count(k) != 1)
        return false;
    native->input_count = 1;
    native->outputs = 0;
    rk_case_set_bool(arena, native, "sorted", rk_case_int(home, "sorted", 1));
    return true;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (!start_rewrite(arena, home, native) || k_of(home) != (int32_t)k_of(home))
        return false;
    rk_array k = rk_array_of_ints(arena, RK_INT32, RK_SCALAR_SHAPE, &(int64_t){k_of(home)});
    rk_case_add_input(arena, native, &k);
    return rk_case_int(home, "largest", 1) && rk_works_on_last_axis(arena, home, native);
}

static void narrow_indices(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    (void)home;
    if (!bounds)
        outputs->items[1] = rk_array_cast(arena, &outputs->items[1], RK_INT32);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (!start_rewrite(arena, home, native))
        return false;
    rk_case_set_int(arena, native, "k", k_of(home));
    rk_case_set_int(arena, native, "dim", rk_case_int(home, "axis", -1));
    rk_case_set_bool(arena, native, "largest", rk_case_int(home, "largest", 1));
    return true;
}

/* ONNX and tf::TopKV2 put the lower index of equal elements first; aten::topk promises no order. */
static void skip_ties(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds) {
    if (bounds)
        rk_skip_ties(arena, rk_case_input(home, 0), rk_axis_of(home, -1), k_of(home),
                     rk_case_int(home, "largest", 1), &outputs->items[1]);
}

const rk_operator rk_op_top_k = {
    .name = "top_k",
    .op = "onnx::TopK",
    .opsets = {11, 24},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = undefined,
    .translations =
        (const rk_translation[]){
            {.op = "tf::TopKV2", .rewrite = to_tf, .arrange = narrow_indices},
            {.op = "aten::topk", .rewrite = to_aten, .arrange = skip_ties},
            {0},
        },
};
