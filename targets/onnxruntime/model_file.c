/* A user's model, as it was saved: see rankle/model_file.h. */
#include "model.h"

#include <stdlib.h>

static const rk_tensor *stored_bytes(const rk_node *node) {
    for (const rk_attr *attr = node->attrs; attr < node->attrs + node->attr_count; attr++)
        if (strcmp(attr->name, RK_MODEL_BYTES) == 0 && attr->kind == RK_ATTR_TENSOR)
            return attr->tensor;
    return NULL;
}

rk_status rk_ort_model_of_file(rk_ort_model *model, const rk_request *request, rk_message *message) {
    const rk_tensor *bytes = stored_bytes(request->graph->nodes);
    for (size_t i = 0; i < request->input_count; i++)
        if (!rk_ort_is_fed(&request->inputs[i]))
            return RK_FAIL(message, RK_UNSUPPORTED,
                           "the tensors of a whole model are its inputs, and not constant");
    if (!bytes && !getenv(RK_MODEL_VARIABLE))
        return RK_FAIL(
            message, RK_UNSUPPORTED,
            "the model was too large to store in its Case; give the model itself to rankle triage");
    *model = (rk_ort_model){.request = request, .size = rk_model_size(request->graph)};
    if (bytes) {
        if (bytes->dtype != RK_UINT8 || bytes->shape.rank != 1 || bytes->strides[0] != 1 ||
            !bytes->shape.dims[0])
            return RK_FAIL(message, RK_UNSUPPORTED, "\"" RK_MODEL_BYTES "\" does not hold a model");
        model->bytes = bytes->data;
        model->size = (size_t)bytes->shape.dims[0];
        if (rk_may_name_files(model->bytes, model->size))
            return RK_FAIL(message, RK_UNSUPPORTED,
                           "a model that is stored in a Case may have no external data");
    }
    obstack_init(&model->memory);
    return RK_OK;
}
