/* Telling two releases' answers apart, and keeping a list of the differences. */
#ifndef RK_CAMPAIGN_MODELS_DIFFERENCE_H
#define RK_CAMPAIGN_MODELS_DIFFERENCE_H

#include "triage/models/gap.h"
#include "triage/models/whole.h"

typedef enum rk_change { RK_REGRESSED, RK_CHANGED, RK_FIXED, RK_CHANGE_END } rk_change;
/* "regressed" */
const char *rk_change_name(rk_change change);

/* Its strings are owned. */
typedef struct rk_difference {
    rk_change change;
    char *key;               /* differences with the same key and change are one */
    char *place;             /* `node "y" (onnx::Gemm)`, or "GemmTransposeFusion, on Transpose, Gemm" */
    char **passes;           /* never NULL */
    char *detail;            /* a sentence */
    char *file;              /* a Case that shows it, or NULL */
    uint64_t runs, last_run; /* how many runs showed it, and the number of the last */
} rk_difference;

/* One release, with the workers for nodes and for the whole model. */
typedef struct rk_release {
    rk_graph_lab lab; /* with no arena */
    const rk_whole_model *whole;
} rk_release;

/* Zero it, and set the first three. */
typedef struct rk_upgrade {
    rk_release from, to;
    const char *folder;     /* of the campaign */
    GPtrArray *differences; /* rk_difference, or NULL for none */
    uint64_t run;           /* the number of the one in hand, from 1 */
    uint64_t compared;      /* runs whose whole results were */
    double widest;          /* the greatest difference that was taken for rounding, as in rk_gap */
} rk_upgrade;
void rk_upgrade_clear(rk_upgrade *upgrade);

/* Whether it gave a result that no oracle objects to. */
bool rk_works(const rk_replayed *replayed);
/* One works and the other does not; or both gave results, which are further apart than rounding explains. */
bool rk_answers_differ(const rk_replayed *from, const rk_replayed *to);

/* Notes a difference between those answers to `item`, whose key is that of `place` unless `key` is given.
 * `blame` may be NULL. */
bool rk_note_difference(rk_upgrade *upgrade, const rk_case *item, const rk_replayed *from,
                        const rk_replayed *to, const char *key, const char *place, const rk_blame *blame,
                        GError **error);

#endif
