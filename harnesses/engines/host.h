/* A worker's hold on the target that it has loaded. */
#ifndef RK_HARNESSES_HOST_H
#define RK_HARNESSES_HOST_H

#include "harnesses/engines/board.h"
#include "harnesses/engines/channel.h"

#include <sys/types.h>

typedef struct rk_host_options {
    const char *plugin;
    const char *templates;
    const char *folder; /* one that may be written to, beside a temporary one; or NULL */
    bool coverage;
    bool against; /* RK_AGAINST_FD leads to a worker of the second target */
} rk_host_options;

typedef struct rk_host {
    rk_executor executor;
    rk_judge judge;
    rk_board *board;
    const char *plugin_folder, *templates;
    bool warms; /* the warm-up call is known to survive */
} rk_host;

/* Enters the sandbox and loads the plug-in. With RK_OK, `message` is empty, or says why there is no coverage.
 */
rk_status rk_host_open(rk_host *host, const rk_host_options *options, rk_message *message);

/* fork, for a child that dies with this process and has run the library's start-up code. The library itself
 * only ever runs in children. */
pid_t rk_host_fork(rk_host *host);
/* waitpid's status. If the child's checker gave up, the worker ends as well. */
int rk_host_wait(pid_t child);

/* Empties the log that standard output and error go to. */
void rk_host_clear_log(void);
/* Whether the end of the log has this text. */
bool rk_host_log_has(const char *mark);

#endif
