/* A worker: a sandboxed process that has loaded a target, and forks a child for the work that it is given.
 * Only the thread that started a worker may use it. Errors are Rankle's or the target's own, never a case's.
 */
#ifndef RK_HOST_WORKER_H
#define RK_HOST_WORKER_H

#include "harnesses/engines/board.h"
#include "harnesses/oracles/judge.h"
#include "host/target.h"

#include "worker.pb-c.h"

typedef struct rk_worker rk_worker;

/* Seconds, and MiB. */
enum { RK_DEFAULT_TIMEOUT = 5, RK_DEFAULT_CAP = 1024 };

typedef struct rk_worker_options {
    const char *folder;       /* the only one that it may write to, or NULL */
    bool coverage;            /* for fuzzing; replays go to a worker without it */
    const rk_target *against; /* a second target for the oracle of that name, or NULL */
} rk_worker_options;

rk_worker *rk_worker_start(const rk_target *target, const rk_worker_options *options, GError **error);
void rk_worker_stop(rk_worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_worker, rk_worker_stop)

/* The library's version. */
const char *rk_worker_version(const rk_worker *worker);
const rk_target *rk_worker_target(const rk_worker *worker);
/* A new string that changes when the plug-in does, or any library that it loads. */
char *rk_worker_build(rk_worker *worker, GError **error);
/* Why there is no coverage, though it was asked for; or NULL. */
const char *rk_worker_coverage_note(const rk_worker *worker);
/* The end of what the worker and its last child printed. */
const char *rk_worker_log(const rk_worker *worker, rk_arena *arena);

typedef struct rk_run_options {
    bool fresh; /* in a child that has run no case; otherwise the last one is used while it lives */
    bool trace, trace_reads; /* see rk_checker_settings */
    bool no_outputs;         /* the caller will not read them, and they may be large */
    bool quick;       /* without the thorough checker; and a graph's nodes are not judged, only the model */
    unsigned oracles; /* RK_ORACLE_ bits */
    unsigned milliseconds;   /* the time limit */
    size_t cap;              /* the memory cap; 0 for RK_REPLAY_CAP. Results may take a quarter of it */
    size_t reference_budget; /* as in rk_executor */
} rk_run_options;

/* Its strings and arrays live in the arena. */
typedef struct rk_run {
    bool died; /* then only the next four are set */
    int wait_status;
    const char *log;
    enum { RK_IN_CASE, RK_IN_ORACLES_CALL, RK_IN_ORACLE } died_in;
    const rk_case *oracles_call; /* NULL if there is none, or it is large */

    rk_status status;
    const char *message;
    rk_arrays outputs;
    bool compared, lenient, second_silent;
    rk_wrong wrong;
} rk_run;

/* Runs one case under the thorough checker. */
bool rk_worker_run(rk_worker *worker, rk_arena *arena, const rk_case *item, const rk_run_options *options,
                   rk_run *run, GError **error);
/* The answer of Rankle's own kernels: RK_INVALID where the specification or the library's conventions forbid
 * the case, and RK_UNSUPPORTED where they cannot tell. `compared` says whether the specification defines the
 * outputs. */
rk_run rk_worker_reference(rk_worker *worker, rk_arena *arena, const rk_case *item);
/* The case that an engine's file stands for, for the operator of this short or native name. */
bool rk_worker_decode(rk_worker *worker, rk_arena *arena, const char *name, rk_bytes bytes, rk_case *item,
                      GError **error);
/* The case as the library gets it: transformed and translated. */
bool rk_worker_lower(rk_worker *worker, rk_arena *arena, const rk_case *item, rk_case *native,
                     GError **error);
/* The plug-in's reproducer: a new table from file names to GBytes. `wrong` may be NULL. */
GHashTable *rk_worker_reproduce(rk_worker *worker, const rk_case *item, const rk_wrong *wrong,
                                GError **error);

/* Ends the child that has been serving commands, so that the next command gets a fresh one. */
bool rk_worker_retire_child(rk_worker *worker, GError **error);
/* Sends any command, and waits for its reply, which lives in the arena. */
const Rk__Pb__Reply *rk_worker_ask(rk_worker *worker, rk_arena *arena, const Rk__Pb__Command *command,
                                   GError **error);
/* What the worker's children show of their progress. Any thread may read it, and set `stop`. */
rk_board *rk_worker_board(const rk_worker *worker);
/* Runs afl-fuzz with these arguments, before the "--" and the worker's own, sharing the worker's board. */
GPid rk_worker_spawn_afl(rk_worker *worker, char **arguments, char **settings, const char *command_file,
                         int log, GError **error);

#endif
