/* Changing a case so that a number or a word which the library has seen in it becomes one that the library
 * was looking for, as Redqueen and AFL++'s CmpLog do with bytes. */
#ifndef RK_HARNESSES_SEARCH_SUBSTITUTE_H
#define RK_HARNESSES_SEARCH_SUBSTITUTE_H

#include "harnesses/generate/draft.h"
#include "probes/comparisons.h"

/* The first operand of `wish` is what was seen, and the second what was looked for. */

/* About how many different cases rk_substitute can usefully make of it; 0 if it fits nothing in `item`. */
unsigned rk_substitutions(const rk_case *item, const rk_comparison *wish);
/* Makes one of them, of the draft's case, which may then fail the gate. False if it changed nothing. */
bool rk_substitute(rk_draft *draft, const rk_comparison *wish);

#endif
