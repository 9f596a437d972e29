/* Block coverage of loaded libraries. One that was built with SanitizerCoverage is read through its own
 * counters; any other gets a one-shot breakpoint on each block that can be reached next. */
#ifndef RK_PROBES_COVERAGE_H
#define RK_PROBES_COVERAGE_H

#include <rankle/tensor.h>

/* Watches every loaded object whose file name starts with one of `libraries`, which ends in NULL. Call it
 * once, while one thread runs. RK_UNSUPPORTED, with the reason, where there can be no coverage. Load the
 * libraries with RTLD_NOW, so that it can tell where their calls lead. Watched code moves to anonymous
 * memory: name its addresses through the dynamic linker, not /proc/self/maps. */
rk_status rk_coverage_start(const char *const *libraries, rk_message *message);

/* How many different blocks this process, and all that it forked, have reached since the start. It is one
 * load, so a case's merit is the difference across it. 0 before rk_coverage_start. */
size_t rk_coverage_count(void);

/* In a process that forks: takes over what its children reached, so that the next one does not trap there. */
void rk_coverage_catch_up(void);

/* After a case: adds the blocks that SanitizerCoverage's counters show to those reached. With a `map`, whose
 * `size` is a power of two, it also adds the counters into the map and clears them, as libFuzzer would. */
void rk_coverage_collect(uint8_t *map, size_t size);

typedef struct rk_block {
    const char *module; /* the object's path */
    uint64_t address;   /* in that file's own address space */
    uint64_t function;  /* the start of the function that holds it */
} rk_block;

/* The block that was reached `index`th, for an index below rk_coverage_count(). */
rk_block rk_coverage_block(size_t index);

/* How many blocks the function of that block has, reached or not. Those behind a jump table are counted once
 * the table has been read. */
size_t rk_coverage_function_blocks(size_t index);

/* A branch that has only ever gone one way. */
typedef struct rk_barrier {
    uint64_t address;
    size_t blocks; /* the unreached ones of its function that the other way leads to */
    char text[96]; /* the comparison and the branch, disassembled */
} rk_barrier;

/* False unless the block that was reached `index`th ends in one. */
bool rk_coverage_barrier(size_t index, rk_barrier *barrier);

#endif
