/* Growing a stored graph again, with changes. A node that no longer fits is bypassed. */
#ifndef RK_HARNESSES_GRAPHS_REGROW_H
#define RK_HARNESSES_GRAPHS_REGROW_H

#include "harnesses/graphs/builder.h"

/* Into an empty builder, which takes the graph's opset and options. About `changes` of its nodes become near
 * misses, are left out, or get other nodes behind them. With none, the graph stays as it is. */
void rk_regrow(rk_builder *builder, const rk_case *parent, unsigned changes);

#endif
