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
    int64_t number; /* of an enumeration; for a dtype that is given by name, its rk_dtype */
} rk_torch_value;

const char *rk_torch_version(void);
/* The dtypes that this release has. */
rk_dtypes rk_torch_dtypes(void);
/* Sets the library up, before any file of --load is opened. */
void rk_torch_start(void);
/* How many schemas and kernels there are. */
size_t rk_torch_registrations(void);
/* Lists by name the aten operators that take or make tensors on the CPU, and all that were loaded. Once. */
const rk_torch_operator *rk_torch_load(size_t *count);
/* `values` has one item for each parameter, and fits it. `request` says how to make the call. */
rk_status rk_torch_call(const rk_torch_operator *op, const rk_torch_value *values, const rk_request *request,
                        bool seed, rk_reply *reply);

/* Whether an operand is row-major and fills its buffer, as a new tensor does. Any other is a view of a flat
 * tensor that holds the whole buffer. Defined in C, for the dispatcher and reproducers to agree on. */
bool rk_torch_is_plain(const rk_operand *operand);

#ifdef __cplusplus
}
#endif
#endif
