/* Calling the C API, and reading its errors. */
#ifndef RK_ONNXRUNTIME_STATUS_H
#define RK_ONNXRUNTIME_STATUS_H

#include "api.h"

#include <rankle/plugin.h>

/* Set by rk_ort_start. */
extern const OrtApi *rk_ort;

/* Turns the library's status, which may be NULL, into Rankle's, and releases it. */
rk_status rk_ort_status(OrtStatus *status, rk_message *message);

#endif
