/* A campaign's findings and notebooks for one target, which threads share. */
#ifndef RK_TRIAGE_LEDGER_H
#define RK_TRIAGE_LEDGER_H

#include "triage/finding.h"
#include "triage/notebook.h"
#include "triage/suppressions.h"
#include "triage/triage.h"

typedef struct rk_operator_notes {
    rk_notebook *notebook;
    _Atomic bool surveyed;   /* triage has drawn samples of its own */
    _Atomic bool hang_tried; /* under the full time limit */
} rk_operator_notes;

struct rk_triage {
    rk_triage_options options;
    char *folder, *campaign_id;
    rk_suppressions *suppressions;
    _Atomic int64_t slow_time; /* the microseconds that examining slow cases has taken */
    GMutex lock;               /* for the rest */
    GCond released;
    GHashTable *findings;        /* by signature */
    GHashTable *claimed;         /* signatures that some thread is working on */
    GHashTable *fresh, *unsaved; /* sets of findings */
    GPtrArray *donors;           /* GBytes: the packed cases of the findings that end a process */
    GHashTable *operators;       /* rk_operator_notes by name */
};

/* They last until the triage is closed. */
rk_operator_notes *rk_ledger_notes(rk_triage *triage, const char *name);

/* True if the signature is new: the caller must then release it. Waits while another thread has it. */
bool rk_ledger_claim(rk_triage *triage, const char *signature);
/* Takes the finding, which is published, and whose case is `minimal`; NULL if there turned out to be none. */
void rk_ledger_release(rk_triage *triage, const char *signature, rk_finding *finding, const rk_case *minimal);
bool rk_ledger_has(rk_triage *triage, const char *signature);
/* Describes a finding that is in the ledger, brings its condition for `name` up to date, and counts `item`
 * unless that is NULL. */
void rk_ledger_visit(rk_triage *triage, const char *signature, const char *name, const rk_case *item,
                     rk_triaged *triaged);

#endif
