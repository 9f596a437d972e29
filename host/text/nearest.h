/* Suggestions for misspelt names. */
#ifndef RK_HOST_TEXT_NEAREST_H
#define RK_HOST_TEXT_NEAREST_H

#include <stdbool.h>

/* The item of `names`, which ends in NULL, that the fewest edits turn `word` into, whatever the letter case.
 * The first of equals wins. NULL if none is near enough to be what was meant. */
const char *rk_nearest(const char *word, const char *const *names);
/* Whether a slip or two in typing `name` would give `word`. */
bool rk_is_slip(const char *word, const char *name);

#endif
