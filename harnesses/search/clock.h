/* The clock by which a fuzzing process shares out its time. */
#ifndef RK_HARNESSES_SEARCH_CLOCK_H
#define RK_HARNESSES_SEARCH_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t rk_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
