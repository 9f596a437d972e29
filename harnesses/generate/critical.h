/* Values where mathematical functions and conversions tend to go wrong. */
#ifndef RK_HARNESSES_GENERATE_CRITICAL_H
#define RK_HARNESSES_GENERATE_CRITICAL_H

#include "harnesses/generate/draft.h"

typedef enum rk_critical_family {
    RK_NEAR_ONE,     /* 1 and -1, where many domains end */
    RK_NEAR_ZERO,    /* down to where 1 + x is 1 */
    RK_GAMMA_POLES,  /* whole numbers and halves, mostly negative */
    RK_RIGHT_ANGLES, /* multiples of pi / 2 */
    RK_THRESHOLDS,   /* where an exponential or a power leaves the range of the dtype, or of its precision */
    RK_CRITICAL_FAMILIES,
} rk_critical_family;

/* For a float dtype, a point of the family or a neighbour of one. For an integer dtype, whatever the family,
 * a value that is just too long for some float. */
rk_scalar rk_draw_critical(rk_draft *draft, rk_dtype dtype, rk_critical_family family);

#endif
