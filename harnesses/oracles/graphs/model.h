/* The oracle on a graph that the library runs as one model, and may rewrite. */
#ifndef RK_HARNESSES_ORACLES_GRAPHS_MODEL_H
#define RK_HARNESSES_ORACLES_GRAPHS_MODEL_H

#include "harnesses/oracles/judgement.h"

/* `outcome` is the model's. Its results are compared with those of its nodes run one at a time; or, if it was
 * refused, it is an RK_REFUSAL where every node is valid and the unoptimised model works. It sets the
 * judgement's `wrong`, whose signature starts with RK_GRAPH_OP and names no operator, and `compared`. */
void rk_judge_model(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                    rk_judgement *judgement);

#endif
