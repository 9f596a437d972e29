/* One step of fuzzing, whatever the engine: skip, run, show features, judge, report. */
#ifndef RK_HARNESSES_LOOP_H
#define RK_HARNESSES_LOOP_H

#include "harnesses/condition.h"
#include "harnesses/engines/host.h"
#include "harnesses/oracles/schedule.h"
#include "harnesses/search/clock.h"
#include "harnesses/search/siblings.h"

typedef struct rk_skip {
    const rk_condition *condition;
    uint64_t until_trial; /* skips left before a case is let through */
    uint64_t period;      /* about how many there are from one such trial to the next */
    unsigned passes;
    bool is_of_cost; /* it was learned from cases that were slow, or wanted much memory */
    uint64_t hash;   /* of the operator and the condition */
} rk_skip;

typedef struct rk_loop {
    rk_host *host;
    const Rk__Pb__Burst *burst;
    rk_subject subject;
    rk_oracle_schedule schedule;
    rk_skip *skips;
    rk_arena arena; /* the case in hand; the engine's mutator may use it between steps */
    rk_choices choices;
    rk_search search;
    rk_siblings siblings;
    uint64_t structures;       /* cases that were checked thoroughly for their structure */
    uint64_t started, judging; /* nanoseconds */
    uint64_t enlarging;        /* the time that large cases have taken */
    uint64_t earned_until;     /* how much of its time has been credited to large cases */
    uint64_t last_call;        /* nanoseconds that the library took over the last case; 0 if it was skipped */
    bool last_accepted;
    bool found_wrong; /* a new wrong result waits for triage */
} rk_loop;

/* Before the fork. The loop points into `command`, and what it needs lives in `arena`. */
rk_status rk_loop_open(rk_loop *loop, rk_host *host, rk_arena *arena, const Rk__Pb__Command *command,
                       rk_message *message);
/* In the child, before its first step. */
void rk_loop_enter(rk_loop *loop);
/* Whether the burst's time or runs are used up, it has something for triage, or the command has said to stop.
 */
bool rk_loop_is_over(const rk_loop *loop);
/* `item` is what `input` decodes to. One that is `stored` in the corpus keeps its place in the engine's. */
void rk_loop_step(rk_loop *loop, rk_bytes input, const rk_case *item, bool stored);
/* Runs a case that is not the engine's, and asks the references about it. True if it is accepted, and no
 * wrong result. */
bool rk_loop_run_aside(rk_loop *loop, const rk_case *item);
/* Hands a case to the command, as a file in `folder` whose name starts with `event`. */
void rk_loop_write_case(rk_loop *loop, const char *folder, const char *event, const rk_case *item);
/* Leaves the input in hand where it outlives a crash. */
void rk_board_publish(rk_board *board, rk_bytes input);
/* Those of small cases. */
void rk_loop_set_limits(rk_loop *loop);
/* In the parent, after a child has ended: hands the case that it died in, if any, to triage. */
void rk_loop_note_end(rk_loop *loop);

#endif
