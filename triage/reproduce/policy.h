/* What a library's project wants of a report: targets/NAME/issue.ini. docs/findings.md describes the keys. */
#ifndef RK_TRIAGE_REPRODUCE_POLICY_H
#define RK_TRIAGE_REPRODUCE_POLICY_H

#include "findings/finding.h"

#include <rankle/source.h>

/* Writes the fields security, own_words, installation, nightly and platform. `machine` is as uname gives it.
 */
void rk_policy_write(rk_form *form, const rk_target *target, const rk_finding *finding, const char *machine);

#endif
