/* Reproducers in the idioms of ONNX Runtime's own project. */
#ifndef RK_ONNXRUNTIME_REPRODUCE_H
#define RK_ONNXRUNTIME_REPRODUCE_H

#include "python.h"

#include <rankle/source.h>

/* Adds model.onnx, repro.py with its plainer forms, and repro_test.cc. */
rk_status rk_ort_reproduce_call(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                                rk_message *message);

/* The fields of repro.py.in that build the model: imports, arrays, feeds, nodes, inputs, outputs, constants,
 * node_names, graph_arguments, opsets and ir_version; and for a graph, shapes. */
void rk_ort_write_model(rk_form *form, const rk_ort_model *model);
/* The fields that run it: modules, helpers, and the expression `run`. Unless it `reads` them, results may
 * stay OrtValues. */
rk_status rk_ort_write_run(rk_form *form, const rk_request *request, bool reads, const rk_files *files,
                           rk_message *message);
/* Fills the template STEM.py.in into `out`, and frees the form. */
rk_status rk_ort_write_template(rk_form *form, const rk_files *files, const char *stem, FILE *out,
                                rk_message *message);

/* What a reproducer calls an input: the schema's name for it, where it has one of its own. */
const char *rk_ort_shown_name(const rk_ort_model *model, size_t index);

/* Adds repro_test.cc alone, if OpTester can say the call. `expectation` may be NULL. */
rk_status rk_ort_add_gtest(const rk_ort_model *model, const rk_expectation *expectation, rk_files *files,
                           rk_message *message);

/* graph_script.c */

/* Adds repro.py and model.onnx; for a user's own model, also its inputs. */
rk_status rk_ort_reproduce_graph(const rk_request *request, const rk_expectation *expectation,
                                 rk_files *files, rk_message *message);

/* literals.c */

/* Whether a tensor of any dtype has elements, and all are alike. */
bool rk_ort_is_fill(const rk_argument *input);
void rk_ort_write_array(FILE *out, const rk_tensor *tensor);
/* An input of any kind, as `session.run` or `numpy_helper.from_array` takes it. */
void rk_ort_write_input(FILE *out, const rk_argument *input);

/* TensorProto.FLOAT, for ONNX's number. */
void rk_ort_write_element_type(FILE *out, int32_t type);
/* [2, "n3", None], or None for NULL. */
void rk_ort_write_declared_shape(FILE *out, const Onnx__TensorShapeProto *shape);
/* A ValueInfoProto. */
void rk_ort_write_declaration(FILE *out, const char *name, const Onnx__TypeProto *type);

#endif
