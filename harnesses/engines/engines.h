/* The two engines, as a worker runs them. */
#ifndef RK_HARNESSES_ENGINES_H
#define RK_HARNESSES_ENGINES_H

#include "harnesses/engines/loop.h"

/* Sets libFuzzer up, which takes as long as thousands of cases, and calls `fork_children` from inside it.
 * That returns only in a child, with the loop that the child is to run until it is over. */
_Noreturn void rk_start_libfuzzer(rk_loop *(*fork_children)(void));

/* Serves afl-fuzz as a persistent fork server until it goes away. The FUZZ command in `command_file` is read
 * again for each child, so that new skip conditions take effect. */
rk_status rk_serve_afl(rk_host *host, const char *command_file, rk_message *message);

#endif
