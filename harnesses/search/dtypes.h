/* A library has a copy of a kernel for each dtype, so a path that is new in one is likely to be new in the
 * others. */
#ifndef RK_HARNESSES_SEARCH_DTYPES_H
#define RK_HARNESSES_SEARCH_DTYPES_H

#include "harnesses/search/feedback.h"

/* After each case. Whenever new blocks have stopped coming, it suggests the next favoured case in every
 * dtype.
 */
void rk_sweep_dtypes(rk_search *search, const rk_merit *merit);

#endif
