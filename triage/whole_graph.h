/* Running a whole model, for a fault that none of its nodes shows alone. */
#ifndef RK_TRIAGE_WHOLE_GRAPH_H
#define RK_TRIAGE_WHOLE_GRAPH_H

#include "case/onnx/model.h"
#include "triage/reproduce/runner.h"

/* Whether its plug-in has a graph.py.in. */
bool rk_runs_whole_graphs(const rk_target *target);

/* Runs that script with the inputs that the nodes were given, and compares the results with the test data.
 * `failure` becomes a new sentence if the model fails. An error means that it could not be run or compared.
 * Running out of time is a failure only with `may_hang`, where the nodes have shown how much work there is.
 */
bool rk_run_whole_graph(rk_runner *runner, const char *path, rk_onnx_model *model,
                        const rk_run_options *options, bool may_hang, char **failure, GError **error);

#endif
