/* A target's Python, which imports the library once and forks for each script. */
#ifndef RK_HOST_PYTHON_H
#define RK_HOST_PYTHON_H

#include "host/target.h"

typedef struct rk_python rk_python;

/* What watches a reproducer's memory. All but Rankle's own are at hand for a reader who has no Rankle. */
typedef enum rk_script_checker {
    RK_NO_CHECKER,
    RK_OWN_CHECKER, /* the guard allocator, or the sanitizers of a target that has them */
    RK_PERTURB,     /* glibc's MALLOC_PERTURB_, which fills fresh memory */
    RK_GUARD_PY,    /* scripts/guard.py */
    RK_GUARD_PY_TIGHT,
} rk_script_checker;

/* What stands for a poison, from 0 to 2, in that checker's own terms. */
unsigned rk_checker_poison(rk_script_checker checker, unsigned poison);

/* The settings that preload the guard allocator, as a new vector. */
char **rk_guard_settings(char **environment);

/* It runs in the sandbox, may write only in `folder`, and dies with the calling thread. It serves either
 * RK_OWN_CHECKER, or all the others. */
rk_python *rk_python_start(const rk_target *target, const char *folder, bool own_checker, GError **error);
void rk_python_stop(rk_python *python);
const char *rk_python_version(const rk_python *python);

typedef struct rk_script {
    const char *path;   /* it runs in the folder that it is in */
    const char *output; /* the file for both streams */
    rk_script_checker checker;
    unsigned poison;
    size_t cap;
    unsigned milliseconds; /* as in rk_confinement */
    char **arguments;      /* or NULL */
} rk_script;

/* After a failure, `python` can only be stopped. */
bool rk_python_run(rk_python *python, const rk_script *script, int *wait_status, GError **error);

#endif
