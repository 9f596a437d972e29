/* Sessions, and refusals to load one, kept by everything that shapes the model. Inputs are declared without
 * shapes, so one session serves them all. */
#ifndef RK_ONNXRUNTIME_CACHE_H
#define RK_ONNXRUNTIME_CACHE_H

#include "session.h"

/* As rk_ort_session_open. Where this sets `*kept`, the session is the cache's, and lasts until the next call.
 * A model with shapes, constants, omitted outputs or a graph is never kept. */
rk_status rk_ort_cache_open(const rk_request *request, rk_reply *reply, rk_ort_session *session, bool *kept);

#endif
