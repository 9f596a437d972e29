#include "status.h"

#include <string.h>

const OrtApi *rk_ort;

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
