/* What the installation's Python can pass to the library and read back. A call that no reproducer could make
 * is unsupported, even if the C API could make it. */
#ifndef RK_ONNXRUNTIME_PYTHON_H
#define RK_ONNXRUNTIME_PYTHON_H

#include "model.h"

typedef enum rk_ort_ability {
    RK_ORT_ONNX,               /* without that package, scripts hold their models as bytes */
    RK_ORT_ML_DTYPES,          /* arrays of the dtypes that NumPy lacks */
    RK_ORT_TYPED_FEEDS,        /* and feeding them */
    RK_ORT_OPTIONAL_SEQUENCES, /* feeding those */
    RK_ORT_ABILITY_END
} rk_ort_ability;

/* Reads what export_schemas.py found. `folder` is the plug-in's. */
void rk_ort_python_prepare(const char *folder);
bool rk_ort_python_has(rk_ort_ability ability);

/* For bfloat16 and the coded dtypes, by ONNX's number. */
static inline bool rk_ort_numpy_lacks(int32_t type) {
    return type >= RK_BFLOAT16;
}

/* The dtypes of the request's inputs, and those that its attributes name or hold: a mask of ONNX's numbers.
 */
uint32_t rk_ort_types_in(const rk_request *request);
/* Whether the script passes OrtValues and not arrays. It can then read tensors of any dtype, but no sequence.
 */
bool rk_ort_passes_values(const rk_request *request);

/* Whether each string of a tensor is UTF-8, so that Python has it as a str. */
bool rk_ort_is_text(const rk_operand *strings);

/* RK_UNSUPPORTED for a request that the library's Python users could not make. All else needs it to pass. */
rk_status rk_ort_request_check(const rk_request *request, rk_message *message);
/* RK_UNSUPPORTED if they could not read a dense result of that dtype. */
rk_status rk_ort_result_check(const rk_request *request, rk_dtype dtype, rk_message *message);

#endif
