/* The public entry point of each kernel, and the table of them. */
#include "kernels/core/kernel.h"

#define RK_KERNEL(name, op, since)                                                                           \
    rk_status rk_##name(rk_call *call) {                                                                     \
        return rk_invoke(call, rk_kernel_##name);                                                            \
    }
#include <rankle/kernel_list.def>
#undef RK_KERNEL

static const rk_kernel kernels[] = {
#define RK_KERNEL(name, op, since) {#name, op, since, rk_##name},
#include <rankle/kernel_list.def>
#undef RK_KERNEL
};

const rk_kernel *rk_kernel_list(size_t *count) {
    *count = sizeof kernels / sizeof *kernels;
    return kernels;
}

const rk_kernel *rk_kernel_find(const char *name) {
    bool qualified = strchr(name, ':') != NULL;
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (strcmp(name, qualified ? kernels[i].op : kernels[i].name) == 0)
            return &kernels[i];
    return NULL;
}
