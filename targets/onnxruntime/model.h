/* A request as an ONNX model. Sessions and reproducers are both made from it. */
#ifndef RK_ONNXRUNTIME_MODEL_H
#define RK_ONNXRUNTIME_MODEL_H

#include <rankle/onnx_protos.h>
#include <rankle/plugin.h>

enum { RK_ORT_MAX_OUTPUTS = 256 };

/* It points into the request, and must not be moved. */
typedef struct rk_ort_model {
    const rk_request *request;
    rk_graph graph; /* its attributes have the types that the schemas want: none is a None or a bool */
    Onnx__ModelProto *proto;
    const uint8_t *bytes; /* serialised */
    size_t size;
    /* Of the first node, which for one call is the only one. */
    const rk_schema *schema; /* NULL where it is not known */
    int64_t opset;
    Onnx__NodeProto node; /* the default domain is NULL */
    const rk_attr *attrs;
    struct obstack memory;
} rk_ort_model;

/* "x0", "x1" and "y0", "y1": the names in the model of a call. Call rk_ort_names_prepare once, before any
 * other. */
extern const char *rk_ort_input_names[RK_MAX_INPUTS], *rk_ort_output_names[RK_ORT_MAX_OUTPUTS];
void rk_ort_names_prepare(void);

static inline const char *rk_ort_input_name(const rk_request *request, size_t index) {
    return request->graph ? request->inputs[index].name : rk_ort_input_names[index];
}

static inline bool rk_ort_omits(const rk_request *request, size_t output) {
    return request->omitted_outputs && request->omitted_outputs[output];
}

/* RK_UNSUPPORTED for a request that the library's Python users could not make. All else needs it to pass. */
rk_status rk_ort_request_check(const rk_request *request, rk_message *message);
/* RK_UNSUPPORTED for a dtype that cannot pass between NumPy and the library. */
rk_status rk_ort_dtype_check(rk_dtype dtype, rk_message *message);

/* After RK_OK, and only then, free the model. */
rk_status rk_ort_model_build(rk_ort_model *model, const rk_request *request, rk_message *message);
void rk_ort_model_free(rk_ort_model *model);

/* The dtype that an attribute of the operator names, or RK_NO_DTYPE if it is of another kind. */
rk_dtype rk_ort_attr_dtype(const rk_schema *op, const rk_attr *attr);

#endif
