#include "session.h"

#include "custom.h"
#include "model.h"

#include <stdio.h>
#include <string.h>

static OrtEnv *environment;
static rk_ort_listener *log_listener;

static void hear(void *context, OrtLoggingLevel severity, const char *category, const char *logger,
                 const char *place, const char *message) {
    (void)context;
    (void)category;
    (void)logger;
    if (severity == ORT_LOGGING_LEVEL_FATAL)
        fprintf(stderr, "%s: %s\n", place, message);
    else
        log_listener(message);
}

rk_status rk_ort_start(rk_ort_listener *listener, rk_message *message) {
    log_listener = listener;
    rk_ort = OrtGetApiBase()->GetApi(RK_ORT_API_VERSION);
    if (!rk_ort)
        return RK_FAIL(message, RK_UNSUPPORTED, "ONNX Runtime %s is older than 1.%d, the oldest supported",
                       OrtGetApiBase()->GetVersionString(), RK_ORT_API_VERSION);
    RK_TRY(rk_ort_status(
        rk_ort->CreateEnvWithCustomLogger(hear, NULL, ORT_LOGGING_LEVEL_FATAL, "rankle", &environment),
        message));
    return rk_ort_status(rk_ort->DisableTelemetryEvents(environment), message);
}

/* repro.py.in sets the same options. The arena and memory patterns would hide overruns. */
rk_status rk_ort_configure(OrtSessionOptions *options, const rk_request *request, rk_message *message) {
    GraphOptimizationLevel level = request->unoptimized ? ORT_DISABLE_ALL : ORT_ENABLE_ALL;
    RK_TRY(rk_ort_custom_enable(options, message));
    RK_TRY(rk_ort_status(rk_ort->DisableCpuMemArena(options), message));
    RK_TRY(rk_ort_status(rk_ort->DisableMemPattern(options), message));
    RK_TRY(rk_ort_status(rk_ort->SetSessionGraphOptimizationLevel(options, level), message));
    RK_TRY(rk_ort_status(rk_ort->SetIntraOpNumThreads(options, request->threads), message));
    OrtLoggingLevel severity = request->trace ? ORT_LOGGING_LEVEL_INFO : ORT_LOGGING_LEVEL_FATAL;
    RK_TRY(rk_ort_status(rk_ort->SetSessionLogSeverityLevel(options, (int)severity), message));
    if (request->disabled_passes)
        RK_TRY(
            rk_ort_status(rk_ort->AddSessionConfigEntry(options, "optimization.disable_specified_optimizers",
                                                        request->disabled_passes),
                          message));
    return rk_ort_status(rk_ort->AddSessionConfigEntry(options, "session.intra_op.allow_spinning", "0"),
                         message);
}

rk_status rk_ort_session_open(const rk_request *request, rk_reply *reply, rk_ort_session *session) {
    rk_ort_model model;
    OrtSessionOptions *options = NULL;
    *session = (rk_ort_session){0};
    RK_TRY((rk_is_model_file(request->graph) ? rk_ort_model_of_file : rk_ort_model_build)(&model, request,
                                                                                          &reply->message));
    rk_status status = rk_ort_status(rk_ort->CreateSessionOptions(&options), &reply->message);
    if (status == RK_OK)
        status = rk_ort_configure(options, request, &reply->message);
    if (status == RK_OK) {
        reply->loading(reply, model.size);
        OrtStatus *loaded = model.bytes ? rk_ort->CreateSessionFromArray(environment, model.bytes, model.size,
                                                                         options, &session->handle)
                                        : rk_ort->CreateSession(environment, getenv(RK_MODEL_VARIABLE),
                                                                options, &session->handle);
        reply->loading(reply, 0);
        status = rk_ort_status(loaded, &reply->message);
    }
    session->outputs = request->graph ? request->graph->result_count : model.node.n_output;
    rk_ort->ReleaseSessionOptions(options);
    rk_ort_model_free(&model);
    return status;
}

static void ignore_loading(rk_reply *reply, size_t model_bytes) {
    (void)reply;
    (void)model_bytes;
}

rk_status rk_ort_session_load(const rk_request *request, rk_ort_session *session, rk_message *message) {
    rk_reply reply = {.loading = ignore_loading};
    rk_status status = rk_ort_session_open(request, &reply, session);
    *message = reply.message;
    return status;
}

rk_status rk_ort_session_try(const rk_request *request, rk_message *message) {
    rk_ort_session session;
    rk_status status = rk_ort_session_load(request, &session, message);
    rk_ort->ReleaseSession(session.handle);
    return status;
}
