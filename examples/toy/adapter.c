#include "toy.h"

#include <rankle/adapter.h>

static rk_status relu(rk_call *call) {
    const rk_tensor *x = call->inputs;
    toy_relu(x->data, call->outputs->data, (size_t)rk_shape_count(&x->shape));
    return RK_OK;
}

static rk_status softmax(rk_call *call) {
    const rk_tensor *x = call->inputs;
    int last = x->shape.rank - 1;
    int64_t axis = -1;
    RK_TRY(rk_attr_int(call, "axis", &axis));
    if (axis != -1 && axis != last)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "toy_softmax works along the last axis");
    size_t count = (size_t)rk_shape_count(&x->shape), columns = (size_t)x->shape.dims[last];
    toy_softmax(x->data, call->outputs->data, count ? count / columns : 0, columns);
    return RK_OK;
}

static rk_status matmul(rk_call *call) {
    const rk_tensor *a = &call->inputs[0], *b = &call->inputs[1];
    if (a->shape.rank != 2 || b->shape.rank != 2)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "toy_matmul takes two matrices");
    toy_matmul(a->data, b->data, call->outputs->data, (size_t)a->shape.dims[0], (size_t)a->shape.dims[1],
               (size_t)b->shape.dims[1]);
    return RK_OK;
}

const rk_plugin *rk_plugin_entry(void) {
    static const rk_binding bindings[] = {
        {"relu", relu, .dtypes = RK_ONLY(RK_FLOAT32)},
        {"softmax", softmax, .dtypes = RK_ONLY(RK_FLOAT32)},
        {"matmul", matmul, .dtypes = RK_ONLY(RK_FLOAT32)},
        {0},
    };
    return rk_adapt((rk_plugin){.name = "toy"}, bindings);
}
