/* Near misses: a node that is almost what an optimiser looks for, and that a missing check lets through. */
#ifndef RK_HARNESSES_GRAPHS_NEAR_MISS_H
#define RK_HARNESSES_GRAPHS_NEAR_MISS_H

#include "harnesses/graphs/builder.h"

/* Places the node with one change. If a few tries give no valid one, it places it as it is. */
const rk_grown_node *rk_place_near_miss(rk_builder *builder, const rk_sketch *sketch);

#endif
