/* Reference kernels for tensor operators. Each is `rk_status rk_NAME(rk_call *)`, with the inputs, attributes
 * and outputs of the operator that rankle/families/ names beside it. None aborts or keeps state. */
#ifndef RANKLE_KERNELS_H
#define RANKLE_KERNELS_H

#include <rankle/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RK_DEFAULT_BUDGET ((size_t)256 << 20)

/* Zero it, set the first group of members, call one kernel, then rk_call_release. */
typedef struct rk_call {
    const rk_tensor *inputs; /* every element that a view describes must be readable */
    size_t input_count;
    const rk_attr *attrs;
    size_t attr_count;
    size_t wanted_outputs; /* where the operator leaves the count open; 0 for the least */
    size_t budget;         /* bytes that may be allocated, and steps taken; 0 for RK_DEFAULT_BUDGET */
    void *(*allocate)(size_t bytes); /* gives memory for free(); NULL for malloc */

    rk_tensor *outputs; /* contiguous, and owned by the call; none after a failure */
    size_t output_count;
    rk_message message; /* after a failure: the value and the rule that it broke */

    struct rk_allocations *allocations; /* private */
} rk_call;

/* Frees the outputs. Safe after a failure, and twice. */
void rk_call_release(rk_call *call);

#define RK_KERNEL(name, op, since) rk_status rk_##name(rk_call *call);
#include <rankle/kernel_list.def>
#undef RK_KERNEL

typedef struct rk_kernel {
    const char *name; /* "min" */
    const char *op;   /* "onnx::Min" */
    int64_t since;    /* the first opset whose valid inputs all mean what they mean today; 0 outside ONNX */
    rk_status (*run)(rk_call *call);
} rk_kernel;

const rk_kernel *rk_kernel_list(size_t *count);
/* By `name` or by `op`; NULL if there is none. */
const rk_kernel *rk_kernel_find(const char *name);

#ifdef __cplusplus
}
#endif
#endif
