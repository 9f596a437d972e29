/* Shares a campaign's time among its operators: a short first pass for each, then more for those that still
 * gain. Nothing here locks. */
#ifndef RK_CAMPAIGN_SCHEDULE_H
#define RK_CAMPAIGN_SCHEDULE_H

#include "campaign/stats.h"

typedef struct rk_scheduled {
    const char *name, *op;
    rk_figures figures; /* of this run */
    double seconds;     /* in turns of this run, triage included */
    double earlier_seconds;
    double overrun; /* by how much its first turn was longer than it was granted */
    double promise; /* blocks and findings a second, lately */
    size_t findings;
    unsigned turns, busy;
    _Atomic uint32_t donors_done; /* findings of other operators that have been tried on it */
    double share;                 /* of all the time, if it has a fixed one; otherwise 0 */
    double precedence;            /* in the first pass, from 0 up to 1: the highest goes first */
    bool is_described, retired;
} rk_scheduled;

typedef struct rk_schedule {
    rk_scheduled *slots;
    size_t count;
    unsigned jobs;
    double shortest_turn;
    double length; /* the most seconds that have been left */
} rk_schedule;

/* Orders the first pass, so that however early it ends it has been a fair sample. The operators that a
 * description gives a reference come first, and then one overload of each other operator, a second, and so
 * on; each of those at random. */
void rk_schedule_shuffle(rk_schedule *schedule, uint64_t seed);
/* The operator to fuzz next, and for how long, out of the `left` seconds of the campaign. NULL if none is
 * left but those in the set `paused`, which may be NULL. */
rk_scheduled *rk_schedule_take(rk_schedule *schedule, GHashTable *paused, double left, double *seconds);
/* Ends a turn, which was `granted` so many seconds and has `taken` so many. */
void rk_schedule_return(rk_scheduled *slot, double granted, double taken, uint64_t blocks, size_t findings);

#endif
