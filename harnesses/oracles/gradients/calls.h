/* A library's derivatives, and its calls as functions to take finite differences of. */
#ifndef RK_HARNESSES_ORACLES_GRADIENTS_CALLS_H
#define RK_HARNESSES_ORACLES_GRADIENTS_CALLS_H

#include "harnesses/oracles/gradients/differences.h"
#include "harnesses/oracles/trial.h"

/* Derivatives that a library has only in Python come from its second opinion "gradient". Only a worker has
 * this.
 */
typedef struct rk_scripted_derivatives {
    bool (*serves)(const char *op); /* of the library's; NULL for any */
    bool (*is_ready)(void);
    void (*derive)(const rk_trial *trial, rk_arena *arena, const rk_case *call, rk_outcome *outcome);
} rk_scripted_derivatives;

extern const rk_scripted_derivatives rk_derivatives_by_script __attribute__((weak));

/* Whether the library may have derivatives of that operator of its own, or with NULL of any. */
bool rk_has_derivatives(const rk_catalog *catalog, const char *op);
/* The same for the trial's call, and whether they can be had now. */
bool rk_can_derive(const rk_trial *trial);
/* Sets the outcome's status, message and outputs. `call` is native. */
void rk_derive(const rk_trial *trial, rk_arena *arena, const rk_case *call, rk_derivative derivative,
               rk_outcome *outcome);

/* The tensors that a derivative is taken for. */
rk_arrays rk_differentiated(rk_arena *arena, const rk_case *call, uint32_t inputs);

/* What `derivative` gives for a call, as a function of the tensors that it names. */
typedef struct rk_call_function {
    rk_local_function local; /* first, so that its callback finds the rest */
    const rk_trial *trial;
    const rk_case *call;
    rk_derivative derivative;
    rk_arrays inputs, outputs;
    rk_slopes slopes; /* in the direction of the tangents */
} rk_call_function;

/* `outputs` are those at the point, without any that are not to be differentiated. False if the slopes are
 * not known. */
bool rk_measure_call(const rk_trial *trial, const rk_case *call, rk_derivative derivative, rk_arrays outputs,
                     rk_call_function *function);

#endif
