#include <rankle/adapter.h>

static const rk_request *current;

const rk_request *rk_current_request(void) {
    return current;
}

rk_status rk_answer(const rk_request *request, rk_reply *reply, rk_status (*kernel)(rk_call *call)) {
    rk_tensor inputs[request->input_count + 1];
    for (size_t i = 0; i < request->input_count; i++) {
        if (request->inputs[i].is_list)
            return RK_FAIL(&reply->message, RK_INVALID, "input %zu is a list; it must be a tensor", i);
        inputs[i] =
            request->inputs[i].count ? rk_dlpack_to(&request->inputs[i].items->tensor) : (rk_tensor){0};
    }
    rk_call call = {.inputs = inputs,
                    .input_count = request->input_count,
                    .attrs = request->attrs,
                    .attr_count = request->attr_count,
                    .wanted_outputs = request->outputs,
                    .budget = request->budget};
    current = request;
    rk_status status = kernel(&call);
    current = NULL;
    for (size_t i = 0; i < call.output_count; i++) {
        DLTensor output = rk_dlpack_from(&call.outputs[i]);
        reply->output(reply, &output);
    }
    if (status != RK_OK)
        reply->message = call.message;
    rk_call_release(&call);
    return status;
}
