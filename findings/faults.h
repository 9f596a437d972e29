/* Which findings are one fault, and which faults have one cause. docs/triage.md gives the rules. */
#ifndef RK_FINDINGS_FAULTS_H
#define RK_FINDINGS_FAULTS_H

#include "findings/finding.h"

/* Whether two findings of one signature may be one fault. They are, unless their sites and their triggers
 * both differ. */
bool rk_findings_may_be_one(const rk_finding *left, const rk_finding *right);

/* Gives one `cause` to the findings of a target that fail in the same code for the same trigger. The result
 * does not depend on their order. Each whose cause has changed goes into `changed`, unless that is NULL. */
void rk_findings_link(const GPtrArray *findings, GPtrArray *changed);

/* Adds the first of `details` to the title that keeps it out of the set `taken`, or else a part of the ID,
 * unless it is not there as it is. The set gets a copy. `details` ends in NULL. */
void rk_finding_take_title(rk_finding *finding, GHashTable *taken, const char *const *details);

#endif
