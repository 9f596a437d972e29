/* Graphs that may show what a model does, and that can be reduced as a model cannot. */
#ifndef RK_TRIAGE_MODELS_STAND_INS_H
#define RK_TRIAGE_MODELS_STAND_INS_H

#include "triage/models/trace.h"

/* `is_whole` unless it is a stretch of the flat graph. False ends the series. */
typedef bool rk_stand_in_visitor(void *context, const rk_case *item, bool is_whole);

/* Overlapping stretches of a large flat graph, which are quick to judge; and then all of it, with its shapes
 * declared in each way that the model's might act. Each has passed the gate, and has no `expected`. */
void rk_each_stand_in(rk_model_trace *trace, rk_onnx_model *model, rk_stand_in_visitor *visit, void *context);

#endif
