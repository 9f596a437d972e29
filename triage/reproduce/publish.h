/* From the evidence to the files of a finding. */
#ifndef RK_TRIAGE_REPRODUCE_PUBLISH_H
#define RK_TRIAGE_REPRODUCE_PUBLISH_H

#include "triage/reproduce/reproduction.h"

/* Gets reproducers from `worker`, runs them, and writes the folder: whole or not at all. It sets `op`, and
 * from `wrong` also `oracle` and `difference`. The caller has counted the case. A reproducer that cannot be
 * made, or does not fail, is no error: `reproduced_note` says why. A folder that is there already is
 * replaced. */
bool rk_finding_publish(rk_finding *finding, const char *campaign, const rk_evidence *evidence,
                        rk_worker *worker, rk_runner *runner, GError **error);

#endif
