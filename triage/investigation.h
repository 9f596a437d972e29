/* The work on a failure that is new: minimising, confirming and explaining it. */
#ifndef RK_TRIAGE_INVESTIGATION_H
#define RK_TRIAGE_INVESTIGATION_H

#include "triage/explain/explainer.h"
#include "triage/learn/skip_list.h"
#include "triage/options.h"
#include "triage/replay.h"

typedef struct rk_investigation {
    const rk_triage_options *options;
    rk_worker *worker;
    rk_skip_list *skip_list; /* gets every attempt as a sample */
    rk_arena *arena;         /* for all that is found */
    const rk_case *original;
    const rk_replayed *first;  /* how it failed */
    bool flaky;                /* it has also been seen not to fail */
    bool unconfirmed;          /* it is a hang, but so far only under the short limit */
    bool is_large;             /* it came as RK_EVENT_LARGE */
    bool is_valid;             /* it is a graph whose nodes are all valid */
    bool keeps_case;           /* it is not to be minimised */
    const char *const *passes; /* to blame for a graph, ending in NULL; or NULL */
    GHashTable *others;        /* gets a case, in the arena, for each other signature that an attempt meets */
} rk_investigation;

typedef struct rk_conclusion {
    bool holds;           /* false if it did not fail again; then nothing else is set */
    rk_case minimal;      /* as small as can be, or else next to a call that works */
    rk_replayed replayed; /* of the minimal case, in a fresh child */
    unsigned replays;     /* spent on minimising */
    double rate;          /* as in rk_finding */
    rk_explanation explanation;
    const char *input, *validity; /* as in rk_finding */
    const char **sites;           /* at which it has failed, ending in NULL */
    bool was_cut_short;
} rk_conclusion;

/* A wrong result's signature tells of its dtype and of NaNs, though the fault may lie in shapes alone. If the
 * case is still wrong as float32, or with ordinary values, that form becomes `original`, and its replay
 * `first`. So one fault gives one finding. */
bool rk_prefer_plain_form(rk_investigation *investigation, rk_replayed *first, GError **error);

bool rk_investigate(const rk_investigation *investigation, rk_conclusion *conclusion, GError **error);

/* The time limit for a replay whose time-out would settle nothing. */
unsigned rk_short_limit(const rk_triage_options *options);
/* Notes a replay as a sample. A wrong result counts as a pass, since it does not stop fuzzing. */
void rk_note_replay(rk_skip_list *skip_list, const rk_case *item, const rk_replayed *replayed,
                    bool in_fuzzing);

#endif
