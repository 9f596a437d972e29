/* Tells a fault from a call that runs out of time or memory because it asks for a lot. */
#ifndef RK_TRIAGE_WORKLOAD_H
#define RK_TRIAGE_WORKLOAD_H

#include "case/case.h"

/* Whether the inputs are large, or the sizes and the numbers that may be counts multiply to millions. */
bool rk_case_is_huge_work(const rk_case *item);

#endif
