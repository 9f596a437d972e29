/* SanitizerCoverage's inline 8-bit counters. */
#include "probes/coverage.h"
#include "probes/coverage/region.h"

#include <emmintrin.h>

enum { LANES = sizeof(__m128i), STRIDE = 4 * LANES };

/* A bit for each of STRIDE counters that is not zero, and that `hidden` does not hide. */
static uint64_t live_counters(const uint8_t *counters, const uint8_t *hidden) {
    __m128i parts[STRIDE / LANES], any = _mm_setzero_si128(), zero = any;
    for (size_t i = 0; i < STRIDE / LANES; i++) {
        parts[i] = _mm_andnot_si128(_mm_loadu_si128((const __m128i *)hidden + i),
                                    _mm_loadu_si128((const __m128i *)counters + i));
        any = _mm_or_si128(any, parts[i]);
    }
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(any, zero)) == UINT16_MAX)
        return 0;
    uint64_t idle = 0;
    for (size_t i = 0; i < STRIDE / LANES; i++)
        idle |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(parts[i], zero)) << i * LANES;
    return ~idle;
}

static void take_counter(const rk_region *region, size_t index, uint8_t *map, size_t size) {
    rk_code_offset place = region->first + (rk_code_offset)index;
    if (!region->seen[index]) {
        rk_journal_add(RK_MARK_REACHED, place);
        region->seen[index] = UINT8_MAX;
    }
    if (map) {
        uint8_t *cell = &map[place & (size - 1)];
        unsigned sum = *cell + region->start[index];
        *cell = (uint8_t)(sum > UINT8_MAX ? UINT8_MAX : sum);
        region->start[index] = 0;
    }
}

void rk_coverage_collect(uint8_t *map, size_t size) {
    static const uint8_t nothing[STRIDE];
    for (const rk_region *region = rk_regions; region < rk_regions + rk_region_count; region++) {
        if (!region->seen)
            continue;
        const uint8_t *counters = region->start, *seen = region->seen;
        size_t i = 0, count = region->size;
        for (; i + STRIDE <= count; i += STRIDE)
            for (uint64_t live = live_counters(counters + i, map ? nothing : seen + i); live;
                 live &= live - 1)
                take_counter(region, i + (size_t)__builtin_ctzll(live), map, size);
        for (; i < count; i++)
            if (counters[i])
                take_counter(region, i, map, size);
    }
}
