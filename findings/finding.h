/* A finding, and its folder CAMPAIGN/findings/ID. docs/findings.md describes the files. Nothing here locks:
 * one thread at a time may use a finding. */
#ifndef RK_FINDINGS_FINDING_H
#define RK_FINDINGS_FINDING_H

#include "host/worker.h"

#include <json-c/json.h>

#define RK_EACH_NODE(node, tree)                                                                             \
    for (GTreeNode * (node) = g_tree_node_first(tree); node; (node) = g_tree_node_next(node))

/* Strings are owned, and freed with g_free. Any but the first three may be NULL. Tables are GTrees with
 * strings for keys, and own their keys and values. */
typedef struct rk_finding {
    char *id, *target, *signature;
    rk_kind kind;
    char *op;      /* of the minimal case */
    char *summary; /* one sentence on what happened */

    /* What a maintainer reads first. rk_finding_rank fills `title` and `cause` where triage has not. */
    char *title;       /* "GridSample aborts when X has rank 0 (expected 4)" */
    char *trigger;     /* "X has rank 0 (expected 4)"; NULL where none was found */
    char *cause;       /* shared by the findings that one fix would close; safe as a file name */
    char *cause_class; /* the name of a row of rk_cause_classes, or NULL */
    GTree *passes;     /* a set: the optimiser's passes to blame */
    int64_t priority;  /* 1 is first. rk_finding_rank sets it and its reason, from the next three and more */
    char *priority_reason;
    char *input;    /* "valid" or "invalid"; NULL where nothing can tell */
    char *access;   /* "read" or "write", for a bad access where the checker said which */
    char *exposure; /* "backward" or "private"; NULL for an operator that users call */

    /* What tells the faults that share a signature apart. */
    /* A word for each thing that it needs, without sizes and values: "rank:x dtype". Empty where none was
     * found, and NULL until triage has looked. */
    char *trigger_key;
    char *family;  /* shared by operators that run the same code, such as the overloads of one */
    GTree *sites;  /* a set: the instructions at which it has failed in `checked_build` */
    char *variant; /* NULL for the first fault of a signature; for a later one, part of its ID */

    char *explanation; /* what matters: "needs float16, and ...; values don't matter" */
    char *nearest;     /* how the nearest case that passes differs */
    char *validity;    /* why `input` is what it is, as a sentence */
    char *oracle, *difference;
    double rate;     /* the share of replays that failed, where not all did; otherwise 0 */
    int64_t replays; /* spent on minimising */
    bool suppressed;
    bool needs_checker, after_refusal; /* as in rk_verdict; publishing measures the first where it can */
    /* An operator, named as it is fuzzed -> the condition learned for skipping its cases. */
    GTree *conditions;

    /* rk_finding_count sets these. */
    GTree *operators, *dtypes; /* sets: values are NULL */
    GTree *counts;             /* a campaign's id -> int64_t * */

    /* Publishing sets these. */
    bool reproduced;
    char *reproduced_note;
    char *command; /* runs the reproducer so that it fails */
    char *library_version;

    /* Its life. */
    char *build;         /* of the library, in which its case was found */
    char *checked_build; /* in which its state was last seen to hold; NULL if that is not known */
    char *against;       /* the label of the second target, for the oracle of that name */
    int64_t reopened;    /* how often it had come back when its files were written */
    /* A campaign's id -> int64_t *: how often it has gone from open to fixed or back. As the numbers only
     * rise, copies can be joined in any order. */
    GTree *state_changes;

    GTree *files;    /* a name -> the hash of what Rankle wrote, to tell a user's edits by */
    GTree *added;    /* the members of finding.json that are not Rankle's -> their JSON */
    GTree *releases; /* a target's label -> what `rankle verify` saw there */
    char *folder;    /* where it was loaded from, or NULL */
} rk_finding;

/* The members of a finding as data, for the code that treats them all alike. */
typedef struct rk_field {
    const char *name; /* in finding.json too */
    size_t offset;
    enum {
        RK_FIELD_TEXT,
        RK_FIELD_KIND,
        RK_FIELD_FLAG,
        RK_FIELD_INT,
        RK_FIELD_REAL,
        RK_FIELD_SET, /* this and the rest are GTrees */
        RK_FIELD_TEXTS,
        RK_FIELD_COUNTS,
    } type;
    bool is_optional; /* it is left out of finding.json while it is 0 or empty */
} rk_field;

/* Ends with one that has no name. */
extern const rk_field rk_finding_fields[];
#define RK_FIELD(type, finding, field) (*(type *)((char *)(finding) + (field)->offset))

/* With empty tables, and no string. */
rk_finding *rk_finding_blank(void);

/* A new string of under 80 bytes, safe as a file name. It depends on nothing else, so that one bug has one ID
 * in every campaign, whichever kind and operator showed it first. */
char *rk_finding_id(const char *target_label, const char *signature);
rk_finding *rk_finding_new(const char *target_label, rk_kind kind, const char *signature);
/* What tells a finding from the others of its target: its signature, and on a second line any `variant`. Its
 * ID is rk_finding_id of this. A new string. */
char *rk_finding_key(const rk_finding *finding);
void rk_finding_free(rk_finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_finding, rk_finding_free)

/* The one line of CAMPAIGN/id, which is made, with its folder, if it is missing. A new string. */
char *rk_campaign_id(const char *campaign, GError **error);
/* Counts, in memory, one more failing case, and notes its operator and the dtypes of its inputs. */
void rk_finding_count(rk_finding *finding, const char *campaign_id, const rk_case *item);
int64_t rk_finding_total(const rk_finding *finding);
/* How many runs it takes to see it fail, most likely: 1 unless it has a `rate`. */
unsigned rk_finding_attempts(const rk_finding *finding);
/* Whether every campaign that has seen it fail has since seen it pass. */
bool rk_finding_is_fixed(const rk_finding *finding);
void rk_finding_fix(rk_finding *finding, const char *campaign_id);
/* Makes a new finding the return of the `fixed` one, whose ID, counts and user's members it takes over. */
void rk_finding_reopen(rk_finding *finding, const rk_finding *fixed, const char *campaign_id);
/* Whether two signatures from rk_verdict tell of one fault, as far as runs in different builds, or with and
 * without a checker, can agree. */
bool rk_is_same_fault(const char *signature, const char *other);
/* Adds what another copy of the finding has seen. Each campaign's count is the greater of the two, so joining
 * is safe to repeat, in any order. */
void rk_finding_join(rk_finding *into, const rk_finding *from);

/* The document of finding.json, for the caller to put. */
json_object *rk_finding_to_json(const rk_finding *finding);
/* From a finding's own folder. */
rk_finding *rk_finding_load(const char *folder, GError **error);
/* Every finding of a campaign, for all targets, by rising ID, in an array that owns them. There are none if
 * the folder is missing. What cannot be read is left out. Unless `unreadable` is NULL it is also counted
 * there, and named on standard error. */
GPtrArray *rk_findings_load(const char *campaign, size_t *unreadable);
/* The path of one of its files, or with NULL of its folder. A new string. Here and below, a NULL `campaign`
 * means the folder that the finding was loaded from. */
char *rk_finding_path(const rk_finding *finding, const char *campaign, const char *file);
/* Reads its "case.json" or "original.pb". */
bool rk_finding_case(const rk_finding *finding, const char *campaign, const char *file, rk_arena *arena,
                     rk_case *item, GError **error);

#endif
