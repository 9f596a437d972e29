/* Triage of an ONNX model: its nodes one by one, and then the whole. */
#ifndef RK_TRIAGE_GIVEN_MODEL_H
#define RK_TRIAGE_GIVEN_MODEL_H

#include "triage/given.h"
#include "triage/models/trace.h"
#include "triage/models/whole.h"

/* The file in hand, once for each set of its test data. */
bool rk_given_model(rk_given *given, GError **error);

/* Opens the file in hand on the given's target. */
bool rk_given_open_model(rk_given *given, rk_onnx_model *model, rk_whole_model *whole, GError **error);
/* One run of it, which fills the trace. `sizes` says what its open dimensions became, or is "". */
bool rk_given_run_model(rk_given *given, const rk_whole_model *whole, rk_onnx_model *model, const char *sizes,
                        rk_model_trace *trace, GError **error);

#endif
