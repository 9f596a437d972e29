/* The library's C API, and sessions, which cost far more to make than to run. */
#ifndef RK_ONNXRUNTIME_SESSION_H
#define RK_ONNXRUNTIME_SESSION_H

#include "status.h"

/* Takes each message of the library's log that is not fatal. */
typedef void rk_ort_listener(const char *message);
rk_status rk_ort_start(rk_ort_listener *listener, rk_message *message);

/* Sets what the request says of how to load and run a model. */
rk_status rk_ort_configure(OrtSessionOptions *options, const rk_request *request, rk_message *message);

typedef struct rk_ort_session {
    OrtSession *handle;
    size_t outputs; /* the omitted ones too */
} rk_ort_session;

/* Loads the request's model. The caller releases the handle, which is NULL after a failure. */
rk_status rk_ort_session_open(const rk_request *request, rk_reply *reply, rk_ort_session *session);
/* The same, outside a call. */
rk_status rk_ort_session_load(const rk_request *request, rk_ort_session *session, rk_message *message);
/* Loads it, and lets it go. */
rk_status rk_ort_session_try(const rk_request *request, rk_message *message);

/* cache.c */

/* As rk_ort_session_open. Where this sets `*kept`, the session is the cache's, and lasts until the next call.
 * A model with shapes, constants, omitted outputs or a graph is never kept. */
rk_status rk_ort_cache_open(const rk_request *request, rk_reply *reply, rk_ort_session *session, bool *kept);

#endif
