/* One run of a model's nodes, as a flat graph: with its functions inlined, the branches that were taken, and
 * its loops unrolled. */
#ifndef RK_TRIAGE_MODELS_TRACE_H
#define RK_TRIAGE_MODELS_TRACE_H

#include "case/onnx/walk.h"
#include "triage/replay.h"

typedef struct rk_traced_node {
    rk_onnx_step step; /* it has an `item` */
    rk_kind kind;      /* of its failure */
    rk_status status;  /* RK_INVALID too if the process died */
    const char *summary;
} rk_traced_node;

/* Zero it before use. What it points to lives as long as the model's run. */
typedef struct rk_model_trace {
    GArray *nodes;      /* rk_traced_node */
    size_t left_out;    /* nodes that were skipped, or gave no result */
    bool is_random;     /* two runs need not agree */
    rk_message doubt;   /* why the whole model is not known to pass, though no finding counts; or "" */
    rk_case flat;       /* after rk_trace_flatten. It may be too large for the gate */
    GHashTable *values; /* the names of its nodes' outputs -> rk_array */
} rk_model_trace;
void rk_model_trace_clear(rk_model_trace *trace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_model_trace, rk_model_trace_clear)

/* `replayed` is NULL for a node that was not run. */
void rk_trace_note(rk_model_trace *trace, const rk_onnx_step *step, const rk_replayed *replayed);
/* Once the walk has ended. The first results of `flat` are the model's, and it expects their test data. False
 * if no node was run. */
bool rk_trace_flatten(rk_model_trace *trace, rk_onnx_model *model);
/* What a node gave; RK_NO_DTYPE for an output that is omitted or was not kept. */
rk_arrays rk_trace_outputs(rk_arena *arena, const rk_traced_node *node);
/* The `count` nodes of `flat` from the `first` on, as a graph of their own. It may fail the gate. */
bool rk_trace_part(rk_arena *arena, const rk_model_trace *trace, size_t first, size_t count, rk_case *part);

#endif
