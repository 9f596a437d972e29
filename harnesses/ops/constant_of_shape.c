#include "harnesses/families/shape.h"

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 0, 6);
    rk_add_ints(draft, RK_INT64, RK_SHAPE(shape.rank), shape.dims);
    if (rk_one_in(draft, 4))
        return;
    rk_array value = rk_draw_array(draft, rk_pick_dtype(draft, RK_REALS), RK_SHAPE(1));
    rk_case_set_tensor(draft->arena, draft->item, "value", &value);
    if (value.dtype == RK_BFLOAT16)
        rk_need_opset(draft, 20);
}

static rk_array value_of(rk_arena *arena, const rk_case *home) {
    const rk_attr *attr = rk_case_attr(home, "value");
    return attr && attr->kind == RK_ATTR_TENSOR ? rk_array_of_tensor(arena, attr->tensor)
                                                : rk_array_new(arena, RK_FLOAT32, RK_SCALAR_SHAPE);
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_array value = value_of(arena, home);
    if (rk_array_count(&value) == 1)
        value.shape = RK_SCALAR_SHAPE;
    rk_case_add_input(arena, native, &value);
    return home->input_count == 1;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_array value = value_of(arena, home);
    rk_ints size;
    if (!rk_input_ints(home, 0, &size))
        return false;
    rk_case_set_ints(arena, native, "size", size.items, (size_t)size.count);
    rk_case_set_string(arena, native, "dtype", rk_dtype_name(value.dtype));
    return rk_pass_scalar_as_attr(arena, native, "fill_value", &value) && rk_keep_inputs(native, 0);
}

const rk_operator rk_op_constant_of_shape = {
    .name = "constant_of_shape",
    .op = "onnx::ConstantOfShape",
    .opsets = {9, 20, 21},
    .generate = generate,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Fill", .rewrite = to_tf},
            {.op = "aten::full", .rewrite = to_aten},
            {0},
        },
};
