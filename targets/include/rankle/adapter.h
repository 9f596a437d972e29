/* The short way to write a plug-in: a table that binds operators to functions. */
#ifndef RANKLE_ADAPTER_H
#define RANKLE_ADAPTER_H

#include <rankle/call.h>
#include <rankle/plugin.h>
#include <rankle/window.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rk_binding {
    /* A described operator, "softmax" or "onnx::Softmax"; or the prototype of any other, such as
     * "scale(float32 x[n], float factor) -> [n]". */
    const char *op;
    /* Calls the library. The call is valid by the operator's specification or prototype, and `outputs` are
     * allocated: contiguous, uninitialised, and of the right dtypes and shapes. With a prototype that has no
     * "->", it makes them with rk_output. It returns RK_UNSUPPORTED where the
     * library does not mean the same as the specification, and RK_INVALID where the library refuses. */
    rk_status (*run)(rk_call *call);
    rk_dtypes dtypes; /* those of input 0 that reach `run`; 0 for all */
    int variant;      /* for a function that serves several operators: see rk_variant */
    double accuracy;  /* where the library approximates on purpose: see rk_plugin */
    /* For a library that checks its own arguments: `run` gets invalid calls too, may find any input missing,
     * and makes its outputs with rk_output. */
    bool unchecked;
    /* For a library that rejects input by assert() or abort(): in `run`, on its own thread, those end the
     * call as RK_INVALID and are no finding. Leaks go unreported meanwhile. */
    bool asserts_reject;
} rk_binding;

/* What rk_plugin_entry returns. `bindings` is static, and ends in {0}. `plugin` needs only `name`: `abi`,
 * `schemas`, `run` and `accuracy` are filled in, and `alignment` is malloc's unless set. A binding that
 * is neither a described operator nor a prototype makes loading fail. */
const rk_plugin *rk_adapt(rk_plugin plugin, const rk_binding *bindings);

/* Within a binding's `run`: its `variant`. */
int rk_variant(void);
/* Within a binding's `run`, or a kernel under rk_answer: the request that it serves. */
const rk_request *rk_current_request(void);

/* Within the `run` of a prototype: a scalar argument or a named size. A name that the prototype does not have
 * with that type ends the call as RK_UNSUPPORTED. */
int64_t rk_named_int(const char *name);
double rk_named_real(const char *name);
const char *rk_named_string(const char *name);

/* To be given to a library as its handler of failed asserts. Under `asserts_reject` it ends the call as
 * RK_INVALID, with that message. Otherwise it prints the message and returns. */
void rk_reject(const char *message);
/* Ends `asserts_reject` for the rest of this call: the library has checked its input, and an assert that
 * fails now is a finding. */
void rk_input_accepted(void);

/* RK_UNSUPPORTED if an input holds a NaN, or with `infinities` any value that is not finite. */
rk_status rk_refuse_nan(rk_call *call, bool infinities);

/* For a plug-in with a `run` of its own: gives `request` to a kernel, and its outputs or message to `reply`.
 */
rk_status rk_answer(const rk_request *request, rk_reply *reply, rk_status (*kernel)(rk_call *call));

#ifdef __cplusplus
}
#endif
#endif
