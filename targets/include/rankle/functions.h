/* Which operators of a library compute a mathematical function of each element: rk_plugin's
 * `functions`. Their results are compared with certified values. docs/references.md lists them. */
#ifndef RANKLE_FUNCTIONS_H
#define RANKLE_FUNCTIONS_H

#include <rankle/call.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The first row that names an operator, and applies, gives its meaning. Inputs broadcast, and the first
 * output is the result. */
typedef struct rk_function_operator {
    const char *operators; /* a list of rankle/names.h; an in-place form such as "sin_" goes with "sin" */
    const char *function;
    /* The function's arguments in order, with spaces between them. Each is an input's position, or the name
     * of an input or attribute, with "=NUMBER" if it may be absent; "=NUMBER" alone is a constant. NULL is
     * "0". */
    const char *arguments;
    /* NULL: always. `call` has the attributes and the inputs that the library got, and no outputs. */
    bool (*applies)(rk_call *call);
    /* Whether the library's documents promise a result for these real arguments. NULL: wherever the function
     * has one. */
    bool (*domain)(const double *arguments);
} rk_function_operator;

/* For `applies`: whether the attribute `approximate` is "none" or absent, and whether it is "tanh". */
bool rk_is_exact_gelu(rk_call *call);
bool rk_is_tanh_gelu(rk_call *call);

#ifdef __cplusplus
}
#endif
#endif
