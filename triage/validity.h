/* Whether a library's own checker or shape inference takes a call. A library has that opinion if its folder
 * in targets/ has a validity_*.py. The script finds the plug-in's reproducer beside it, as call.py, and ends
 * with a line "valid: REASON" or "invalid: REASON" if it can tell. */
#ifndef RK_TRIAGE_VALIDITY_H
#define RK_TRIAGE_VALIDITY_H

#include "triage/investigation.h"
#include "triage/reproduce/runner.h"

/* Sets the finding's `input` and `validity`, unless they are known or the library cannot tell. */
void rk_ask_library_of_validity(rk_finding *finding, const rk_conclusion *conclusion, rk_worker *worker,
                                rk_runner *runner);

#endif
