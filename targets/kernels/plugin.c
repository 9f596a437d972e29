/* The kernels as a target. */
#include <rankle/adapter.h>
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
    return rk_answer(request, reply, kernel->run);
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
