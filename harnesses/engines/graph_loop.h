/* One step of fuzzing graphs, whatever the engine: grow, run, show features, judge, report. */
#ifndef RK_HARNESSES_ENGINES_GRAPH_LOOP_H
#define RK_HARNESSES_ENGINES_GRAPH_LOOP_H

#include "harnesses/engines/loop.h"

/* In the child, after rk_loop_enter, for a subject that `is_graph`. */
void rk_graph_loop_enter(rk_loop *loop);
/* `input` is a recipe. */
void rk_graph_loop_step(rk_loop *loop, rk_bytes input);

#endif
