/* Cases of millions of elements, where counters saturate, sums drift and sizes no longer fit a float. */
#ifndef RK_HARNESSES_SEARCH_LARGE_H
#define RK_HARNESSES_SEARCH_LARGE_H

#include "case/case.h"
#include "harnesses/generate/choices.h"

/* Ends the signature of a fault that a large case shows. */
#define RK_LARGE_MARK " (large)"

/* Calls that differ only in one extent. Their long tensors are fills. */
typedef struct rk_enlarged {
    /* Small, and the second longer. They show cheaply whether the library takes such a call, and whether its
     * results grow with it. */
    rk_case rehearsals[2];
    rk_case modest; /* just over a million elements */
    rk_case large;  /* mostly beyond 2^24, which is as far as a float32 counts */
} rk_enlarged;

/* Stretches a call along one axis, or makes its square matrices large. False if it has no such form. */
bool rk_enlarge(rk_arena *arena, const rk_case *item, rk_choices *choices, rk_enlarged *enlarged);

/* Whether it has so many elements that every call of it is dear. */
static inline bool rk_case_is_large(const rk_case *item) {
    return rk_case_elements(item) >= 1 << 20;
}

#endif
