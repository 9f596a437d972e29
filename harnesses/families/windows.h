/* What the descriptions of convolutions and pools share. */
#ifndef RK_HARNESSES_FAMILIES_WINDOWS_H
#define RK_HARNESSES_FAMILIES_WINDOWS_H

#include "harnesses/families/networks.h"
#include "kernels/networks/window.h"

void rk_generate_convolution(rk_draft *draft, bool transposed);
void rk_generate_pool(rk_draft *draft, rk_dtypes allowed, bool dilated);

/* False if the case has no valid window. */
bool rk_window_of(rk_arena *arena, const rk_case *item, rk_window *window);

const char *rk_undefined_convolution(const rk_case *item, const rk_arrays *reference);
const char *rk_undefined_pool(const rk_case *item, const rk_arrays *reference);
void rk_tolerate_convolution(rk_tolerance *query);

/* Translations (windows_native.c). The tf:: operators have their channels last. */

bool rk_convolution_to_tf(rk_arena *arena, const rk_case *home, rk_case *native);
bool rk_convolution_to_aten(rk_arena *arena, const rk_case *home, rk_case *native);
bool rk_pool_to_tf(rk_arena *arena, const rk_case *home, rk_case *native);
/* `dilated` says whether the native operator takes a dilation. */
bool rk_pool_to_aten(rk_arena *arena, const rk_case *home, rk_case *native, bool dilated);

#endif
