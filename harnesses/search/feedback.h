/* What a case that has run tells the mutator: whether it is a good parent, and which cases to run next. */
#ifndef RK_HARNESSES_SEARCH_FEEDBACK_H
#define RK_HARNESSES_SEARCH_FEEDBACK_H

#include "harnesses/engines/board.h"
#include "harnesses/engines/channel.h"

/* The search of one fuzzing process. What it points to is the loop's. */
typedef struct rk_search {
    rk_arena *arena;
    rk_board *board;
    const Rk__Pb__Burst *burst;
    const rk_subject *subject;
    rk_choices *choices;
    unsigned abilities; /* the plug-in's */
    uint64_t steps;
} rk_search;

typedef struct rk_merit {
    rk_status status;
    bool stored;         /* it came from the corpus */
    bool novel;          /* it reached new blocks */
    bool kept;           /* fuzzing is guided, and it was new in blocks or in how it was treated */
    uint64_t cost;       /* nanoseconds */
    const char *message; /* of a rejection */
} rk_merit;

enum { RK_USUAL_COST = 20000 };
/* The nanoseconds that a case takes: those `measured`, or a guess from its size where that is 0 or where a
 * fixed number of runs must not depend on the clock. */
uint64_t rk_cost_of(const rk_search *search, const rk_case *item, uint64_t measured);
/* Whether a custom operator, whose rules the generator does not know, has yet to accept a call. */
bool rk_seeks_first_call(const rk_search *search);
/* `item` is what `input` decodes to. */
void rk_feed_back(rk_search *search, rk_bytes input, const rk_case *item, const rk_merit *merit);

#endif
