/* The oracles on a graph. */
#ifndef RK_HARNESSES_ORACLES_GRAPH_H
#define RK_HARNESSES_ORACLES_GRAPH_H

#include "harnesses/oracles/judge.h"

/* As rk_judge_case. Each node runs alone, with the inputs that the nodes before it give, and is judged as a
 * call of its own; its wrong result has that node's signature, and no expected values. If none is wrong,
 * a model's results are compared with theirs. `expected` comes last. */
void rk_judge_graph(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                    rk_judgement *judgement);
/* Only the model against its nodes, which is far quicker. It also takes a graph that was refused. */
void rk_judge_as_model(const rk_judge *judge, rk_arena *arena, const rk_case *item, const rk_outcome *outcome,
                       rk_judgement *judgement);
/* Whether that is what found it. */
bool rk_is_fault_of_model(const rk_wrong *wrong);

#endif
