#include "harnesses/families/windows.h"

static void generate(rk_draft *draft) {
    rk_generate_convolution(draft, true);
}

/* The dialect tf:: has it as the gradient of the convolution that leads from the output's shape to the
 * input's. */
static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_window window;
    if (!rk_window_of(arena, home, &window) || rk_case_int(home, "group", 1) != 1 ||
        !rk_convolution_to_tf(arena, home, native))
        return false;
    rk_array x = *rk_case_input(native, 0), *weights = rk_case_input(native, 1);
    int64_t sizes[] = {x.shape.dims[0], window.output[0], window.output[1], weights->shape.dims[2]};
    *rk_case_input(native, 0) = rk_array_of_ints(arena, RK_INT32, RK_SHAPE(4), sizes);
    rk_case_add_input(arena, native, &x);
    return rk_shape_count(&RK_SHAPE(sizes[0], sizes[1], sizes[2], sizes[3])) > 0 && sizes[1] <= INT32_MAX &&
           sizes[2] <= INT32_MAX;
}

const rk_operator rk_op_conv_transpose = {
    .name = "conv_transpose",
    .op = "onnx::ConvTranspose",
    .opsets = {11, 22},
    .traits = RK_BATCHED | RK_WIDENS,
    .generate = generate,
    .undefined = rk_undefined_convolution,
    .tolerance = rk_tolerate_convolution,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Conv2DBackpropInput", .rewrite = to_tf, .arrange = rk_arrange_channels_last},
            {.op = "aten::convolution", .rewrite = rk_convolution_to_aten},
            {0},
        },
};
