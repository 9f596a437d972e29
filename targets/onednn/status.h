/* oneDNN's answers as Rankle's. */
#ifndef RK_TARGETS_ONEDNN_STATUS_H
#define RK_TARGETS_ONEDNN_STATUS_H

#include <rankle/adapter.h>

#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_debug.h>

#if DNNL_VERSION_MAJOR != 2
#error "this adapter is written for the C API of oneDNN 2.6 and 2.7"
#endif

/* Returns from a function that has a `call`, if oneDNN does not succeed. */
#define DNNL_TRY(expression) RK_TRY(status_of(call, expression))

static inline rk_status status_of(rk_call *call, dnnl_status_t status) {
    if (status == dnnl_success)
        return RK_OK;
    return RK_FAIL(&call->message,
                   status == dnnl_unimplemented   ? RK_UNSUPPORTED
                   : status == dnnl_out_of_memory ? RK_NO_MEMORY
                                                  : RK_INVALID,
                   "oneDNN says %s", dnnl_status2str(status));
}

static inline rk_status differs(rk_call *call, const char *how) {
    return RK_FAIL(&call->message, RK_UNSUPPORTED, "oneDNN %s", how);
}

#endif
