/* The kernels as a target. */
#include <rankle/kernels.h>
#include <rankle/source.h>

static const rk_schema *schemas(size_t *count) {
    static const rk_schema all[] = {
#define RK_KERNEL(name, home, since) {.op = (home)},
#include <rankle/kernel_list.def>
#undef RK_KERNEL
    };
    *count = sizeof all / sizeof *all;
    return all;
}

static const char *version(void) {
    return RANKLE_VERSION;
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    const rk_kernel *kernel = rk_kernel_find(request->op);
    if (!kernel || (request->opset && request->opset < kernel->since))
        return RK_FAIL(&reply->message, RK_UNSUPPORTED, "there is no kernel for %s at this opset",
                       request->op);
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
    rk_status status = kernel->run(&call);
    for (size_t i = 0; i < call.output_count; i++) {
        DLTensor output = rk_dlpack_from(&call.outputs[i]);
        reply->output(reply, &output);
    }
    if (status != RK_OK)
        reply->message = call.message;
    rk_call_release(&call);
    return status;
}

static rk_status reproduce(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                           rk_message *message) {
    rk_form form = {0};
    RK_TRY(rk_form_c_call(&form, files->templates, request, expectation, message));
    fputs(rk_kernel_find(request->op)->name, rk_form_field(&form, "kernel"));
    return rk_form_add_from(&form, files->templates, "kernels_repro.c", "repro.c", files, message);
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_plugin plugin = {.abi = RK_PLUGIN_ABI,
                                     .name = "kernels",
                                     .abilities = RK_TAKES_STRIDES,
                                     .alignment = 16,
                                     .version = version,
                                     .schemas = schemas,
                                     .run = run,
                                     .reproduce = reproduce};
    return &plugin;
}
