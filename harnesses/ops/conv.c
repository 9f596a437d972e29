#include "harnesses/families/windows.h"

static void generate(rk_draft *draft) {
    rk_generate_convolution(draft, false);
}

const rk_operator rk_op_conv = {
    .name = "conv",
    .op = "onnx::Conv",
    .opsets = {11, 22},
    .traits = RK_BATCHED | RK_WIDENS,
    .generate = generate,
    .undefined = rk_undefined_convolution,
    .tolerance = rk_tolerate_convolution,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Conv2D", .rewrite = rk_convolution_to_tf, .arrange = rk_arrange_channels_last},
            {.op = "tf::Conv3D", .rewrite = rk_convolution_to_tf, .arrange = rk_arrange_channels_last},
            {.op = "aten::convolution", .rewrite = rk_convolution_to_aten},
            {0},
        },
};
