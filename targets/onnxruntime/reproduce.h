/* Reproducers in the idioms of ONNX Runtime's own project. */
#ifndef RK_ONNXRUNTIME_REPRODUCE_H
#define RK_ONNXRUNTIME_REPRODUCE_H

#include "model.h"

#include <rankle/source.h>

/* Adds model.onnx, repro.py with its plainer forms, and repro_test.cc. */
rk_status rk_ort_reproduce_call(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                                rk_message *message);

/* The fields of repro.py.in that build the model: imports, arrays, feeds, nodes, shape, outputs, constants,
 * node_names, graph_arguments, opsets and ir_version. */
void rk_ort_write_model(rk_form *form, const rk_ort_model *model);

/* What a reproducer calls an input: the schema's name for it, where it has one of its own. */
const char *rk_ort_shown_name(const rk_ort_model *model, size_t index);

/* Adds repro_test.cc alone. `expectation` may be NULL. */
rk_status rk_ort_add_gtest(const rk_ort_model *model, const rk_expectation *expectation, rk_files *files,
                           rk_message *message);
/* Where the library's Python lacks the package onnx, scripts hold their models as bytes. `folder` is the
 * plug-in's. */
void rk_ort_scripts_prepare(const char *folder);
bool rk_ort_scripts_build_models(void);

#endif
