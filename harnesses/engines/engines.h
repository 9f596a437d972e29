/* The two engines, as a worker runs them. */
#ifndef RK_HARNESSES_ENGINES_H
#define RK_HARNESSES_ENGINES_H

#include "harnesses/engines/loop.h"

/* In a child: fuzzes with libFuzzer until the loop is over, and exits. */
_Noreturn void rk_fuzz_with_libfuzzer(rk_loop *loop);

/* Serves afl-fuzz as a persistent fork server until it goes away. The FUZZ command in `command_file` is read
 * again for each child, so that new skip conditions take effect. */
rk_status rk_serve_afl(rk_host *host, const char *command_file, rk_message *message);

#endif
