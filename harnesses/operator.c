/* The table of described operators. The build writes operators.def from the names of the files in ops/. */
#include "harnesses/operator.h"

#include <string.h>

#define RK_OPERATOR(name) extern const rk_operator rk_op_##name;
#include "operators.def"
#undef RK_OPERATOR

static const rk_operator *const operators[] = {
#define RK_OPERATOR(name) &rk_op_##name,
#include "operators.def"
#undef RK_OPERATOR
};

const rk_operator *const *rk_operator_list(size_t *count) {
    *count = RK_COUNT(operators);
    return operators;
}

const rk_operator *rk_operator_find(const char *name) {
    /* Fuzzing asks for one operator over and over, whether it is described or not. */
    static _Thread_local size_t last;
    static _Thread_local char last_unknown[64];
    if (strcmp(name, last_unknown) == 0)
        return NULL;
    bool qualified = strchr(name, ':') != NULL;
    for (size_t tried = 0; tried < RK_COUNT(operators); tried++, last = (last + 1) % RK_COUNT(operators))
        if (strcmp(name, qualified ? operators[last]->op : operators[last]->name) == 0)
            return operators[last];
    if (strlen(name) < sizeof last_unknown)
        memcpy(last_unknown, name, strlen(name) + 1);
    return NULL;
}

const rk_attr *rk_free_text_of(const rk_case *item) {
    const rk_operator *described = rk_operator_find(item->op);
    return described && described->free_text ? rk_case_attr(item, described->free_text) : NULL;
}
