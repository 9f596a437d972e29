/* A stream of choices, read from bytes or from a seed. Zero is always the plainest choice, and is what a
 * stream gives once its bytes run out. */
#ifndef RK_HARNESSES_GENERATE_CHOICES_H
#define RK_HARNESSES_GENERATE_CHOICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rk_choices {
    const uint8_t *bytes;
    size_t left;
    bool seeded;
    uint64_t state;
} rk_choices;

rk_choices rk_choices_of_bytes(const uint8_t *bytes, size_t size);
/* Never runs out. */
rk_choices rk_choices_of_seed(uint64_t seed);

/* In [0, count); 0 when `count` is 0. */
uint64_t rk_choose(rk_choices *choices, uint64_t count);

/* A quick hash, the same on every run. */
uint64_t rk_hash(uint64_t seed, const void *bytes, size_t size);

#endif
