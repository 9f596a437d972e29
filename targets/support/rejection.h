/* Leaving a binding's function from the middle, for a library that rejects input by an assert. */
#ifndef RK_TARGETS_SUPPORT_REJECTION_H
#define RK_TARGETS_SUPPORT_REJECTION_H

#include <rankle/call.h>

/* Calls `function`. With `asserts_reject`, an assert or an abort() in it gives RK_INVALID. */
rk_status rk_call_leavable(rk_call *call, rk_status (*function)(rk_call *call), bool asserts_reject);
/* Ends that call with a status. */
_Noreturn void rk_leave_call(rk_status status, const char *message);

#endif
