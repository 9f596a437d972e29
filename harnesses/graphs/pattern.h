/* Adding the nodes of a pattern to a graph. */
#ifndef RK_HARNESSES_GRAPHS_PATTERN_H
#define RK_HARNESSES_GRAPHS_PATTERN_H

#include "harnesses/graphs/builder.h"

/* `text` has been expanded. Its first `in` tensor is `start`, if that is given and fits. About `misses` of
 * its nodes become near misses. A statement that cannot be carried out is passed over. */
void rk_apply_pattern(rk_builder *builder, const char *text, rk_value *start, unsigned misses);

/* Carries out a macro of one argument, such as "@use", on `value`. Gives what the argument then names. Where
 * the patterns have no such macro, that is `value`. */
rk_value *rk_apply_macro(rk_builder *builder, const char *macro, rk_value *value);

#endif
