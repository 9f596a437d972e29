/* Fuzzing what a user's models use, and checking them against another release. docs/onnx.md describes it. */
#ifndef RK_CAMPAIGN_MODELS_FUZZ_MODELS_H
#define RK_CAMPAIGN_MODELS_FUZZ_MODELS_H

#include "campaign/models/upgrade.h"
#include "campaign/state.h"
#include "triage/given.h"

typedef struct rk_fuzzed_model {
    const char *file;
    uint64_t runs, refused; /* sets of inputs that the model took, and that it did not */
    size_t sizes;           /* different choices for its open dimensions, among those taken */
    size_t nodes, covered;  /* those that gave a result alone */
    uint64_t pieces, pieces_compared;
    GPtrArray *findings;       /* their IDs */
    GPtrArray *untested;       /* lines on what was not tested */
    const rk_upgrade *upgrade; /* NULL without a second target */
} rk_fuzzed_model;

typedef struct rk_model_listener {
    rk_given_listener *on_finding; /* once for each model that shows it */
    void (*on_model)(void *context, const rk_fuzzed_model *model);
    void *context;
} rk_model_listener;

/* `options->names` are the models' paths, and share the time. Of two releases of one library the later is
 * fuzzed, and is the one that is upgraded to. */
bool rk_fuzz_models(const rk_campaign_options *options, const rk_model_listener *listener, rk_tally *tally,
                    GError **error);

#endif
