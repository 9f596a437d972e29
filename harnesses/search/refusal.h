/* What the message of a rejection says that the library wanted. */
#ifndef RK_HARNESSES_SEARCH_REFUSAL_H
#define RK_HARNESSES_SEARCH_REFUSAL_H

#include "probes/comparisons.h"

/* The comparisons that `message` may tell of: each of its numbers with each other, and the words that it
 * quotes or lists as choices. Writes at most `capacity`, and returns how many. */
size_t rk_read_refusal(const char *message, rk_comparison *comparisons, size_t capacity);

#endif
