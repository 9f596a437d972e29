/* Which oracles and references judge a case in fuzzing, where the costly ones must take turns. */
#ifndef RK_HARNESSES_ORACLES_SCHEDULE_H
#define RK_HARNESSES_ORACLES_SCHEDULE_H

#include "harnesses/oracles/oracle.h"

/* What has a use for one subject, as sets of rows. */
typedef struct rk_oracle_schedule {
    unsigned oracles;
    unsigned undescribed; /* those of them that serve a case which was not drawn from a description */
    unsigned rerun_references, slow_references;
    unsigned every[RK_ORACLE_COUNT]; /* as in rk_oracle, or 0 */
} rk_oracle_schedule;

typedef struct rk_oracle_turn {
    unsigned oracles; /* judge the case as it is */
    unsigned varying; /* each judges a variant of its own, after the oracles that come before it */
    unsigned spared;  /* for rk_judge */
} rk_oracle_turn;

rk_oracle_schedule rk_schedule_oracles(const rk_judge *judge, const rk_subject *subject, unsigned wanted);
/* A case that is `novel` goes into the corpus, and gets everything. */
rk_oracle_turn rk_next_oracles(const rk_oracle_schedule *schedule, const rk_case *item, bool novel,
                               rk_choices *choices);

#endif
