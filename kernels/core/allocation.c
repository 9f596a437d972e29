/* What a call has allocated and spent. */
#include "kernels/core/kernel.h"

#include <stdlib.h>

enum { MOST_SCRATCH = 32 };

struct rk_allocations {
    size_t left;
    size_t scratch_count, output_capacity;
    void *scratch[MOST_SCRATCH];
};

static rk_status allocate(rk_call *call, size_t bytes, void **block) {
    *block = (call->allocate ? call->allocate : malloc)(bytes ? bytes : 1);
    return *block ? RK_OK : RK_FAIL(&call->message, RK_NO_MEMORY, "could not allocate %zu bytes", bytes);
}

rk_status rk_spend(rk_call *call, int64_t times, int64_t steps) {
    int64_t total = rk_shape_count(&RK_SHAPE(times, steps));
    if (times == 0 || steps == 0)
        return RK_OK;
    if (total < 0 || (uint64_t)total > call->allocations->left)
        return RK_FAIL(&call->message, RK_OVER_BUDGET,
                       "%" PRId64 " x %" PRId64 " steps exceed the %zu left in the budget", times, steps,
                       call->allocations->left);
    call->allocations->left -= (size_t)total;
    return RK_OK;
}

static rk_status allocate_tensor(rk_call *call, rk_dtype dtype, rk_shape shape, rk_tensor *tensor) {
    for (int axis = 0; axis < shape.rank; axis++)
        RK_REQUIRE(call, shape.dims[axis] >= 0, "the result's shape %s has a negative dimension",
                   rk_shape_format(&shape).text);
    int64_t count = rk_shape_count(&shape);
    if (rk_spend(call, count, (int64_t)rk_dtype_size(dtype)) != RK_OK)
        return RK_FAIL(&call->message, RK_OVER_BUDGET, "%s %s exceeds the %zu bytes left in the budget",
                       rk_dtype_name(dtype), rk_shape_format(&shape).text, call->allocations->left);
    *tensor = rk_tensor_dense(dtype, shape, NULL);
    return allocate(call, (size_t)count * rk_dtype_size(dtype), &tensor->data);
}

rk_status rk_output(rk_call *call, rk_dtype dtype, rk_shape shape, rk_tensor *output) {
    if (call->output_count == call->allocations->output_capacity) {
        size_t capacity = 2 * call->output_count + 1;
        void *grown;
        RK_TRY(allocate(call, capacity * sizeof *call->outputs, &grown));
        if (call->outputs)
            memcpy(grown, call->outputs, call->output_count * sizeof *call->outputs);
        free(call->outputs);
        call->outputs = grown;
        call->allocations->output_capacity = capacity;
    }
    RK_TRY(allocate_tensor(call, dtype, shape, output));
    call->outputs[call->output_count++] = *output;
    return RK_OK;
}

rk_status rk_scratch(rk_call *call, rk_dtype dtype, rk_shape shape, rk_tensor *scratch) {
    if (call->allocations->scratch_count == MOST_SCRATCH)
        return RK_FAIL(&call->message, RK_NO_MEMORY, "a kernel may hold %d scratch tensors", MOST_SCRATCH);
    RK_TRY(allocate_tensor(call, dtype, shape, scratch));
    call->allocations->scratch[call->allocations->scratch_count++] = scratch->data;
    return RK_OK;
}

rk_status rk_invoke(rk_call *call, rk_status (*body)(rk_call *call)) {
    struct rk_allocations allocations = {.left = call->budget ? call->budget : RK_DEFAULT_BUDGET};
    rk_call_release(call);
    call->message.text[0] = '\0';
    call->allocations = &allocations;
    rk_status status = body(call);
    call->allocations = NULL;
    for (size_t i = 0; i < allocations.scratch_count; i++)
        free(allocations.scratch[i]);
    if (status != RK_OK)
        rk_call_release(call);
    return status;
}

void rk_call_release(rk_call *call) {
    for (size_t i = 0; i < call->output_count; i++)
        free(call->outputs[i].data);
    free(call->outputs);
    call->outputs = NULL;
    call->output_count = 0;
}
