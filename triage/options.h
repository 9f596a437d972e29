/* What triage is asked to do, and within which limits. */
#ifndef RK_TRIAGE_OPTIONS_H
#define RK_TRIAGE_OPTIONS_H

#include "host/target.h"

typedef struct rk_triage_options {
    const rk_target *target;
    const rk_target *against; /* or NULL */
    const char *folder;       /* the campaign; findings that it already has are counted on, not made again */
    unsigned oracles;         /* RK_ORACLE_ bits */
    unsigned milliseconds;    /* a case that runs longer hangs */
    size_t cap;               /* 0 for the default */
    bool rations_slow;        /* no slow case is examined once such cases have taken `slow_seconds` */
    double slow_seconds;
    const char *const *suppression_files; /* ending in NULL; may be NULL */
    /* Asked between replays. Once it is true, triage cuts minimising and explaining short, and writes what it
     * has. */
    bool (*hurry)(void *context);
    void *context;
} rk_triage_options;

#endif
