/* The functions and blocks of a target that stored Cases reach. */
#ifndef RK_CAMPAIGN_COVERAGE_BLOCKS_H
#define RK_CAMPAIGN_COVERAGE_BLOCKS_H

#include "host/worker.h"

typedef struct rk_replays {
    size_t cases;
    size_t deaths;     /* what such a case reached is counted, if the probe saw it before the end */
    size_t failures;   /* the deaths that would be findings */
    size_t unmeasured; /* the other deaths, and files that are no Case */
} rk_replays;

/* Runs each Case of a folder. With `replays`, it adds to those counts, and names on standard error what
 * failed or was not measured. */
bool rk_replay_folder(rk_worker *worker, const char *folder, rk_replays *replays, GError **error);

typedef struct rk_reached_function {
    const char *module; /* the file's name, with no folder; interned, as the next is */
    const char *name;   /* NULL where there is no symbol */
    uint64_t address;
    size_t blocks;
    size_t all_blocks; /* reached or not; 0 if the library's warm-up had entered it */
    bool is_own;       /* the warm-up had not, and few of the campaign's other operators do */
} rk_reached_function;

/* A branch that has gone one way only, and so keeps `blocks` of its function from being reached. */
typedef struct rk_held_back {
    const rk_reached_function *function;
    uint64_t address;
    size_t blocks;
    const char *text; /* the comparison and the branch; interned */
} rk_held_back;

typedef struct rk_reach {
    rk_replays replays;
    size_t blocks, function_count, barrier_count;
    size_t own_blocks, all_own_blocks; /* in its own functions: those reached, and all */
    rk_reached_function *functions;    /* by module and address */
    rk_held_back *barriers;            /* those that hold most back come first */
} rk_reach;

/* Starts a worker of its own, since a breakpoint fires once. What loading the library and warming it up reach
 * is left out. The result lives in the arena. Which functions are its own is left to the caller. */
bool rk_measure_reach(const rk_target *target, const char *folder, rk_arena *arena, rk_reach *reach,
                      GError **error);

#endif
