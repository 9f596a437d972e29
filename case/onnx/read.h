/* Reading a model and its test data. A failure's message leaves the model's path for the caller to add. */
#ifndef RK_CASE_ONNX_READ_H
#define RK_CASE_ONNX_READ_H

#include "case/onnx/graph.h"

/* The names of the test_data_set_* folders beside a model, in the order of their numbers, and then NULL. */
rk_status rk_onnx_test_sets(rk_arena *arena, const char *model_path, const char ***names,
                            rk_message *message);

/* Reads the model with one of those sets, or with NULL none. Each input_N.pb and output_N.pb belongs to the
 * value that it names; one with no name goes by N. No link to test data is followed. The model and all its
 * Cases live in `arena`. */
rk_status rk_onnx_read_with(rk_arena *arena, const char *model_path, const char *set, rk_onnx_model *model,
                            rk_message *message);
/* The same model for another run, without reading its files again. `first` must outlive `arena`. */
rk_status rk_onnx_read_again(rk_arena *arena, const rk_onnx_model *first, const char *set,
                             rk_onnx_model *model, rk_message *message);
/* With the first set, if there is one. */
rk_status rk_onnx_read(rk_arena *arena, const char *model_path, rk_onnx_model *model, rk_message *message);

#endif
