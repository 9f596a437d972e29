/* The user's lists of known faults. docs/triage.md describes the file. */
#ifndef RK_FINDINGS_SUPPRESSIONS_H
#define RK_FINDINGS_SUPPRESSIONS_H

#include "case/case.h"

#include <glib.h>

typedef struct rk_suppressions rk_suppressions;

/* Checks every entry, and keeps those for this library and version. `files` ends in NULL, or is NULL. */
rk_suppressions *rk_suppressions_load(const char *const *files, const char *library, const char *version,
                                      GError **error);
void rk_suppressions_free(rk_suppressions *suppressions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_suppressions, rk_suppressions_free)

/* Adds the conditions for the operator of this short or native name. */
void rk_suppressions_skips(const rk_suppressions *suppressions, const char *name, GStrvBuilder *skips);
bool rk_suppressions_match(const rk_suppressions *suppressions, const char *signature, const rk_case *item);

#endif
