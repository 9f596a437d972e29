/* The text of a plug-in's patterns: its sections, and their choices and macros. docs/graphs.md has the
 * notation. */
#ifndef RK_HARNESSES_GRAPHS_NOTATION_H
#define RK_HARNESSES_GRAPHS_NOTATION_H

#include "harnesses/generate/draft.h"

typedef struct rk_section {
    const char *title; /* the passes that look for it, or "@" and a macro's name */
    const char *body;  /* with no comments */
} rk_section;

typedef struct rk_patterns {
    rk_section *patterns, *macros;
    size_t pattern_count, macro_count;
} rk_patterns;

/* `text` may be NULL. The result lives in `arena`. */
rk_patterns rk_patterns_read(rk_arena *arena, const char *text);

/* Makes each choice in `body`, and puts in each macro. NULL, with the reason, if a brace is not closed, a
 * macro is unknown, or the result is too deep or too long. */
const char *rk_patterns_expand(const rk_patterns *patterns, rk_arena *arena, rk_choices *choices,
                               const char *body, rk_message *message);

#endif
