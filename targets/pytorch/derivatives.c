#include "derivatives.h"

#include <rankle/names.h>

/* Derivatives that are by design not those of the function. With an `attribute`, only where that is on. */
static const struct row {
    const char *reason, *operators, *attribute;
    int64_t off; /* the greatest value that is off */
} table[] = {
    {"the gradient passes straight through the rounding", "*fake_quant* *fused_moving_avg_obs_f*", NULL, 0},
    {"the padding gets no gradient", "*embedding*", "padding_idx", -1},
    {"the gradient is scaled by frequency", "*embedding*", "scale_grad_by_freq", 0},
    {"the derivative holds only among Hermitian matrices", "linalg_pinv", "hermitian", 0},
};

static bool applies(const struct row *row, const rk_request *request) {
    if (!rk_operator_in(row->operators, request->op))
        return false;
    const rk_attr *attr =
        row->attribute ? rk_attr_find(request->attrs, request->attr_count, row->attribute) : NULL;
    return !row->attribute || (attr && attr->kind != RK_ATTR_NONE && attr->ints[0] > row->off);
}

rk_status rk_torch_derive(const rk_torch_binding *binding, const rk_request *request, rk_reply *reply) {
    for (size_t i = 0; !binding->op->loaded && i < sizeof table / sizeof *table; i++)
        if (applies(&table[i], request))
            return RK_FAIL(&reply->message, RK_UNSUPPORTED, "%s", table[i].reason);
    return rk_torch_call(binding->op, binding->values, request, binding->seed, reply);
}
