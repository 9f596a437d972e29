/* Running a whole model, for a fault that none of its nodes shows alone. */
#ifndef RK_TRIAGE_WHOLE_GRAPH_H
#define RK_TRIAGE_WHOLE_GRAPH_H

#include "case/onnx/model.h"
#include "triage/reproduce/runner.h"

/* Runs the graph.py.in of the runner's plug-in, with the inputs that the nodes were given. `failure` becomes
 * a new sentence, or NULL if the model did not fail. An error means that it could not be run. */
bool rk_run_whole_graph(rk_runner *runner, const char *path, rk_onnx_model *model,
                        const rk_run_options *options, char **failure, GError **error);

#endif
