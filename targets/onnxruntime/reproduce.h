/* Reproducers in the idioms of ONNX Runtime's own project. */
#ifndef RK_ONNXRUNTIME_REPRODUCE_H
#define RK_ONNXRUNTIME_REPRODUCE_H

#include "model.h"

/* Adds model.onnx, repro.py and repro_test.cc. */
rk_status rk_ort_reproduce(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                           rk_message *message);

/* Adds repro_test.cc alone. `expectation` may be NULL. */
rk_status rk_ort_add_gtest(const rk_ort_model *model, const rk_expectation *expectation, rk_files *files,
                           rk_message *message);

#endif
