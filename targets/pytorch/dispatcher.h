/* PyTorch's dispatcher, for C. Nothing here throws. */
#ifndef RK_PYTORCH_DISPATCHER_H
#define RK_PYTORCH_DISPATCHER_H

#include "operator.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a call gives for one parameter. With neither pointer, it is the default, or None if there is none. */
typedef struct rk_torch_value {
    const rk_argument *input;
    const rk_attr *attr;
    int64_t number;     /* of an enumeration; for a dtype that is given by name, its rk_dtype */
    rk_value_kind kind; /* of a quantised dtype that is given by name */
} rk_torch_value;

const char *rk_torch_version(void);
/* The dtypes that this release has. */
rk_dtypes rk_torch_dtypes(void);
/* Sets the library up, before any file of --load is opened. */
void rk_torch_start(void);
/* How many schemas and kernels there are. */
size_t rk_torch_registrations(void);
/* Lists by name the aten operators that take or make tensors on the CPU, and all that were loaded. Once. */
rk_torch_operator *rk_torch_load(size_t *count);
/* `values` has one item for each parameter, and fits it. `request` says how to make the call. */
rk_status rk_torch_call(const rk_torch_operator *op, const rk_torch_value *values, const rk_request *request,
                        bool seed, rk_reply *reply);

/* Whether an operand is row-major and fills its buffer, as a new tensor does. Any other is a view of a flat
 * tensor that holds the whole buffer. Defined in C, for the dispatcher and reproducers to agree on. */
bool rk_torch_is_plain(const rk_operand *operand);
/* Whether the entries of a COO tensor are in range and in order, with none twice. */
bool rk_torch_is_coalesced(const rk_operand *parts);
/* Whether a call has no sparse or quantised input. If it has one, such results are handed over as dense. */
bool rk_torch_is_dense(const rk_torch_operator *op, const rk_torch_value *values);

#ifdef __cplusplus
}
#endif
#endif
