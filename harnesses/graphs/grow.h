/* Every byte string is a recipe for a graph. */
#ifndef RK_HARNESSES_GRAPHS_GROW_H
#define RK_HARNESSES_GRAPHS_GROW_H

#include "case/formats/wire.h"
#include "harnesses/graphs/builder.h"

enum { RK_STEP_BYTES = 8, RK_MOST_STEPS = 4 };

/* Up to RK_MOST_STEPS steps, each of which seeds the choices for some nodes. A serialised graph may follow,
 * which the first step then changes. One with no step before it stays as it is. */
typedef struct rk_recipe {
    uint64_t steps[RK_MOST_STEPS];
    size_t step_count;
    rk_bytes parent; /* may be empty */
} rk_recipe;

rk_recipe rk_recipe_of(rk_bytes bytes);

/* Grows the graph in a builder that has only its executor, caution, patterns and arena. With `around`, it has
 * a node of that operator, unless it is empty. */
void rk_grow(rk_builder *builder, const rk_recipe *recipe, const char *around);

#endif
