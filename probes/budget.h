/* Counts the big blocks that a case holds, against its cap. Threads may share it. */
#ifndef RK_PROBES_BUDGET_H
#define RK_PROBES_BUDGET_H

#include "probes/checker.h"

/* Smaller blocks are not counted. */
#define RK_BUDGET_BIG ((size_t)32 << 10)

void rk_budget_begin(size_t cap);
rk_checker_usage rk_budget_end(void);
/* False if the cap refuses; the first refusal of a case leaves a line in the log. While a model loads, a
 * request far out of proportion does not return. */
bool rk_budget_take(size_t size);
void rk_budget_give_back(size_t size);
/* Counts as refused a block that the cap allows, but the system does not. */
void rk_budget_refuse(size_t size);

#endif
