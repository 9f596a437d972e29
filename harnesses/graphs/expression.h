/* The names and the arithmetic of a pattern. */
#ifndef RK_HARNESSES_GRAPHS_EXPRESSION_H
#define RK_HARNESSES_GRAPHS_EXPRESSION_H

#include "harnesses/graphs/numbers.h"

enum { RK_MOST_BINDINGS = 96, RK_LONGEST_WORD = 48 };

typedef struct rk_word {
    char text[RK_LONGEST_WORD];
} rk_word;

/* A pattern's text while it is carried out. Reading gives RK_INVALID, with the builder's `complaint`, for
 * text that breaks the notation, and RK_UNSUPPORTED for a statement that the values at hand do not allow. */
typedef struct rk_script {
    rk_builder *builder;
    const char *at;
    struct {
        rk_word name;
        rk_numbers numbers;
    } bindings[RK_MOST_BINDINGS];
    size_t binding_count;
} rk_script;

/* Each of these first passes over spaces. */

/* Takes the character if it is next. */
bool rk_script_takes(rk_script *script, char character);
rk_status rk_script_expect(rk_script *script, char character);
/* A name, with its dialect if it has one; empty if none is next. */
rk_word rk_script_word(rk_script *script);
rk_status rk_script_evaluate(rk_script *script, rk_numbers *numbers);

/* Gives RK_INVALID. */
rk_status rk_script_complain(rk_script *script, const char *what);
/* NULL if it is not bound. */
const rk_numbers *rk_script_find(const rk_script *script, const char *name);
rk_status rk_script_bind(rk_script *script, const char *name, const rk_numbers *numbers);

#endif
