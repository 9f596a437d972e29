/* Calls a plug-in on one case. */
#ifndef RK_HARNESSES_EXECUTOR_H
#define RK_HARNESSES_EXECUTOR_H

#include "harnesses/catalog.h"
#include "probes/checker.h"

#include <rankle/optimizer.h>

/* The probes around a call. A harness that runs under an engine's own sanitizers has none. */
typedef struct rk_probes {
    void (*begin)(const rk_checker_settings *settings);
    rk_checker_usage (*end)(void);
    void (*loading)(size_t model_bytes);
} rk_probes;

typedef struct rk_executor {
    rk_catalog catalog;
    const rk_probes *probes; /* or NULL */
    rk_checker_settings settings;
    size_t budget;           /* bytes of results; more is over budget */
    size_t reference_budget; /* bytes and steps for Rankle's own kernels; 0 for `budget` */
    bool drops_outputs;      /* results are counted against the budget, but not kept */
    rk_trace trace;          /* what an outcome's `fired` holds */
    const char *audit;       /* see rk_request */
    /* Optional. Is told each case before the library gets it, and NULL afterwards. */
    void (*announce)(const rk_case *item);
} rk_executor;

/* Some of the passes of a plug-in's optimizer, by their indices. */
typedef struct rk_pass_set {
    uint64_t words[RK_MOST_PASSES / 64];
} rk_pass_set;

static inline bool rk_pass_set_has(const rk_pass_set *set, size_t pass) {
    return set->words[pass / 64] >> pass % 64 & 1;
}

typedef struct rk_outcome {
    rk_status status; /* RK_INVALID is a rejection */
    rk_message message;
    rk_arrays outputs;
    rk_lowered lowered;
    rk_pass_set fired;        /* those that changed the model, whatever the status */
    const rk_quantum *quanta; /* see rk_quantum_of */
} rk_outcome;

/* NULL unless the library gave that output as a quantised tensor. */
static inline const rk_quantum *rk_quantum_of(const rk_outcome *outcome, size_t output) {
    return outcome->quanta && outcome->quanta[output].step != 0 ? &outcome->quanta[output] : NULL;
}

/* `item` has passed the gate; of its transformations, only a derivative is looked at. The outputs live in
 * `arena`. */
void rk_execute(const rk_executor *executor, rk_arena *arena, const rk_case *item, rk_outcome *outcome);
/* The same for the `call` of a graph's node. Its outputs are kept, and are fit to pass on to other nodes. */
void rk_execute_node(const rk_executor *executor, rk_arena *arena, const rk_node *node, const rk_case *call,
                     rk_outcome *outcome);

/* Asks the plug-in for the files that reproduce a lowered case. Of a graph that runs node by node, they hold
 * the node that gives the wrong result, with the inputs that it gets. */
rk_status rk_execute_reproduce(const rk_executor *executor, rk_arena *arena, const rk_case *native,
                               const rk_expectation *expectation, rk_files *files, rk_message *message);

#endif
