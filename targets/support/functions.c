#include <rankle/functions.h>

static bool approximates(rk_call *call, bool by_tanh) {
    int way = 0;
    return rk_attr_word(call, "approximate", "none tanh", &way) == RK_OK && way == by_tanh;
}

bool rk_is_exact_gelu(rk_call *call) {
    return approximates(call, false);
}

bool rk_is_tanh_gelu(rk_call *call) {
    return approximates(call, true);
}
