/* What second opinions are asked with. */
#ifndef RK_HARNESSES_ORACLES_REFERENCES_WORKER_OPINIONS_H
#define RK_HARNESSES_ORACLES_REFERENCES_WORKER_OPINIONS_H

#include "harnesses/oracles/trial.h"

/* The plug-in's repro.py for a native call, or NULL. */
const char *rk_script_of(const rk_trial *trial, rk_arena *arena, const rk_case *call);

#endif
