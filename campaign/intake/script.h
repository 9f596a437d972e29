/* Triage of the operator calls that a script makes. */
#ifndef RK_CAMPAIGN_INTAKE_SCRIPT_H
#define RK_CAMPAIGN_INTAKE_SCRIPT_H

#include "triage/given.h"

/* Runs the file in hand. It tells each finding once, and what else there is to say in a line or two. */
bool rk_given_script(rk_given *given, GError **error);

#endif
