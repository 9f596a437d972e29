/* Adding any operator to a graph, with the arguments that fuzzing it alone would draw. */
#ifndef RK_HARNESSES_GRAPHS_ATTACH_H
#define RK_HARNESSES_GRAPHS_ATTACH_H

#include "harnesses/graphs/builder.h"

/* The node takes `value` as its first input. Without one, its inputs are new, and the first is often
 * computed. NULL if a few tries give no valid node. */
const rk_grown_node *rk_attach(rk_builder *builder, const char *op, rk_value *value);
/* Of the operators that have a schema: mostly a standard one, and most often one that is described. */
const char *rk_draw_operator(rk_builder *builder);

#endif
