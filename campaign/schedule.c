#include "campaign/schedule.h"

#include "harnesses/generate/choices.h"

#include <math.h>
#include <string.h>

static const double FIRST_PASS_SHARE = 0.6, MOST_FIRST_PASS = 0.75, KEPT_FROM_FIRST_PASS = 0.04,
                    LONGEST_FIRST_TURN = 2, LONGEST_TURN = 10, BLOCKS_IN_A_FINDING = 500, MOST_OVERRUN = 1.5;

static double seconds_of(const rk_scheduled *slot) {
    return slot->seconds + slot->earlier_seconds;
}

/* What an operator gained lately, and a little for any, both counting less as its time adds up. */
static double score(const rk_scheduled *slot) {
    if (slot->share > 0)
        return 0;
    if (slot->turns == 0 && slot->busy == 0)
        return 1e18 * (slot->earlier_seconds > 0 ? 1 / (1 + slot->earlier_seconds) : 1 + slot->precedence);
    return (sqrt(slot->promise) + 4) / (seconds_of(slot) + 0.1) / (slot->busy ? 1e6 * slot->busy : 1);
}

/* `lib::add` of `lib::add_.Tensor`, as a new string. */
static char *family_of(const char *name) {
    const char *colon = strrchr(name, ':'), *end = strchrnul(colon ? colon : name, '.');
    return g_strndup(name, (size_t)(end - name) - (end > name && end[-1] == '_'));
}

static int by_precedence(const void *left, const void *right) {
    double first = (*(rk_scheduled *const *)left)->precedence,
           second = (*(rk_scheduled *const *)right)->precedence;
    return (first < second) - (first > second);
}

void rk_schedule_shuffle(rk_schedule *schedule, uint64_t seed) {
    rk_choices choices = rk_choices_of_seed(seed);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (rk_scheduled *slot = schedule->slots; slot < schedule->slots + schedule->count; slot++) {
        slot->precedence = (double)rk_choose(&choices, UINT32_MAX) / UINT32_MAX;
        g_ptr_array_add(order, slot);
    }
    g_ptr_array_sort(order, by_precedence);
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < order->len; i++) {
        rk_scheduled *slot = order->pdata[i];
        char *family = family_of(slot->name);
        size_t round = GPOINTER_TO_SIZE(g_hash_table_lookup(members, family)) + 1;
        g_hash_table_insert(members, family, GSIZE_TO_POINTER(round));
        /* Drawn anew, or large families would lead each round. */
        double within = (double)rk_choose(&choices, UINT32_MAX) / UINT32_MAX;
        slot->precedence = 1 / (1 + within + (slot->is_described ? 0 : (double)round));
    }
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

rk_scheduled *rk_schedule_take(rk_schedule *schedule, GHashTable *paused, double left, double *seconds) {
    rk_scheduled *best = NULL;
    size_t waiting = 0, open = 0, begun = 0;
    double overrun = 0;
    for (rk_scheduled *slot = schedule->slots; slot < schedule->slots + schedule->count; slot++) {
        if (slot->retired)
            continue;
        open++;
        waiting += slot->turns == 0 && slot->busy == 0;
        begun += slot->turns > 0;
        overrun += slot->overrun;
        if (!(slot->busy && paused && g_hash_table_contains(paused, slot)))
            best = !best || score(slot) > score(best) ? slot : best;
    }
    if (!best)
        return NULL;
    double all = left * schedule->jobs;
    /* Those that wait will need triage as the others did, and the last of them must still get a turn. */
    schedule->length = MAX(schedule->length, left);
    double for_pass = MAX(left - KEPT_FROM_FIRST_PASS * schedule->length, left / 4) * schedule->jobs;
    double each = for_pass / (double)MAX(waiting, 1), usual_overrun = overrun / (double)MAX(begun, 1);
    double wanted = waiting ? MIN(MIN(FIRST_PASS_SHARE * each, MOST_FIRST_PASS * each - usual_overrun),
                                  LONGEST_FIRST_TURN)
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
    slot->overrun = slot->turns ? slot->overrun : MAX(taken - granted, 0);
    /* A first turn's blocks are mostly those that any case reaches. */
    slot->promise = slot->turns++ ? (slot->promise + 3 * rate) / 4 : rate / 4;
    slot->findings += findings;
    slot->seconds += seconds;
    slot->busy--;
}
