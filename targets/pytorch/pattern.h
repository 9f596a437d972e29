/* The patterns of this adapter's tables. */
#ifndef RK_PYTORCH_PATTERN_H
#define RK_PYTORCH_PATTERN_H

#include "dispatcher.h"

/* Whether `word` matches one of `patterns`, which have spaces between them. A * stands for any text. A word
 * ends at a dot, so an operator's overload plays no part. */
bool rk_torch_matches(const char *patterns, const char *word);

/* An operator's name without "aten::". */
static inline const char *rk_torch_short_name(const rk_torch_operator *op) {
    return op->name + sizeof "aten::" - 1;
}

#endif
