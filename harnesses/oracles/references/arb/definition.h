/* How the module defines a function. */
#ifndef RK_HARNESSES_ORACLES_REFERENCES_ARB_DEFINITION_H
#define RK_HARNESSES_ORACLES_REFERENCES_ARB_DEFINITION_H

#include "harnesses/oracles/references/arb/function.h"

/* Arb is part of FLINT from version 3. */
#if __has_include(<flint/acb.h>)
#include <flint/acb.h>
#include <flint/acb_hypgeom.h>
#include <flint/arb_hypgeom.h>
#else
#include <acb.h>
#include <acb_hypgeom.h>
#include <arb_hypgeom.h>
#endif

#include <math.h>

typedef struct rk_definition {
    rk_function function; /* first, so that it leads to the rest */
    /* `x` has an item for each argument, and is not `y`. Real arguments have an imaginary part of exactly 0.
     */
    void (*compute)(acb_ptr y, acb_srcptr x, slong bits);
    /* What is known without computing. NULL, or RK_POINT_REGULAR, leaves it to `compute`. */
    rk_point_kind (*classify)(const rk_point *point);
} rk_definition;

/* Each ends in {0}. */
extern const rk_definition rk_elementary_functions[], rk_activation_functions[], rk_special_functions[],
    rk_polynomials[];

static inline double rk_real_argument(const rk_point *point, int index) {
    return point->arguments[index].real;
}

static inline double rk_argument_size(const rk_point *point, int index) {
    return hypot(point->arguments[index].real, point->arguments[index].imaginary);
}

static inline rk_point_kind rk_regular_if(bool condition) {
    return condition ? RK_POINT_REGULAR : RK_POINT_OPEN;
}

static inline double rk_scale_one(const rk_point *point) {
    (void)point;
    return 1;
}

static inline void rk_clear_ball(acb_t *ball) {
    acb_clear(*ball);
}

/* A ball that is 0, and lasts to the end of its block. */
#define RK_BALL(name)                                                                                        \
    __attribute__((cleanup(rk_clear_ball))) acb_t name;                                                      \
    acb_init(name)

#endif
