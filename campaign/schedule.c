#include "campaign/schedule.h"

#include <math.h>

static const double FIRST_PASS_SHARE = 0.6, LONGEST_FIRST_TURN = 2, LONGEST_TURN = 10,
                    BLOCKS_IN_A_FINDING = 500, MOST_OVERRUN = 1.5;

static double seconds_of(const rk_scheduled *slot) {
    return slot->seconds + slot->earlier_seconds;
}

/* What an operator gained lately, and a little for any, both counting less as its time adds up. */
static double score(const rk_scheduled *slot) {
    if (slot->share > 0)
        return 0;
    if (slot->turns == 0 && slot->busy == 0)
        return 1e18 / (1 + slot->earlier_seconds);
    return (sqrt(slot->promise) + 4) / (seconds_of(slot) + 0.1) / (slot->busy ? 1e6 * slot->busy : 1);
}

/* One with a fixed share that it has not had yet, or NULL. */
static rk_scheduled *most_owed(rk_schedule *schedule) {
    double total = 0;
    for (size_t i = 0; i < schedule->count; i++)
        total += schedule->slots[i].seconds;
    for (rk_scheduled *slot = schedule->slots; slot < schedule->slots + schedule->count; slot++)
        if (!slot->retired && !slot->busy && slot->seconds < slot->share * total)
            return slot;
    return NULL;
}

rk_scheduled *rk_schedule_take(rk_schedule *schedule, double left, double *seconds) {
    rk_scheduled *best = NULL;
    size_t waiting = 0, open = 0;
    for (rk_scheduled *slot = schedule->slots; slot < schedule->slots + schedule->count; slot++) {
        if (slot->retired)
            continue;
        open++;
        waiting += slot->turns == 0 && slot->busy == 0;
        best = !best || score(slot) > score(best) ? slot : best;
    }
    if (!best)
        return NULL;
    double all = left * schedule->jobs;
    double wanted = waiting ? MIN(FIRST_PASS_SHARE * all / (double)waiting, LONGEST_FIRST_TURN)
                            : MIN(MAX(all / (double)open / 2, seconds_of(best) / 2), LONGEST_TURN);
    rk_scheduled *owed = most_owed(schedule);
    best = owed ? owed : best;
    if (best->share > 0)
        wanted = MIN(best->share * all / 2, LONGEST_TURN);
    *seconds = MIN(left, MAX(wanted, schedule->shortest_turn));
    best->busy++;
    return best;
}

void rk_schedule_return(rk_scheduled *slot, double granted, double taken, uint64_t blocks, size_t findings) {
    /* One long investigation must not cost an operator all of its later turns. */
    double seconds = MIN(taken, MOST_OVERRUN * granted);
    double rate = ((double)blocks + BLOCKS_IN_A_FINDING * (double)findings) / MAX(seconds, 0.01);
    /* A first turn's blocks are mostly those that any case reaches. */
    slot->promise = slot->turns++ ? (slot->promise + 3 * rate) / 4 : rate / 4;
    slot->findings += findings;
    slot->seconds += seconds;
    slot->busy--;
}
