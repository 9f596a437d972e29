/* A case with new dtypes or attributes may cost a library fifty times a call, to build a session or a kernel.
 * Such time is matched with time for siblings of an accepted case, which reuse what was built. */
#ifndef RK_HARNESSES_SEARCH_SIBLINGS_H
#define RK_HARNESSES_SEARCH_SIBLINGS_H

#include "harnesses/search/feedback.h"

/* Starts zeroed, and lasts as long as its process. */
typedef struct rk_siblings {
    rk_arena arenas[2]; /* in turn, since a sibling shares its values with the parent that it replaces */
    unsigned parents;
    rk_case parent;
    int64_t credit; /* nanoseconds */
    bool in_hand;   /* the case that is running is one */
} rk_siblings;

/* Nanoseconds that went into something other than a usual call. */
void rk_siblings_earn(rk_siblings *siblings, uint64_t time);
/* After each case. `merit` has its status and cost, and whether it was kept. */
void rk_siblings_note(rk_siblings *siblings, const rk_search *search, rk_bytes input, const rk_case *item,
                      const rk_merit *merit);
/* False unless one is due. It lives in the search's arena. */
bool rk_siblings_next(rk_siblings *siblings, const rk_search *search, rk_case *item);

#endif
