/* The reproducer of a finding whose right result nothing knows: it makes two calls, and asserts that they
 * agree. */
#ifndef RK_HARNESSES_AGREEMENT_H
#define RK_HARNESSES_AGREEMENT_H

#include "harnesses/oracles/judgement.h"

/* `native` is the lowered case that was judged, and `wrong` has a second call.
 *
 * Where the plug-in's folder has an element.py.in, this adds a repro.py. Each call in it is a function: the
 * plug-in's own script, and then that template, which returns the dtype's name, the shape, and a list of the
 * {{element}} of the {{output}}. For a call on another target, the script's arguments start that one's
 * Python.
 *
 * Otherwise it adds a repro.c, whose two arguments are the plug-ins for the two calls. */
rk_status rk_reproduce_agreement(const rk_executor *executor, rk_arena *arena, const rk_case *native,
                                 const rk_wrong *wrong, rk_files *files, rk_message *message);

#endif
