/* Stands in for the rest of this folder on a processor other than x86-64. */
#include "probes/comparisons.h"
#include "probes/coverage.h"

rk_status rk_coverage_start(const char *const *libraries, rk_message *message) {
    (void)libraries;
    return RK_FAIL(message, RK_UNSUPPORTED, "coverage needs an x86-64 processor");
}

size_t rk_coverage_count(void) {
    return 0;
}

void rk_coverage_catch_up(void) {}

void rk_coverage_collect(uint8_t *map, size_t size) {
    (void)map;
    (void)size;
}

rk_block rk_coverage_block(size_t index) {
    (void)index;
    return (rk_block){.module = ""};
}

size_t rk_coverage_function_blocks(size_t index) {
    (void)index;
    return 0;
}

bool rk_coverage_barrier(size_t index, rk_barrier *barrier) {
    (void)index;
    (void)barrier;
    return false;
}

void rk_comparisons_ignore_known(void) {}

size_t rk_comparisons_begin(rk_comparison *log, size_t capacity) {
    (void)log;
    (void)capacity;
    return 0;
}

size_t rk_comparisons_end(void) {
    return 0;
}
