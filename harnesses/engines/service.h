/* A worker's answers to every command but fuzzing. */
#ifndef RK_HARNESSES_SERVICE_H
#define RK_HARNESSES_SERVICE_H

#include "harnesses/engines/host.h"

/* In a child. What `reply` points to lives in `arena`. */
void rk_serve(rk_host *host, rk_arena *arena, const Rk__Pb__Command *command, Rk__Pb__Reply *reply);

#endif
