/* Whether a whole model fails, where none of its nodes does. */
#ifndef RK_TRIAGE_MODELS_VERDICT_H
#define RK_TRIAGE_MODELS_VERDICT_H

#include "triage/given.h"
#include "triage/models/trace.h"
#include "triage/models/whole.h"

typedef struct rk_model_verdict {
    rk_triaged triaged; /* its `result` says whether there is a finding */
    rk_message doubt;   /* or else why the model cannot be said to pass; "" if it can */
} rk_model_verdict;

/* After a walk. It runs the model, compares it with its nodes and its test data, and triages what fails. */
bool rk_judge_model(rk_given *given, const rk_whole_model *whole, rk_onnx_model *model, rk_model_trace *trace,
                    rk_model_verdict *verdict, GError **error);

#endif
