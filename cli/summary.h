/* What `rankle fuzz` prints on standard output when it ends. */
#ifndef RK_CLI_SUMMARY_H
#define RK_CLI_SUMMARY_H

#include "campaign/campaign.h"

/* `folder` is the campaign's, as the user gave it. */
void rk_summary_print(const rk_campaign *campaign, const char *folder, bool json);

#endif
