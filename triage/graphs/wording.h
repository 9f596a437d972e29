/* How a graph's fault is signed, and told. */
#ifndef RK_TRIAGE_GRAPHS_WORDING_H
#define RK_TRIAGE_GRAPHS_WORDING_H

#include "triage/explain/explanation.h"
#include "triage/graphs/fault.h"

/* "wrong result in GemmTransposeFusion on Gemm, Transpose: value". A crash keeps the signature of its stack,
 * and so does whatever has no pass to blame. */
const char *rk_fault_signature(rk_arena *arena, const rk_graph_fault *fault);
/* Sets the finding's summary, title, trigger, passes and cause. */
void rk_fault_describe(const rk_graph_fault *fault, const rk_explanation *explanation, rk_finding *finding);

#endif
