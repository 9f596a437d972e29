/* The geometry that convolutions and pools share. Their tensors are [batch, channels, spatial axes...]. */
#ifndef RANKLE_WINDOW_H
#define RANKLE_WINDOW_H

#include <rankle/call.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RK_WINDOW_ATTRS "auto_pad dilations kernel_shape pads strides"

enum { RK_MAX_SPATIAL = 3 };

typedef enum rk_padding { RK_PAD_EXPLICIT, RK_PAD_SAME_UPPER, RK_PAD_SAME_LOWER, RK_PAD_VALID } rk_padding;

typedef struct rk_window {
    rk_shape kernel; /* its rank is the number of spatial axes */
    int64_t input[RK_MAX_SPATIAL], output[RK_MAX_SPATIAL];
    int64_t strides[RK_MAX_SPATIAL], dilations[RK_MAX_SPATIAL];
    int64_t before[RK_MAX_SPATIAL], after[RK_MAX_SPATIAL]; /* pads, whether given or derived */
    int64_t extra[RK_MAX_SPATIAL];                         /* a transposed window's output_padding */
    rk_padding padding;
    bool ceil_mode;
    bool transposed;
    bool clamped; /* a derived padding came out negative, and is taken as 0 */
} rk_window;

/* Reads the window over input 0. The kernel is that of the weights, input 1, or else `kernel_shape`. A number
 * beyond 32 bits is unsupported, so that no arithmetic on a window overflows. Allocates nothing. */
rk_status rk_window_read(rk_call *call, bool transposed, rk_window *window);

rk_shape rk_window_output_shape(const rk_window *window, int64_t batch, int64_t channels);

#ifdef __cplusplus
}
#endif
#endif
