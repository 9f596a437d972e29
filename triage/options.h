/* What triage is asked to do, and within which limits. */
#ifndef RK_TRIAGE_OPTIONS_H
#define RK_TRIAGE_OPTIONS_H

#include "case/case.h"
#include "host/target.h"

typedef struct rk_triage_options {
    const rk_target *target;
    const rk_target *against; /* or NULL */
    const char *folder;       /* the campaign; findings that it already has are counted on, not made again */
    unsigned oracles;         /* RK_ORACLE_ bits */
    unsigned milliseconds;    /* a case that runs longer hangs */
    size_t cap;               /* 0 for the default */
    const char *const *suppression_files; /* ending in NULL; may be NULL */
    /* Asked between replays. Once it is true, triage cuts minimising and explaining short, and writes what it
     * has. */
    bool (*hurry)(void *context);
    /* Optional. Where slow cases would take more than `slow_seconds` in all, one that may hang goes here, to
     * be handed in later. */
    bool (*defer)(void *context, const char *name, const rk_case *item, GError **error);
    double slow_seconds;
    void *context;
} rk_triage_options;

#endif
