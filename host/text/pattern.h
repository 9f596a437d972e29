/* Regular expressions that are written in the source, and compiled once. Text must be UTF-8. */
#ifndef RK_HOST_TEXT_PATTERN_H
#define RK_HOST_TEXT_PATTERN_H

#include <glib.h>
#include <stdbool.h>

/* `pattern` must last, as a literal does: its address is the key of the cache. NULL text matches nothing. */
bool rk_pattern_matches(const char *pattern, const char *text);
/* The match and its groups, for g_strfreev; a group that took no part is empty. NULL without a match. */
char **rk_pattern_groups(const char *pattern, const char *text);
char *rk_pattern_replace(const char *pattern, const char *text, const char *replacement);

#endif
