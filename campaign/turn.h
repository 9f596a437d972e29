/* One job's turn on one operator: what job.c and the engines' drivers share. */
#ifndef RK_CAMPAIGN_TURN_H
#define RK_CAMPAIGN_TURN_H

#include "campaign/state.h"

typedef struct rk_turn {
    rk_job *job;
    rk_scheduled *slot; /* NULL for a turn of an earlier run */
    const char *name;
    char *corpus, *folder, *queue, *inbox;
    double seconds; /* for fuzzing and triage, though triage that has begun is finished */
    gint64 opened;  /* moves on by the time that it has waited in a queue */
    uint32_t donors_done;
    rk_counts counts;
    size_t findings; /* new ones */

    /* Where triage has a thread of its own. */
    gint64 paused;
    void *search;                   /* what the board held for its operator then */
    double last_triage, all_triage; /* seconds on that thread */
} rk_turn;

/* Makes the turn's folders, in `folder`. */
rk_turn *rk_turn_new(rk_job *job, const char *name, const char *folder, GError **error);
void rk_turn_free(rk_turn *turn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_turn, rk_turn_free)

/* Between the two, the job's worker may fuzz other operators, and only triage counts in the turn's time. */
void rk_turn_pause(rk_turn *turn);
void rk_turn_resume(rk_turn *turn);
/* Whether its inbox has a case. */
bool rk_turn_awaits_triage(const rk_turn *turn);

double rk_turn_elapsed(const rk_turn *turn);
bool rk_turn_is_over(const rk_turn *turn);
/* The FUZZ command for what is left of the turn, with the skip conditions known by now. */
const Rk__Pb__Command *rk_turn_command(rk_turn *turn, rk_arena *arena);
/* Moves what the board has counted, and `seconds` of fuzzing, into the operator's figures. */
void rk_turn_book(rk_turn *turn, double seconds);
/* Moves the Cases that the worker has kept from the queue into the corpus. */
bool rk_turn_harvest(rk_turn *turn, GError **error);
bool rk_turn_triage_case(rk_turn *turn, const rk_case *item, rk_event event, rk_triaged *triaged,
                         GError **error);
/* Triages each case in the inbox, and removes it. `count` may be NULL. */
bool rk_turn_triage(rk_turn *turn, size_t *count, GError **error);

/* Fuzzes until the turn is over, or has something for the job's triage queue (turn_libfuzzer.c, turn_afl.c).
 */
bool rk_turn_with_libfuzzer(rk_turn *turn, GError **error);
bool rk_turn_with_afl(rk_turn *turn, GError **error);

#endif
