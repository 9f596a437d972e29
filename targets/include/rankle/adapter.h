/* The short way to write a plug-in: a table that binds described operators to functions. */
#ifndef RANKLE_ADAPTER_H
#define RANKLE_ADAPTER_H

#include <rankle/call.h>
#include <rankle/plugin.h>
#include <rankle/window.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rk_binding {
    const char *op; /* a described operator: "softmax" or "onnx::Softmax" */
    /* Calls the library. The call is valid by the operator's specification, and `outputs` are allocated:
     * contiguous, uninitialised, and of the right dtypes and shapes. It returns RK_UNSUPPORTED where the
     * library does not mean the same as the specification, and RK_INVALID where the library refuses. */
    rk_status (*run)(rk_call *call);
    rk_dtypes dtypes; /* those of input 0 that reach `run`; 0 for all */
    int variant;      /* for a function that serves several operators: see rk_variant */
    double accuracy;  /* where the library approximates on purpose: see rk_plugin */
    /* For a library that checks its own arguments: `run` gets invalid calls too, may find any input missing,
     * and makes its outputs with rk_output. */
    bool unchecked;
} rk_binding;

/* What rk_plugin_entry returns. `bindings` is static, and ends in {0}. `plugin` needs only `name`: `abi`,
 * `schemas`, `run` and `accuracy` are filled in, `alignment` is malloc's unless set, and `libraries` are
 * those given to rankle_add_target unless set. A binding that names no described operator makes loading fail.
 */
const rk_plugin *rk_adapt(rk_plugin plugin, const rk_binding *bindings);

/* Within a binding's `run`: its `variant`, and the request that it serves. */
int rk_variant(void);
const rk_request *rk_current_request(void);

/* RK_UNSUPPORTED if an input holds a NaN, or with `infinities` any value that is not finite. */
rk_status rk_refuse_nan(rk_call *call, bool infinities);

/* For a plug-in with a `run` of its own: gives `request` to a kernel, and its outputs or message to `reply`.
 */
rk_status rk_answer(const rk_request *request, rk_reply *reply, rk_status (*kernel)(rk_call *call));

#ifdef __cplusplus
}
#endif
#endif
