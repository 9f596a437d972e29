/* The table of oracles. A new one is a file that defines its rk_oracle, and a row in oracles.def. */
#ifndef RK_HARNESSES_ORACLES_ORACLE_H
#define RK_HARNESSES_ORACLES_ORACLE_H

#include "harnesses/oracles/trial.h"

typedef struct rk_oracle {
    /* Makes its claim, through rk_objects or rk_disputes. True if that has filled in the judgement. */
    bool (*objects)(rk_trial *trial);
    /* Optional. Whether fuzzing this subject can have a use for it. */
    bool (*serves)(const rk_judge *judge, const rk_subject *subject);
    /* In fuzzing, 0 has it judge every case that is judged. Oracles that call the library again take turns
     * instead, each as many as this. */
    unsigned turns;
    /* Optional, in place of `turns`, for one that costs many calls: beside other oracles, it gets one of so
     * many judged cases, and leaves their turns as they are. */
    unsigned (*every)(const rk_judge *judge);
    /* Optional. On its turn, fuzzing runs and judges a copy of the case that this has changed, unless it
     * gives false. The change is recorded in the case, so that it replays. */
    bool (*vary)(const rk_executor *executor, rk_arena *arena, rk_case *item, rk_choices *choices);
    /* It is asked about whatever another oracle objects to, chosen or not, and its word stands. */
    bool overrules;
    /* Its claim is stored in the case and holds for that case alone: it has no part in fuzzing, and what it
     * finds is not minimised. */
    bool is_bound_to_case;
    bool takes_any_kind; /* of value; otherwise it is asked only about dense cases */
    /* It judges something other than the results, so its variants and findings need no other oracle. It runs
     * code that the call does not, so a variant that reaches new code is kept. */
    bool stands_alone;
} rk_oracle;

#define RK_ORACLE(bit, name) extern const rk_oracle rk_oracle_##name;
#include "harnesses/oracles/oracles.def"
#undef RK_ORACLE

extern const rk_oracle *const rk_oracles[RK_ORACLE_COUNT];
/* "reference,transform,..." */
extern const char *const rk_oracle_names;

/* Of one RK_ORACLE_ bit. */
const char *rk_oracle_name(unsigned oracle);
/* The RK_ORACLE_ bit of a name in any letter case, or 0. */
unsigned rk_oracle_named(const char *name);
/* The oracle of that name and, unless it `stands_alone`, those that judge before it; all of them if there is
 * none of that name. */
unsigned rk_oracles_up_to(const char *name);
/* Whether there is an oracle of that name, and it `is_bound_to_case`. */
bool rk_oracle_is_bound_to_case(const char *name);

#endif
