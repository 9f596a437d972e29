/* The user's lists of known faults. docs/triage.md describes the file. */
#ifndef RK_FINDINGS_SUPPRESSIONS_H
#define RK_FINDINGS_SUPPRESSIONS_H

#include "case/case.h"
#include "host/target.h"

typedef struct rk_suppressions rk_suppressions;

/* Checks every entry, and keeps those for this library and version. `files` ends in NULL, or is NULL. */
rk_suppressions *rk_suppressions_load(const char *const *files, const rk_target *target, GError **error);
void rk_suppressions_free(rk_suppressions *suppressions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_suppressions, rk_suppressions_free)

/* Adds the conditions for the operator of this short or native name. */
void rk_suppressions_skips(const rk_suppressions *suppressions, const char *name, GStrvBuilder *skips);
/* Threads may call it at once. */
bool rk_suppressions_match(rk_suppressions *suppressions, const char *signature, const rk_case *item);
/* A signature cannot be checked beforehand. So where a finding was not matched, this names on standard error
 * the entries whose signature matched none. */
void rk_suppressions_name_unmatched(const rk_suppressions *suppressions);

#endif
