/* A request as an ONNX model of one node. Sessions and reproducers are both made from it. */
#ifndef RK_ONNXRUNTIME_MODEL_H
#define RK_ONNXRUNTIME_MODEL_H

#include <rankle/onnx.pb-c.h>
#include <rankle/plugin.h>

#include <obstack.h>

enum { RK_ORT_MAX_OUTPUTS = 256, RK_ORT_IR_VERSION = 7 };

/* It points into the request, and must not be moved. */
typedef struct rk_ort_model {
    const rk_request *request;
    const rk_schema *schema; /* NULL where it is not known */
    int64_t opset;
    Onnx__NodeProto node; /* the default domain is NULL */
    rk_attr *attrs;       /* the node's, in the types that the schema wants: none is a None or a bool */
    const uint8_t *bytes; /* the whole model, serialised */
    size_t size;
    struct obstack memory;
} rk_ort_model;

/* "x0", "x1" and "y0", "y1": the names in every model. Call rk_ort_names_prepare once, before any other. */
extern const char *rk_ort_input_names[RK_MAX_INPUTS], *rk_ort_output_names[RK_ORT_MAX_OUTPUTS];
void rk_ort_names_prepare(void);

/* RK_UNSUPPORTED for a request that the library's Python users could not make. All else needs it to pass. */
rk_status rk_ort_request_check(const rk_request *request, rk_message *message);
/* RK_UNSUPPORTED for a dtype that cannot pass between NumPy and the library. */
rk_status rk_ort_dtype_check(rk_dtype dtype, rk_message *message);

/* After RK_OK, and only then, free the model. */
rk_status rk_ort_model_build(rk_ort_model *model, const rk_request *request, rk_message *message);
void rk_ort_model_free(rk_ort_model *model);

/* The dtype that one of the model's attributes names, or RK_NO_DTYPE if it is of another kind. */
rk_dtype rk_ort_attr_dtype(const rk_ort_model *model, const rk_attr *attr);

#endif
