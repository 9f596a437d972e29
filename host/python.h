/* A target's Python, which imports the library once and forks for each script. */
#ifndef RK_HOST_PYTHON_H
#define RK_HOST_PYTHON_H

#include "host/target.h"

typedef struct rk_python rk_python;

/* The settings that preload the guard allocator, as a new vector. */
char **rk_guard_settings(char **environment);

/* It runs in the sandbox, may write only in `folder`, and dies with the calling thread. */
rk_python *rk_python_start(const rk_target *target, const char *folder, GError **error);
void rk_python_stop(rk_python *python);
const char *rk_python_version(const rk_python *python);

typedef struct rk_script {
    const char *path;   /* it runs in the folder that it is in */
    const char *output; /* the file for both streams */
    bool checker;       /* with the guard allocator armed */
    unsigned poison;
    size_t cap;
    unsigned milliseconds; /* as in rk_confinement */
    char **arguments;      /* or NULL */
} rk_script;

/* After a failure, `python` can only be stopped. */
bool rk_python_run(rk_python *python, const rk_script *script, int *wait_status, GError **error);

#endif
