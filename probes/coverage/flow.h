/* Follows the journal: arms what may run after each reached block, and takes that block's breakpoint away.
 * One thread at a time may call it. */
#ifndef RK_PROBES_COVERAGE_FLOW_H
#define RK_PROBES_COVERAGE_FLOW_H

#include <stdbool.h>

/* Whether the journal has entries that this process has not followed. Any thread may ask. */
bool rk_flow_is_behind(void);
/* Safe in a signal handler. */
void rk_flow_catch_up(void);

#endif
