/* Confinement for code under test. It cannot be undone, and children inherit it. */
#ifndef RK_PROBES_SANDBOX_H
#define RK_PROBES_SANDBOX_H

#include <rankle/tensor.h>

/* Denies network sockets, and writing anywhere but to descriptors that are already open, /dev/null,
 * /dev/zero, and below `folders`, which ends in NULL. Call it while the process has one thread. */
rk_status rk_sandbox_enter(const char *const *folders, rk_message *message);
/* False where the kernel lacks Landlock: rk_sandbox_enter then denies the network alone. */
bool rk_sandbox_confines_writes(void);

#endif
