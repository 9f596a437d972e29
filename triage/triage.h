/* From failing cases to finished findings. docs/triage.md describes the steps. */
#ifndef RK_TRIAGE_TRIAGE_H
#define RK_TRIAGE_TRIAGE_H

#include "case/case.h"
#include "triage/target.h"
#include "triage/worker.h"

typedef struct rk_triage_options {
    const rk_target *target;
    const rk_target *against; /* or NULL */
    const char *folder;       /* the campaign; findings that it already has are counted on, not made again */
    unsigned oracles;         /* RK_ORACLE_ bits */
    unsigned milliseconds;    /* a case that runs longer hangs */
    size_t cap;               /* 0 for the default */
    bool rations_slow;        /* no slow case is examined once such cases have taken `slow_seconds` */
    double slow_seconds;
    const char *const *suppression_files; /* ending in NULL; may be NULL */
    /* Asked between replays. Once it is true, triage cuts minimising and explaining short, and writes what it
     * has. */
    bool (*hurry)(void *context);
    void *context;
} rk_triage_options;

/* What the jobs of a campaign share. Threads may use it at once. */
typedef struct rk_triage rk_triage;
/* One thread's workers, started when first needed. */
typedef struct rk_bench rk_bench;

rk_triage *rk_triage_open(const rk_triage_options *options, GError **error);
/* Writes the counts that are not on disk yet. */
void rk_triage_close(rk_triage *triage);
/* `scratch` is a folder that only this bench uses. */
rk_bench *rk_bench_new(rk_triage *triage, const char *scratch);
/* Gives a new bench a worker to own, which spares loading the library. It was started with only `against`
 * set. */
void rk_bench_adopt(rk_bench *bench, rk_worker *worker);
void rk_bench_free(rk_bench *bench);

/* Why a case is handed in. */
typedef enum rk_event {
    RK_EVENT_GIVEN,   /* the user gave it */
    RK_EVENT_DIED,    /* a fuzzing process died in it, under a small cap */
    RK_EVENT_STARVED, /* the same, after that cap had refused it memory */
    RK_EVENT_SLOW,    /* it ran past fuzzing's short time limit */
    RK_EVENT_WRONG,   /* an oracle objected */
    RK_EVENT_PASSED,  /* a condition said to skip it, but it was let through and did not fail */
} rk_event;

typedef struct rk_triaged {
    enum { RK_DOES_NOT_FAIL, RK_KNOWN_FINDING, RK_NEW_FINDING } result;
    char id[128]; /* the finding's folder */
    bool suppressed;
    rk_message line; /* for a person: the kind and summary, or why it is no finding */
} rk_triaged;

/* Replays, groups, minimises, explains, writes and checks, and learns what to skip. `name` is the operator as
 * it is fuzzed. */
bool rk_triage_case(rk_bench *bench, const char *name, const rk_case *item, rk_event event,
                    rk_triaged *triaged, GError **error);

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

#endif
