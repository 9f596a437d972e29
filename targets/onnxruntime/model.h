/* A request as an ONNX model. Sessions and reproducers are both made from it. */
#ifndef RK_ONNXRUNTIME_MODEL_H
#define RK_ONNXRUNTIME_MODEL_H

#include <rankle/model_file.h>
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

static inline bool rk_ort_is_container(const rk_argument *input) {
    return rk_value_kind_in(input->kind, RK_CONTAINER_VALUES);
}

static inline bool rk_ort_is_given(const rk_argument *input) {
    return input->count || input->kind;
}

/* ONNX has no initializer for a container. */
static inline bool rk_ort_is_constant(const rk_argument *input) {
    return input->count && input->items->constant && !rk_ort_is_container(input);
}

static inline bool rk_ort_is_fed(const rk_argument *input) {
    return rk_ort_is_given(input) && !rk_ort_is_constant(input);
}

/* ONNX's number for the elements of an input. An empty container has that of another input of its type group,
 * or else float32. */
int32_t rk_ort_input_type(const rk_request *request, size_t index);

/* The request has passed rk_ort_request_check. After RK_OK, and only then, free the model. */
rk_status rk_ort_model_build(rk_ort_model *model, const rk_request *request, rk_message *message);
void rk_ort_model_free(rk_ort_model *model);

/* ONNX's number for the dtype that an attribute of the operator names, or 0 if it names none. */
int32_t rk_ort_attr_type(const rk_schema *op, const rk_attr *attr);

/* model_file.c */

/* Sets only `request`, `size` and `bytes`, which is NULL for the file that RK_MODEL_VARIABLE names. After
 * RK_OK, and only then, free the model. */
rk_status rk_ort_model_of_file(rk_ort_model *model, const rk_request *request, rk_message *message);

#endif
