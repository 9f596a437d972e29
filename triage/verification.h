/* What becomes of each finding on each of several targets. */
#ifndef RK_TRIAGE_VERIFICATION_H
#define RK_TRIAGE_VERIFICATION_H

#include "triage/recheck.h"

typedef struct rk_column {
    char *label, *library, *version;
    rk_recheck *cells; /* one for each finding */
} rk_column;

typedef struct rk_verification {
    const GPtrArray *findings;
    GPtrArray *columns; /* in the order given, but a library's releases from the oldest */
} rk_verification;

rk_verification rk_verification_of(const GPtrArray *findings);
void rk_verification_clear(rk_verification *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_verification, rk_verification_clear)

/* Replays every finding on one more target. `against` may be NULL. */
bool rk_verification_add(rk_verification *table, const rk_target *target, const rk_target *against,
                         const rk_run_options *limits, GError **error);
/* Writes the outcomes into the findings' folders. */
bool rk_verification_record(const rk_verification *table, GError **error);

typedef struct rk_history {
    const char *first_failing, *fixed_in; /* labels, or NULL */
    bool introduced;                      /* a target before the first that fails is clean */
} rk_history;
rk_history rk_verification_history(const rk_verification *table, guint row);

#endif
