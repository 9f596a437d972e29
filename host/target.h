/* A target that is ready to run. host/install/install.h makes one from its name. */
#ifndef RK_HOST_TARGET_H
#define RK_HOST_TARGET_H

#include <glib.h>
#include <stdbool.h>

typedef struct rk_target {
    char *label;           /* as reports give it, with no path: "kernels", "NAME@1.16.3", "NAME@local" */
    char *name;            /* its folder in targets/ */
    char *plugin;          /* absolute path of the shared object */
    char *python;          /* an interpreter that imports this very library, or NULL */
    char **environment;    /* NAME=VALUE settings for workers and that interpreter; never NULL */
    char **opinions;       /* more settings for workers, of second opinions and loaded files; or NULL */
    char *recorder;        /* the Python file that records a script's calls, or NULL */
    char *module;          /* the Python module that reproducers import, or NULL */
    char *security_policy; /* a URL, or NULL */
    char **loaded;         /* absolute paths of the files of --load; or NULL */
    char *preload;         /* what `python` needs in LD_PRELOAD to run sanitized code; or NULL */
    bool sanitized;        /* the plug-in or its library needs AddressSanitizer's runtime */
} rk_target;

void rk_target_free(rk_target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_target, rk_target_free)

#endif
