#include "harnesses/derivative.h"

#include <string.h>

static const char *const names[] = {[RK_UNRECORDED] = "unrecorded",
                                    [RK_RECORDING] = "recording",
                                    [RK_REVERSE_MODE] = "reverse-mode",
                                    [RK_FORWARD_MODE] = "forward-mode",
                                    [RK_SECOND_ORDER] = "second-order"};

const char *rk_derivative_name(rk_derivative_mode mode) {
    return names[mode];
}

uint32_t rk_inexact_tensors(const rk_case *item) {
    for (size_t i = 0; i < item->input_count; i++)
        if (item->inputs[i].kind != RK_VALUE_DENSE)
            return 0;
    rk_array *arrays[RK_MAX_INPUTS];
    uint32_t found = 0;
    for (size_t k = 0, count = item->graph ? 0 : rk_case_arrays(item, arrays);
         k < count && k < RK_MOST_DIFFERENTIATED; k++)
        found |= (uint32_t)rk_dtype_in(arrays[k]->dtype, RK_FLOATS | RK_COMPLEX) << k;
    return found;
}

rk_derivative rk_derivative_of(const rk_case *item) {
    for (rk_derivative_mode mode = RK_UNRECORDED; item->transformation_count && mode <= RK_SECOND_ORDER;
         mode++) {
        const rk_transformation *last = &item->transformations[item->transformation_count - 1];
        if (strcmp(last->name, names[mode]) != 0)
            continue;
        uint32_t named = last->choice % (1U << RK_MOST_DIFFERENTIATED),
                 layout = last->choice >> RK_MOST_DIFFERENTIATED,
                 inputs = rk_inexact_tensors(item) & (named ? named : UINT32_MAX);
        if (inputs && layout <= RK_COTANGENT_EXPANDED)
            return (rk_derivative){mode, inputs, (rk_cotangent_layout)layout};
    }
    return (rk_derivative){0};
}

rk_case rk_with_derivative(rk_arena *arena, const rk_case *item, rk_derivative derivative) {
    rk_case call = *item;
    call.transformation_count = 1;
    call.transformations = RK_NEW(arena, rk_transformation, 1);
    *call.transformations = (rk_transformation){.name = names[derivative.mode],
                                                .choice = derivative.inputs | (uint32_t)derivative.layout
                                                                                  << RK_MOST_DIFFERENTIATED};
    return call;
}
