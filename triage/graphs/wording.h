/* How a graph's fault is signed, and told. */
#ifndef RK_TRIAGE_GRAPHS_WORDING_H
#define RK_TRIAGE_GRAPHS_WORDING_H

#include "triage/graphs/fault.h"

/* "wrong result in GemmTransposeFusion on Gemm, Transpose: value". A crash keeps the signature of its stack,
 * and so does whatever has no pass to blame. */
const char *rk_fault_signature(rk_arena *arena, const rk_graph_fault *fault);
/* A new string, or NULL: "Transpose feeds Gemm; and GemmTransposeFusion is on". `of_tensors`, which may be
 * NULL, is what the explainer found. */
char *rk_fault_trigger(const rk_graph_fault *fault, const char *of_tensors);
/* Sets the finding's summary, title, passes and cause. */
void rk_fault_describe(const rk_graph_fault *fault, rk_finding *finding);

#endif
