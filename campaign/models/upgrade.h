/* What differs when a model runs on another release. */
#ifndef RK_CAMPAIGN_MODELS_UPGRADE_H
#define RK_CAMPAIGN_MODELS_UPGRADE_H

#include "campaign/models/difference.h"
#include "triage/models/trace.h"

/* What the two releases made of a whole model, in one run. */
typedef struct rk_whole_results {
    rk_case item;
    rk_replayed from, to;
    bool differ;
} rk_whole_results;

/* Runs `results->item` on both. With `is_random`, only the results' shapes count. */
bool rk_compare_whole(rk_upgrade *upgrade, rk_arena *arena, bool is_random, rk_whole_results *results,
                      GError **error);
/* Runs each node of a trace, which was made on the later release, on the earlier too. `differs` says whether
 * any node does. */
bool rk_compare_nodes(rk_upgrade *upgrade, const rk_model_trace *trace, bool *differs, GError **error);
/* For whole results that differ where no node does: finds the nodes and passes that it takes. */
bool rk_trace_difference(rk_upgrade *upgrade, rk_onnx_model *model, rk_model_trace *trace,
                         const rk_whole_results *results, GError **error);

#endif
