/* Triage of an ONNX model: node by node, and then whole. */
#ifndef RK_TRIAGE_GIVEN_MODEL_H
#define RK_TRIAGE_GIVEN_MODEL_H

#include "triage/given.h"

/* The file in hand, once for each set of its test data. */
bool rk_given_model(rk_given *given, GError **error);

#endif
