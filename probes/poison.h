/* The bytes that fill fresh memory. Repeated, those of an even poison make tiny negative floats, which any
 * addition changes, and negative integers. Those of an odd one make huge positive floats, which change any
 * sum. Neither makes a NaN, a valid pointer or a value that a kernel is likely to write. */
#ifndef RK_PROBES_POISON_H
#define RK_PROBES_POISON_H

#include <stdint.h>

static inline uint8_t rk_poison_byte(uint8_t poison, unsigned step) {
    return (uint8_t)((poison % 2 ? 0x50U : 0xa0U) + (poison / 2U + step) % 16);
}

static inline uint8_t rk_poison_fresh(uint8_t poison) {
    return rk_poison_byte(poison, 0);
}

/* Differs from block to block, so that a copy from one block's slack to another's is noticed. */
static inline uint8_t rk_poison_canary(uint8_t poison, unsigned block) {
    return rk_poison_byte(poison, 1 + block % 15);
}

#endif
