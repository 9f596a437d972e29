/* The reproducer of a graph, which shows its results with and without optimisation. */
#ifndef RK_ONNXRUNTIME_GRAPH_SCRIPT_H
#define RK_ONNXRUNTIME_GRAPH_SCRIPT_H

#include "model.h"

/* Adds repro.py and model.onnx; for a user's own model, also its inputs. */
rk_status rk_ort_reproduce_graph(const rk_request *request, const rk_expectation *expectation,
                                 rk_files *files, rk_message *message);

#endif
