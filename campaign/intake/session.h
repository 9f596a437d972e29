/* A campaign's folder and workers, opened for files that a user gives. */
#ifndef RK_CAMPAIGN_INTAKE_SESSION_H
#define RK_CAMPAIGN_INTAKE_SESSION_H

#include "campaign/folder.h"
#include "triage/given.h"

/* Zero it before use, and do not move it afterwards. */
typedef struct rk_intake {
    rk_given given;
    rk_folder *folder;
    char *scratch;
    rk_arena arena;
} rk_intake;

/* With `op`, which may be NULL, the folder is opened only if the target has that operator. */
bool rk_intake_open(rk_intake *intake, const rk_triage_options *options, const char *op,
                    rk_given_listener *listen, void *context, GError **error);
void rk_intake_close(rk_intake *intake);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_intake, rk_intake_close)

#endif
