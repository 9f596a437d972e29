/* ONNX Runtime's CPU provider, through the C API. */
#include "conventions.h"
#include "custom.h"
#include "model.h"
#include "passes.h"
#include "python.h"
#include "reproduce.h"
#include "schemas.h"
#include "session.h"
#include "values.h"

/* The values of one call. Only the first `feed_count` and `result_count` of each array are set. */
typedef struct call {
    size_t feed_count, result_count;
    const char **feed_names, *result_names[RK_ORT_MAX_OUTPUTS];
    rk_ort_feed *feeds;
    const OrtValue **feed_values;
    OrtValue *results[RK_ORT_MAX_OUTPUTS];
} call;

static rk_status wrap_inputs(call *call, const rk_request *request, rk_message *message) {
    for (size_t i = 0; i < request->input_count; i++) {
        if (!rk_ort_is_fed(&request->inputs[i]))
            continue;
        rk_ort_feed *feed = &call->feeds[call->feed_count];
        RK_TRY(rk_ort_feed_make(request, i, feed, message));
        if (!feed->value)
            continue;
        call->feed_values[call->feed_count] = feed->value;
        call->feed_names[call->feed_count++] = rk_ort_input_name(request, i);
    }
    return RK_OK;
}

static rk_status invoke(call *call, const rk_ort_session *session, const rk_request *request,
                        rk_reply *reply) {
    RK_TRY(wrap_inputs(call, request, &reply->message));
    for (size_t i = 0; i < session->outputs; i++) {
        if (rk_ort_omits(request, i))
            continue;
        call->result_names[call->result_count] =
            request->graph ? request->graph->results[i] : rk_ort_output_names[i];
        call->results[call->result_count++] = NULL;
    }
    RK_TRY(rk_ort_status(rk_ort->Run(session->handle, NULL, call->feed_names, call->feed_values,
                                     call->feed_count, call->result_names, call->result_count, call->results),
                         &reply->message));
    for (size_t i = 0, next = 0; i < session->outputs; i++)
        RK_TRY(rk_ort_hand_over(request, rk_ort_omits(request, i) ? NULL : call->results[next++], reply));
    return RK_OK;
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    rk_ort_session session;
    bool kept;
    RK_TRY(rk_ort_request_check(request, &reply->message));
    if (request->disabled_passes && !rk_ort_optimizer()->can_disable)
        return RK_FAIL(&reply->message, RK_UNSUPPORTED, "this release's C API cannot turn passes off");
    rk_status status = rk_ort_cache_open(request, reply, &session, &kept);
    if (request->trace)
        rk_ort_passes_report(request, reply);
    RK_TRY(status);
    const char *feed_names[request->input_count + 1];
    const OrtValue *feed_values[request->input_count + 1];
    rk_ort_feed feeds[request->input_count + 1];
    call call;
    call.feed_names = feed_names;
    call.feed_values = feed_values;
    call.feeds = feeds;
    call.feed_count = call.result_count = 0;
    status = invoke(&call, &session, request, reply);
    for (size_t i = 0; i < call.result_count; i++)
        rk_ort->ReleaseValue(call.results[i]);
    for (size_t i = 0; i < call.feed_count; i++)
        rk_ort_feed_release(&call.feeds[i]);
    if (!kept)
        rk_ort->ReleaseSession(session.handle);
    return status;
}

static rk_status reproduce(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                           rk_message *message) {
    return (request->graph ? rk_ort_reproduce_graph : rk_ort_reproduce_call)(request, expectation, files,
                                                                             message);
}

/* The first session registers every kernel, which would otherwise happen again after each fork. */
static rk_status warm_up(rk_message *message) {
    rk_tensor tensor = rk_tensor_dense(RK_FLOAT32, RK_SCALAR_SHAPE, NULL);
    rk_operand operand = {.tensor = rk_dlpack_from(&tensor)};
    rk_argument input = {.count = 1, .items = &operand};
    rk_request request = {
        .op = "onnx::Identity", .opset = 13, .inputs = &input, .input_count = 1, .threads = 1};
    rk_message why;
    rk_status status = rk_ort_session_try(&request, &why);
    if (status != RK_OK)
        return RK_FAIL(message, status, "ONNX Runtime cannot load a model: %s", why.text);
    rk_ort_passes_discover(&request);
    return RK_OK;
}

static rk_status load(const char *folder, rk_message *message) {
    rk_ort_names_prepare();
    rk_ort_python_prepare(folder);
    RK_TRY(rk_ort_start(rk_ort_passes_hear, message));
    RK_TRY(rk_ort_schemas_load(folder, rk_ort_custom_describe, message));
    RK_TRY(rk_ort_patterns_load(folder, message));
    RK_TRY(warm_up(message));
    return rk_ort_values_prepare(message);
}

static const char *version(void) {
    return OrtGetApiBase()->GetVersionString();
}

const rk_plugin *rk_plugin_entry(void) {
    static const char *const libraries[] = {"libonnxruntime.so", NULL};
    static const rk_plugin plugin = {
        .abi = RK_PLUGIN_ABI,
        .name = "onnxruntime",
        .abilities = RK_TAKES_THREADS | RK_HAS_MODELS | RK_TAKES_GRAPHS | RK_OMITS_OUTPUTS | RK_TAKES_PARTS |
                     RK_TAKES_FILES | RK_TAKES_TIGHT_LISTS,
        .alignment = 16, /* NumPy's: the library runs on its arrays in place */
        .libraries = libraries,
        .load = load,
        .version = version,
        .schemas = rk_ort_schemas,
        .run = run,
        .reproduce = reproduce,
        .conventions = &rk_ort_conventions,
        .functions = rk_ort_functions,
        .optimizer = rk_ort_optimizer,
    };
    return &plugin;
}
