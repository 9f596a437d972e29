/* What a maintainer reads first of a finding: its title and trigger, and what its priority rests on. */
#ifndef RK_TRIAGE_HEADLINE_H
#define RK_TRIAGE_HEADLINE_H

#include "findings/finding.h"
#include "triage/investigation.h"

/* Sets those members from the conclusion, and those that tell its fault from others. The title may be
 * another finding's too. */
void rk_headline_write(rk_finding *finding, const rk_conclusion *conclusion, rk_worker *worker);
/* What may tell it from a finding with the same title, the most telling first; a new vector. */
char **rk_headline_details(const rk_conclusion *conclusion);

#endif
