#include "harnesses/families/indexing.h"

static void generate(rk_draft *draft) {
    rk_draw_element_indexing(draft, rk_draw_scatter_reduction(draft));
    rk_add_array(draft, rk_case_input(draft->item, 0)->dtype, rk_case_input(draft->item, 1)->shape);
}

static bool to_aten_replace(rk_arena *arena, const rk_case *home, rk_case *native) {
    return rk_scatter_reduces_by(home, "none") && rk_indexing_to_aten(arena, home, native);
}

static bool to_aten_reduce(rk_arena *arena, const rk_case *home, rk_case *native) {
    static const char *const names[][2] = {{"add", "sum"}, {"mul", "prod"}, {"max", "amax"}, {"min", "amin"}};
    for (size_t i = 0; i < RK_COUNT(names); i++)
        if (rk_scatter_reduces_by(home, names[i][0])) {
            rk_case_set_string(arena, native, "reduce", names[i][1]);
            return rk_indexing_to_aten(arena, home, native);
        }
    return false;
}

const rk_operator rk_op_scatter_elements = {
    .name = "scatter_elements",
    .op = "onnx::ScatterElements",
    .opsets = {11, 13, 16, 18},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = rk_scatter_undefined,
    .tolerance = rk_scatter_tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "aten::scatter.src", .rewrite = to_aten_replace},
            {.op = "aten::scatter_reduce.two", .rewrite = to_aten_reduce},
            {0},
        },
};
