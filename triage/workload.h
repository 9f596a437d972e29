/* Tells a fault from a call that runs out of time or memory because it asks for a lot. */
#ifndef RK_TRIAGE_WORKLOAD_H
#define RK_TRIAGE_WORKLOAD_H

#include "case/case.h"

/* Whether the inputs are large, or the sizes and the numbers that may be counts multiply to millions. */
bool rk_case_is_huge_work(const rk_case *item);
/* The same, or an element of a long tensor is that great: an elementwise operator may take each for a count.
 * That excuses time, but no memory. */
bool rk_case_may_run_long(const rk_case *item);

#endif
