/* A request, matched to an operator's parameters. */
#ifndef RK_PYTORCH_CALL_H
#define RK_PYTORCH_CALL_H

#include "dispatcher.h"

enum { RK_TORCH_MAX_PARAMETERS = 64 };
#define RK_TORCH_QUANTISED_DTYPES (RK_VALUES(QUINT8) | RK_VALUES(QINT8) | RK_VALUES(QINT32))

typedef struct rk_torch_binding {
    const rk_torch_operator *op;
    bool seed; /* start from the seed 0 */
    rk_torch_value values[RK_TORCH_MAX_PARAMETERS];
} rk_torch_binding;

/* Fills in `values`, for the operator that `binding` names. RK_UNSUPPORTED if Python could not make the call.
 */
rk_status rk_torch_bind(rk_torch_binding *binding, const rk_request *request, rk_message *message);
/* The kinds of value that the operator may have a kernel for. */
rk_value_kinds rk_torch_kinds_taken(const rk_torch_operator *op);
/* Whether a Case can give the parameter any value but None. */
bool rk_torch_is_settable(const rk_torch_parameter *parameter);
/* Python's names for the layouts or the memory formats, by number, ending in NULL. */
const char *const *rk_torch_enum_names(rk_torch_type type);

/* Adds repro.py. */
rk_status rk_torch_reproduce(const rk_torch_binding *binding, int threads, const rk_expectation *expectation,
                             rk_files *files, rk_message *message);
/* The same for the `breach` that an audit of the call has found. */
rk_status rk_torch_reproduce_audit(const rk_torch_binding *binding, const char *breach, rk_files *files,
                                   rk_message *message);

#endif
