/* One run of a reproducer, in the sandbox and under a time limit. */
#ifndef RK_TRIAGE_REPRODUCE_RUNNER_H
#define RK_TRIAGE_REPRODUCE_RUNNER_H

#include "findings/finding.h"
#include "host/python.h"

/* A finding has a copy, where its command needs one. */
#define RK_GUARD_SCRIPT "guard.py"

typedef struct rk_launch {
    rk_script_checker checker; /* A sanitized target always has its sanitizers instead */
    unsigned poison;
    bool shows_poison; /* the failure is that results follow the poison, so the command tries two */
    size_t cap;
    bool shows_cap;        /* the failure depends on the cap, so the command gives it */
    unsigned milliseconds; /* of processor time */
} rk_launch;

typedef struct rk_ending {
    int wait_status;
    bool timed_out;
    char *output; /* both streams */
} rk_ending;
void rk_ending_clear(rk_ending *ending);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_ending, rk_ending_clear)

/* Shell commands that do what a launch did, in the reproducer's folder. */
typedef struct rk_commands {
    char *exact;    /* for this machine */
    char *portable; /* for a reader who has the library: with no path of this machine */
} rk_commands;

/* Runs reproducers in the sandbox. It starts nothing until it is used, and must then stay on that thread.
 * `scratch` is a folder for it alone, and is made when needed. The target must outlive it. */
typedef struct rk_runner rk_runner;
rk_runner *rk_runner_new(const rk_target *target, const char *scratch);
void rk_runner_free(rk_runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_runner, rk_runner_free)

const rk_target *rk_runner_target(const rk_runner *runner);
/* NULL until a script has run. */
const char *rk_runner_python_version(const rk_runner *runner);

/* From now on reproducers make a second call, on `second`: the runner's own target or another. They take
 * arguments for that, as harnesses/agreement.h says. NULL ends it. */
void rk_runner_pair(rk_runner *runner, const rk_target *second);

/* "repro.py" or "repro.c", whichever `files` has; or NULL. */
const char *rk_reproducer_name(GHashTable *files);
/* Puts the files (names -> GBytes) in the scratch folder, and compiles a repro.c. */
bool rk_runner_prepare(rk_runner *runner, GHashTable *files, GError **error);
/* Both are about the reproducer that was last prepared. */
bool rk_runner_try(rk_runner *runner, const rk_launch *launch, rk_ending *ending, GError **error);
rk_commands rk_runner_commands(const rk_runner *runner, const rk_launch *launch);

#endif
