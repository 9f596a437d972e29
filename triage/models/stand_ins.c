#include "triage/models/stand_ins.h"

#include "case/onnx/draw.h"
#include "case/onnx/whole.h"

enum { STRETCH = 32 };

static bool visit_forms(rk_case item, uint32_t open_axes, rk_stand_in_visitor *visit, void *context) {
    item.expected = (rk_arrays){0};
    item.tolerance = (rk_closeness){0};
    const rk_call_options forms[] = {
        {.static_shapes = true, .open_axes.symbolic = open_axes}, {.static_shapes = true}, {0}};
    for (size_t i = !open_axes; i < G_N_ELEMENTS(forms); i++) {
        item.options = forms[i];
        if (!visit(context, &item, true))
            return false;
    }
    return true;
}

void rk_each_stand_in(rk_model_trace *trace, rk_onnx_model *model, rk_stand_in_visitor *visit,
                      void *context) {
    uint32_t open_axes = rk_onnx_open_axes(model);
    rk_case item;
    /* The trace lacks the nodes that come after one that is refused alone. */
    if (trace->left_out && rk_onnx_to_case(model, &item, NULL) == RK_OK && item.graph) {
        visit_forms(item, open_axes, visit, context);
        return;
    }
    if (!rk_trace_flatten(trace, model))
        return;
    bool fits = rk_case_check(&trace->flat, NULL) == RK_OK;
    size_t count = trace->flat.graph->node_count;
    for (size_t first = 0; (!fits || count > (size_t)2 * STRETCH) && first < count; first += STRETCH / 2) {
        RK_SCOPED_ARENA(arena);
        if (rk_trace_part(&arena, trace, first, STRETCH, &item) && rk_case_check(&item, NULL) == RK_OK &&
            !visit(context, &item, false))
            return;
    }
    if (fits)
        visit_forms(trace->flat, open_axes, visit, context);
}
