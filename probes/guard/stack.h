/* The guard allocator's side of rk_report_stack. In a signal handler, the stack starts where the signal came.
 */
#ifndef RK_PROBES_GUARD_STACK_H
#define RK_PROBES_GUARD_STACK_H

/* For a fault handler to call first. If the fault came from walking a damaged stack, this does not return:
 * the report goes on with the frames that were found. */
void rk_stack_recover(void);

#endif
