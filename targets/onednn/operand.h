/* The tensors of a call, as oneDNN describes them. */
#ifndef RK_TARGETS_ONEDNN_OPERAND_H
#define RK_TARGETS_ONEDNN_OPERAND_H

#include "status.h"

/* A tensor of the call, in the role that a primitive gives it. The last of a list is the destination. */
typedef struct operand {
    int role;
    dnnl_memory_desc_t layout;
    void *data;
} operand;

/* Views with more axes of size 1: one at `axis`, or as many at the front as `rank` takes. */
rk_tensor rk_dnnl_with_axis(rk_tensor tensor, int axis);
rk_tensor rk_dnnl_with_rank(rk_tensor tensor, int rank);

/* A tensor whose strides oneDNN cannot take is copied to the call's scratch. */
rk_status rk_dnnl_describe(rk_call *call, int role, rk_tensor tensor, operand *described);
/* The source, and then the destination. */
rk_status rk_dnnl_describe_pair(rk_call *call, rk_tensor source, rk_tensor result, operand *pair);
/* Leaves the layout to the primitive, whose fastest kernels want blocked ones. */
dnnl_memory_desc_t rk_dnnl_in_any_layout(const operand *given);

#endif
