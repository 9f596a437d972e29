/* What the comparison before a branch has compared. */
#ifndef RK_PROBES_COVERAGE_OPERANDS_H
#define RK_PROBES_COVERAGE_OPERANDS_H

#include "probes/comparisons.h"
#include "probes/coverage/cursor.h"

/* Moves the cursor from a branch to the instruction that sets its flags. */
bool rk_find_comparison(rk_cursor *cursor);
/* `machine` has stopped at the branch. False if the operands are gone by then, or of no kind that is logged.
 * Safe in a signal handler. */
bool rk_read_operands(const rk_cursor *branch, const mcontext_t *machine, rk_comparison *comparison);

#endif
