/* A refusal in which the library says that it has a bug. */
#ifndef RK_HARNESSES_ORACLES_ADMISSION_H
#define RK_HARNESSES_ORACLES_ADMISSION_H

#include "harnesses/oracles/judgement.h"

/* An RK_INTERNAL_ERROR with its signature and summary, and no oracle; or no kind, for any other outcome. */
rk_wrong rk_admitted_bug(const rk_plugin *plugin, rk_arena *arena, const rk_outcome *outcome);
/* Whether `text` has the words that such a signature was made of. */
bool rk_repeats_admission(const char *signature, const char *text);

#endif
