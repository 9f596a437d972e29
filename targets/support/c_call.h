/* The parts of a C reproducer that calls a plug-in's `run`. */
#ifndef RK_TARGETS_SUPPORT_C_CALL_H
#define RK_TARGETS_SUPPORT_C_CALL_H

#include <rankle/source.h>

/* Writes the fields {{host}}, which is all that comes before the calls, and {{check}}. */
rk_status rk_write_plugin_host(rk_form *form, const char *templates, const rk_expectation *expectation,
                               const char *includes, rk_message *message);
/* A function `bool NAME(void)` that makes the call on the program's `plugin`, and fills its `result`. */
rk_status rk_write_plugin_call(FILE *out, const char *templates, const char *name, const rk_request *request,
                               rk_message *message);

#endif
