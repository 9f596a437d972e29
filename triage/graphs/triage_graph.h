/* From a failing graph to a finding. docs/onnx.md describes the steps. */
#ifndef RK_TRIAGE_GRAPHS_TRIAGE_GRAPH_H
#define RK_TRIAGE_GRAPHS_TRIAGE_GRAPH_H

#include "triage/event.h"
#include "triage/graphs/fault.h"
#include "triage/registry.h"

typedef struct rk_graph_triager {
    struct rk_triager *triager; /* it has reviewed the stored findings */
    /* rk_triage_case, for the nodes that fail alone. */
    bool (*triage_call)(struct rk_triager *triager, const char *name, const rk_case *item, rk_event event,
                        rk_triaged *triaged, GError **error);
    rk_triage *triage;
    rk_worker *worker;
    rk_runner *runner;
} rk_graph_triager;

/* A node that fails alone is the smaller finding. The graph itself is one only for what no node shows. */
bool rk_triage_graph(const rk_graph_triager *triager, const rk_case *item, rk_event event,
                     rk_triaged *triaged, GError **error);

#endif
