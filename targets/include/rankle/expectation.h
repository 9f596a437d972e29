/* What a reproducer asserts about a wrong result. rankle/plugin.h includes this. */
#ifndef RANKLE_EXPECTATION_H
#define RANKLE_EXPECTATION_H

#include <dlpack/dlpack.h>

typedef struct rk_expectation {
    size_t output; /* which result, counted as rk_reply.output counts them */
    DLTensor tensor;
    int64_t element;  /* row-major position of the element that differs; -1 when the shape or dtype does */
    double tolerance; /* for that element, absolute */
} rk_expectation;

#endif
