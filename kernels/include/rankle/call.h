/* Reading a call's inputs and attributes, and allocating its outputs: for the body of a kernel, or of an
 * adapter's binding. Each function that fails has set the call's message. */
#ifndef RANKLE_CALL_H
#define RANKLE_CALL_H

#include <rankle/kernels.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns RK_INVALID unless `condition` holds. The message names the value and the rule. */
#define RK_REQUIRE(call, condition, ...)                                                                     \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return RK_FAIL(&(call)->message, RK_INVALID, __VA_ARGS__);                                       \
    } while (0)

/* Arguments. */

/* Every body starts here. The first `least` inputs must be present, and each attribute must be among the
 * space-separated `attrs`. */
rk_status rk_expect(rk_call *call, size_t least, size_t most, const char *attrs);
/* NULL for an omitted input. */
const rk_tensor *rk_input_at(const rk_call *call, size_t index);
/* These four pass a NULL tensor. `role` is its name in the spec. */
rk_status rk_expect_dtype(rk_call *call, const rk_tensor *tensor, const char *role, rk_dtypes allowed);
rk_status rk_expect_rank(rk_call *call, const rk_tensor *tensor, const char *role, int least, int most);
rk_status rk_expect_shape(rk_call *call, const rk_tensor *tensor, const char *role, rk_shape shape);
rk_status rk_expect_broadcast(rk_call *call, const rk_tensor *tensor, const char *role,
                              const rk_shape *shape);
/* Takes an axis in [-rank, rank) to one in [0, rank). */
rk_status rk_resolve_axis(rk_call *call, int64_t axis, int rank, int *resolved);
/* Widens `shape` so that `tensor` broadcasts to it. */
rk_status rk_join_shape(rk_call *call, const rk_tensor *tensor, rk_shape *shape);

/* Axes, pads, strides and their like. */
typedef struct rk_ints {
    int count;
    int64_t items[2 * RK_MAX_RANK];
} rk_ints;

/* Reads a 1-d tensor of an `allowed` integer dtype. A NULL tensor leaves `values` as it is. */
rk_status rk_read_ints(rk_call *call, const rk_tensor *tensor, const char *role, rk_dtypes allowed,
                       rk_ints *values);

/* Each leaves `value`, the default, as it is when the attribute is absent. */
rk_status rk_attr_int(rk_call *call, const char *name, int64_t *value);
rk_status rk_attr_flag(rk_call *call, const char *name, bool *value); /* 0 or 1 */
rk_status rk_attr_real(rk_call *call, const char *name, double *value);
rk_status rk_attr_ints(rk_call *call, const char *name, rk_ints *value);
rk_status rk_attr_dtype(rk_call *call, const char *name, rk_dtype *value); /* ONNX's number, or a name */
rk_status rk_attr_tensor(rk_call *call, const char *name, const rk_tensor **value);
/* `value` is the string's place among the space-separated `words`. */
rk_status rk_attr_word(rk_call *call, const char *name, const char *words, int *value);
bool rk_has_attr(const rk_call *call, const char *name);

/* Memory and work. Sizes are checked against overflow and the budget before anything is allocated.
 */

/* Appends an uninitialised, contiguous output, and gives a view of it. */
rk_status rk_output(rk_call *call, rk_dtype dtype, rk_shape shape, rk_tensor *output);
/* An uninitialised, contiguous tensor that lasts until the body returns. */
rk_status rk_scratch(rk_call *call, rk_dtype dtype, rk_shape shape, rk_tensor *scratch);
/* Charges `times` x `steps` to the budget, for loops that the sizes of the outputs do not bound. A negative
 * number, which is how rk_shape_product reports overflow, is over any budget. */
rk_status rk_spend(rk_call *call, int64_t times, int64_t steps);
/* Runs a body, then frees its scratch, and after a failure its outputs. */
rk_status rk_invoke(rk_call *call, rk_status (*body)(rk_call *call));

#ifdef __cplusplus
}
#endif
#endif
