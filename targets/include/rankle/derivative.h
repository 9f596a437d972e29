/* A derivative that a request asks for in place of the call's results. rankle/plugin.h includes this. */
#ifndef RANKLE_DERIVATIVE_H
#define RANKLE_DERIVATIVE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the reply holds. "Inputs" are the tensors that are differentiated, in order. NULL stands for a
 * derivative that the library does not claim to have. */
typedef enum rk_derivative_mode {
    RK_NO_DERIVATIVE,
    RK_UNRECORDED,   /* the results of the function that the other modes differentiate */
    RK_RECORDING,    /* the same while autograd records; NULL for a result that it does not track */
    RK_REVERSE_MODE, /* for each input, its gradient for the cotangents of the tracked results */
    RK_FORWARD_MODE, /* for each result, its tangent for the tangents of the inputs */
    /* The gradient of the dot product of reverse mode's gradients with the tangents: for each input, and then
     * for each result's cotangent. */
    RK_SECOND_ORDER,
} rk_derivative_mode;

typedef enum rk_cotangent_layout {
    RK_COTANGENT_CONTIGUOUS,
    RK_COTANGENT_STRIDED,  /* its axes lie in reverse order, with a gap after each element */
    RK_COTANGENT_EXPANDED, /* its first element stands for all, as in the gradient of a sum */
} rk_cotangent_layout;

enum { RK_MOST_DIFFERENTIATED = 24 };

typedef struct rk_derivative {
    rk_derivative_mode mode;
    /* The bit 1 << k for the kth tensor of the call, counted with lists flattened and Nones left out. Each is
     * a float or a complex tensor, and there is at least one. */
    uint32_t inputs;
    rk_cotangent_layout layout;
} rk_derivative;

static inline bool rk_differentiates(const rk_derivative *derivative, size_t tensor) {
    return tensor < RK_MOST_DIFFERENTIATED && derivative->inputs >> tensor & 1;
}

/* Tangents and cotangents are fixed, follow no pattern, and take one line of a reproducer. In row-major order
 * their elements are exp(i n^2), or the real part of that, for n from a start on. */
static inline int64_t rk_cotangent_start(size_t result) {
    return 1 + 16 * (int64_t)result;
}

static inline int64_t rk_tangent_start(size_t input) {
    return 9 + 16 * (int64_t)input;
}

static inline double rk_weight(int64_t n, bool is_imaginary_part) {
    double angle = (double)n * (double)n;
    return is_imaginary_part ? sin(angle) : cos(angle);
}

#endif
