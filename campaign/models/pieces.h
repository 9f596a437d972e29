/* Fuzzing a few of a model's nodes at a time, with small weights and other sizes and values. */
#ifndef RK_CAMPAIGN_MODELS_PIECES_H
#define RK_CAMPAIGN_MODELS_PIECES_H

#include "triage/given.h"
#include "triage/models/trace.h"

/* Zero it, and set the first two. */
typedef struct rk_pieces {
    rk_given *given;
    GRand *random;
    size_t next;              /* the node at which the next piece starts */
    GHashTable *seen;         /* a failure's signature -> how often it has been triaged */
    uint64_t valid, compared; /* of the variants that were run */
} rk_pieces;
void rk_pieces_clear(rk_pieces *pieces);

/* Cuts the next piece out of a flattened trace, runs valid variants of it, and triages those that fail. */
bool rk_fuzz_piece(rk_pieces *pieces, const rk_model_trace *trace, GError **error);

#endif
