/* The PyTorch plug-in. */
#include "call.h"
#include "conventions.h"
#include "derivatives.h"
#include "schemas.h"

#include <rankle/loaded.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static rk_torch_operator *operators;
static rk_schema *schemas; /* one for each operator */
static bool *draws;        /* for each, whether it draws random numbers */
static size_t operator_count;

static int compare_name(const void *name, const void *op) {
    return strcmp(name, ((const rk_torch_operator *)op)->name);
}

/* Python replaces most of the library's Meta kernels with its own, and a fault in one that it replaces shows
 * in no script. */
static bool keep_own_meta_kernels(const char *folder) {
    char path[PATH_MAX], name[256];
    bool *is_own = calloc(operator_count, sizeof *is_own);
    if (!is_own)
        return false;
    snprintf(path, sizeof path, "%s/meta.txt", folder);
    FILE *list = fopen(path, "re");
    while (list && fscanf(list, "%255s", name) == 1) {
        const rk_torch_operator *op =
            bsearch(name, operators, operator_count, sizeof *operators, compare_name);
        if (op)
            is_own[op - operators] = true;
    }
    if (list)
        fclose(list);
    for (size_t i = 0; i < operator_count; i++)
        operators[i].has_meta &= is_own[i] || operators[i].loaded;
    free(is_own);
    return true;
}

static rk_status load(const char *folder, rk_message *message) {
    rk_torch_start();
    for (const char *const *path = rk_loaded_files(); *path; path++) {
        size_t before = rk_torch_registrations();
        RK_TRY(rk_loaded_open(*path, NULL, message));
        if (rk_torch_registrations() == before)
            return rk_loaded_nothing(*path, "TORCH_LIBRARY", message);
    }
    operators = rk_torch_load(&operator_count);
    schemas = keep_own_meta_kernels(folder) ? calloc(operator_count, sizeof *schemas) : NULL;
    draws = calloc(operator_count, sizeof *draws);
    for (size_t i = 0; i < operator_count; i++) {
        if (!schemas || !draws || !rk_torch_describe(&operators[i], &schemas[i]))
            return RK_FAIL(message, RK_NO_MEMORY, "no memory for PyTorch's schemas");
        draws[i] = (schemas[i].flags & RK_RANDOM) && rk_torch_is_random(&operators[i]);
        schemas[i].flags |= rk_torch_is_differentiable(&operators[i]) ? RK_DIFFERENTIABLE : 0U;
    }
    return RK_OK;
}

static const rk_schema *list_schemas(size_t *count) {
    *count = operator_count;
    return schemas;
}

static rk_status bind_request(rk_torch_binding *binding, const rk_request *request, rk_message *message) {
    static const rk_torch_operator *last;
    if (!last || compare_name(request->op, last) != 0)
        last = bsearch(request->op, operators, operator_count, sizeof *operators, compare_name);
    binding->op = last;
    if (!binding->op)
        return RK_FAIL(message, RK_UNSUPPORTED, "PyTorch %s has no %s for CPU tensors", rk_torch_version(),
                       request->op);
    const rk_schema *schema = &schemas[binding->op - operators];
    if (schema->left_out)
        return RK_FAIL(message, RK_UNSUPPORTED, "%s is left out: it %s", request->op, schema->left_out);
    binding->seed = draws[binding->op - operators];
    return rk_torch_bind(binding, request, message);
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    rk_torch_binding binding;
    RK_TRY(bind_request(&binding, request, &reply->message));
    if (request->derivative.mode)
        return rk_torch_derive(&binding, request, reply);
    return rk_torch_call(binding.op, binding.values, request, binding.seed, reply);
}

static rk_status reproduce(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                           rk_message *message) {
    rk_torch_binding binding;
    RK_TRY(bind_request(&binding, request, message));
    if (request->derivative.mode)
        return rk_torch_reproduce_gradient(&binding, request, expectation, files, message);
    if (request->audit)
        return rk_torch_reproduce_audit(&binding, request->audit, files, message);
    return rk_torch_reproduce(&binding, request->threads, expectation, files, message);
}

const rk_plugin *rk_plugin_entry(void) {
    static const char *const libraries[] = {"libtorch_cpu.", "libc10.", NULL};
    static const rk_plugin plugin = {.abi = RK_PLUGIN_ABI,
                                     .name = "pytorch",
                                     .abilities = RK_TAKES_STRIDES | RK_TAKES_THREADS | RK_TAKES_FILES |
                                                  RK_TAKES_DERIVATIVES | RK_TAKES_PARTS,
                                     .alignment = 64,
                                     .libraries = libraries,
                                     .load = load,
                                     .version = rk_torch_version,
                                     .schemas = list_schemas,
                                     .run = run,
                                     .reproduce = reproduce,
                                     .conventions = &rk_torch_conventions,
                                     .functions = rk_torch_functions};
    return &plugin;
}
