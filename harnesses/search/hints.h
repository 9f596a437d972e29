/* Comparison feedback. Now and then a case runs with its comparisons logged. Those that fit a number or a
 * word of the case, and those that a new rejection tells of, are hints, and each is tried in a few ways. */
#ifndef RK_HARNESSES_SEARCH_HINTS_H
#define RK_HARNESSES_SEARCH_HINTS_H

#include "harnesses/search/feedback.h"

/* Before a case runs. If it is true, the case is traced, and so slow, until rk_end_trace. */
bool rk_begin_trace(rk_search *search);
void rk_end_trace(rk_search *search, const rk_case *item);

/* After each case: suggests the next one, if hints are due a turn. */
void rk_follow_hints(rk_search *search, rk_bytes input, const rk_case *item, const rk_merit *merit);

#endif
