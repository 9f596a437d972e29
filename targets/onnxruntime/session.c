#include "session.h"

#include "model_file.h"
#include "passes.h"

#include <stdio.h>
#include <string.h>

const OrtApi *rk_ort;
static OrtEnv *environment;

/* The library gives these errors no code of their own. */
static const struct {
    const char *words;
    rk_status status;
} known_errors[] = {
    {"bad_alloc", RK_OVER_BUDGET},
    {"Failed to allocate memory", RK_OVER_BUDGET},
    {"No Op registered for", RK_UNSUPPORTED},
    {"is not a registered function/op", RK_UNSUPPORTED},
    {"only *guarantees* support for models", RK_UNSUPPORTED},
    {"Could not find an implementation for", RK_UNSUPPORTED},
    {"Failed to find kernel for", RK_UNSUPPORTED},
};

rk_status rk_ort_status(OrtStatus *status, rk_message *message) {
    if (!status)
        return RK_OK;
    static const char preamble_end[] = "Status Message: ";
    const char *text = rk_ort->GetErrorMessage(status), *cause = strstr(text, preamble_end);
    rk_status result = rk_ort->GetErrorCode(status) == ORT_NOT_IMPLEMENTED ? RK_UNSUPPORTED : RK_INVALID;
    for (size_t i = 0; result == RK_INVALID && i < sizeof known_errors / sizeof *known_errors; i++)
        if (strstr(text, known_errors[i].words))
            result = known_errors[i].status;
    text = cause ? cause + strlen(preamble_end) : text;
    const char *backtrace = strstr(text, "\nStacktrace:");
    size_t length = backtrace ? (size_t)(backtrace - text) : strlen(text);
    while (length && strchr(" \n", text[length - 1]))
        length--;
    /* A long message starts with a source path and a C++ signature, and ends with the cause. */
    size_t room = sizeof message->text - sizeof "...", cut = length > room ? length - room : 0;
    rk_message_set(message, "%s%.*s", cut ? "..." : "", (int)(length - cut), text + cut);
    rk_ort->ReleaseStatus(status);
    return result;
}

static void hear(void *context, OrtLoggingLevel severity, const char *category, const char *logger,
                 const char *place, const char *message) {
    (void)context;
    (void)category;
    (void)logger;
    if (severity == ORT_LOGGING_LEVEL_FATAL)
        fprintf(stderr, "%s: %s\n", place, message);
    else
        rk_ort_passes_hear(message);
}

rk_status rk_ort_start(rk_message *message) {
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

rk_status rk_ort_session_try(const rk_request *request, rk_message *message) {
    rk_reply reply = {.loading = ignore_loading};
    rk_ort_session session;
    rk_status status = rk_ort_session_open(request, &reply, &session);
    rk_ort->ReleaseSession(session.handle);
    *message = reply.message;
    return status;
}
