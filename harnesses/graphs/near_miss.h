/* Near misses: a node that is almost what an optimiser looks for, and that a missing check lets through. */
#ifndef RK_HARNESSES_GRAPHS_NEAR_MISS_H
#define RK_HARNESSES_GRAPHS_NEAR_MISS_H

#include "harnesses/graphs/builder.h"

/* Adds the nodes of a macro behind a value, as rk_apply_macro does. */
typedef rk_value *rk_macro_applier(rk_builder *builder, const char *macro, rk_value *value);

/* Places the node with one change. If a few tries give no valid one, it places it as it is. */
const rk_grown_node *rk_place_near_miss(rk_builder *builder, const rk_sketch *sketch,
                                        rk_macro_applier *apply_macro);

#endif
