/* Cases for tests that should hold for any call. */
#ifndef RK_TESTS_RANDOM_CASE_H
#define RK_TESTS_RANDOM_CASE_H

#include "harnesses/decoder.h"

#include <glib.h>

static inline size_t operator_count(void) {
    size_t count;
    rk_operator_list(&count);
    return count;
}

/* The described operators take turns, one in each round. */
static inline rk_case random_case(rk_arena *arena, GRand *random, size_t round) {
    size_t count;
    const rk_operator *const *operators = rk_operator_list(&count);
    uint8_t bytes[200];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)g_rand_int(random);
    rk_subject subject = rk_subject_of(operators[round % count]);
    return rk_decode(arena, &subject, (rk_bytes){bytes, sizeof bytes});
}

#endif
