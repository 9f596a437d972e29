/* The functions that a pattern may call. docs/graphs.md lists them. */
#ifndef RK_HARNESSES_GRAPHS_FUNCTIONS_H
#define RK_HARNESSES_GRAPHS_FUNCTIONS_H

#include "harnesses/graphs/numbers.h"

enum { RK_MOST_FUNCTION_ARGUMENTS = 3 };

typedef struct rk_pattern_function {
    const char *name;
    size_t arguments;
    /* `result` starts zeroed. False if the arguments do not allow it. */
    bool (*call)(rk_builder *builder, const rk_numbers *given, rk_numbers *result);
} rk_pattern_function;

/* NULL if there is none. */
const rk_pattern_function *rk_pattern_function_named(const char *name);

#endif
