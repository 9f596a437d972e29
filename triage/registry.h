/* A campaign's findings and skip lists for one target, which threads share. */
#ifndef RK_TRIAGE_REGISTRY_H
#define RK_TRIAGE_REGISTRY_H

#include "findings/finding.h"
#include "findings/suppressions.h"
#include "triage/learn/skip_list.h"
#include "triage/options.h"

/* What the jobs of a campaign share. Threads may use it at once. */
typedef struct rk_triage rk_triage;

rk_triage *rk_triage_open(const rk_triage_options *options, GError **error);
/* Writes the counts that are not on disk yet. */
void rk_triage_close(rk_triage *triage);

typedef struct rk_triaged {
    enum { RK_DOES_NOT_FAIL, RK_KNOWN_FINDING, RK_NEW_FINDING } result;
    char id[128]; /* the finding's folder */
    bool suppressed;
    const char *status; /* as in rk_replayed, if no replay failed; otherwise NULL */
    rk_message line;    /* for a person: the kind and summary, or why it is no finding */
} rk_triaged;

/* The conditions, learned or the user's, under which cases of `name` are skipped; a new vector. */
char **rk_triage_skips(rk_triage *triage, const char *name);
/* A new array of the findings' cases that end a process, as GBytes that last until the triage is closed. A
 * later call only adds to its end. */
GPtrArray *rk_triage_donors(rk_triage *triage);
/* Tells of a case of `name` that ran without failing, such as a corpus entry, to keep conditions narrow. */
void rk_triage_note_pass(rk_triage *triage, const char *name, const rk_case *item);

typedef struct rk_tally {
    size_t findings;   /* in the folder, for this target */
    size_t fresh;      /* of them, made by this run */
    size_t suppressed; /* of them, matched by a suppression */
    size_t fresh_unsuppressed;
} rk_tally;
rk_tally rk_triage_tally(rk_triage *triage);

typedef struct rk_operator_notes {
    rk_skip_list *skip_list;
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
rk_operator_notes *rk_registry_notes(rk_triage *triage, const char *name);

/* True if the signature is new: the caller must then release it. Waits while another thread has it. */
bool rk_registry_claim(rk_triage *triage, const char *signature);
/* Takes the finding, which is published, and whose case is `minimal`; NULL if there turned out to be none. */
void rk_registry_release(rk_triage *triage, const char *signature, rk_finding *finding,
                         const rk_case *minimal);
bool rk_registry_has(rk_triage *triage, const char *signature);
/* Describes a finding that is in the registry, brings its condition for `name` up to date, and counts `item`
 * unless that is NULL. */
void rk_registry_visit(rk_triage *triage, const char *signature, const char *name, const rk_case *item,
                       rk_triaged *triaged);

#endif
