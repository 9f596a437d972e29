#include "harnesses/generate/choices.h"

#include <string.h>

static uint64_t scramble(uint64_t value) {
    __uint128_t product = (__uint128_t)value * (value ^ 0xE7037ED1A0B428DB);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

rk_choices rk_choices_of_bytes(const uint8_t *bytes, size_t size) {
    return (rk_choices){.bytes = bytes, .left = size};
}

rk_choices rk_choices_of_seed(uint64_t seed) {
    return (rk_choices){.seeded = true, .state = scramble(seed + 0x9E3779B97F4A7C15)};
}

uint64_t rk_choose(rk_choices *choices, uint64_t count) {
    if (count <= 1)
        return 0;
    if (choices->seeded)
        return (uint64_t)((__uint128_t)scramble(choices->state += 0xA0761D6478BD642F) * count >> 64);
    uint64_t value = 0;
    for (uint64_t range = count - 1; range && choices->left; range >>= 8, choices->left--)
        value = value << 8 | *choices->bytes++;
    return value % count;
}

uint64_t rk_hash(uint64_t seed, const void *bytes, size_t size) {
    uint64_t hash = seed + size;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        /* A copy of a fixed size needs no call. */
        if (size - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        for (size_t i = at; size - at < sizeof word && i < size; i++)
            word |= (uint64_t)((const uint8_t *)bytes)[i] << 8 * (i - at);
        hash = scramble((hash ^ word) + 0x9E3779B97F4A7C15);
    }
    return scramble(hash + 0x9E3779B97F4A7C15);
}
