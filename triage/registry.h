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
/* Writes the counts and states that are not on disk yet. */
bool rk_triage_save(rk_triage *triage, GError **error);
/* It saves too, and names a failure on standard error. */
void rk_triage_close(rk_triage *triage);

typedef struct rk_triaged {
    enum { RK_DOES_NOT_FAIL, RK_KNOWN_FINDING, RK_NEW_FINDING } result;
    rk_kind kind;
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
    size_t findings;   /* open ones in the folder, for this target */
    size_t fresh;      /* of them, made or reopened by this run */
    size_t suppressed; /* of them, matched by a suppression */
    size_t fresh_unsuppressed;
    size_t unreadable; /* folders that may hold more */
} rk_tally;
rk_tally rk_triage_tally(rk_triage *triage);
/* Whether a case of this native operator is among those of an open finding. */
bool rk_triage_has_finding_in(rk_triage *triage, const char *op);

typedef struct rk_operator_notes {
    rk_skip_list *skip_list;
    _Atomic bool surveyed;     /* triage has drawn samples of its own */
    _Atomic bool hangs;        /* a finding says so */
    _Atomic unsigned suspects; /* slow cases that were given the full time limit, or wait for it */
} rk_operator_notes;

struct rk_triage {
    rk_triage_options options;
    char *folder, *campaign_id;
    rk_suppressions *suppressions;
    GMutex review;             /* held while the stored findings are replayed */
    char *build;               /* of the library; NULL until then */
    _Atomic int64_t slow_time; /* the microseconds that examining slow cases has taken */
    GMutex lock;               /* for the rest */
    GCond released;
    GHashTable *findings, *fixed; /* the open ones and the others, by rk_finding_key */
    GHashTable *titles;           /* a set */
    GHashTable *fruitless;        /* a signature -> how many cases were examined only to prove known */
    size_t unreadable;
    GHashTable *claimed;         /* signatures that some thread is working on */
    GHashTable *fresh, *unsaved; /* sets of findings */
    GPtrArray *donors;           /* GBytes: the packed cases of the findings that end a process */
    GHashTable *operators;       /* rk_operator_notes by name */
};

/* They last until the triage is closed. */
rk_operator_notes *rk_registry_notes(rk_triage *triage, const char *name);

/* True if the signature is new, or its finding is fixed: the caller must then release it. Waits while another
 * thread has it. */
bool rk_registry_claim(rk_triage *triage, const char *signature);
/* The same, but the caller has the signature whether it is new or not, and must release it. */
void rk_registry_hold(rk_triage *triage, const char *signature);

/* The next three are for the holder of a signature. Keys last until the triage is closed. */

typedef struct rk_recognition {
    const char *key;    /* of an open finding with the signature, or NULL */
    bool may_differ;    /* only the case's trigger can tell whether it is that fault */
    unsigned fruitless; /* cases of the signature that were examined for that, and were no new fault */
} rk_recognition;
/* `site` is where a process died. A wrong result has none, and always `may_differ`. */
rk_recognition rk_registry_recognise(rk_triage *triage, const char *signature, const char *site,
                                     bool is_wrong);
/* The key of the open finding that `finding` is one fault with, which gets its sites. Otherwise NULL, and
 * `finding` gets its `variant` and its ID. */
const char *rk_registry_match(rk_triage *triage, rk_finding *finding);
/* Makes the title of a new finding its own, by `details` as in rk_finding_take_title, and gives it its cause.
 */
void rk_registry_introduce(rk_triage *triage, rk_finding *finding, const char *const *details);

/* The open findings whose triggers have not been looked for, in a new array that does not own them. */
GPtrArray *rk_registry_unexplained(rk_triage *triage);
/* Comes after one of those has been given its headline. */
void rk_registry_complete(rk_triage *triage, rk_finding *finding, const char *const *details);

/* Makes the finding of a claimed signature the return of the fixed one, if there is one. */
void rk_registry_inherit(rk_triage *triage, rk_finding *finding);
/* Takes the finding, which is published, and whose case is `minimal`; NULL if there turned out to be none. */
void rk_registry_release(rk_triage *triage, const char *signature, rk_finding *finding,
                         const rk_case *minimal);
/* The stored findings that have not been replayed on this build, in a new array that does not own them. */
GPtrArray *rk_registry_unchecked(rk_triage *triage);
/* Notes that one of those still fails, or that it is fixed. */
void rk_registry_check(rk_triage *triage, rk_finding *finding, bool fails);
/* Whether it has an open finding. */
bool rk_registry_has(rk_triage *triage, const char *signature);
/* Describes a finding that is in the registry, brings its condition for `name` up to date, and counts `item`
 * unless that is NULL. The key of a signature's first finding is the signature. */
void rk_registry_visit(rk_triage *triage, const char *key, const char *name, const rk_case *item,
                       rk_triaged *triaged);

#endif
