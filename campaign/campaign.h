/* Runs a campaign. */
#ifndef RK_CAMPAIGN_CAMPAIGN_H
#define RK_CAMPAIGN_CAMPAIGN_H

#include "campaign/state.h"

/* Loads the target and chooses the operators. The caller has set `options` and `show`; the time starts here.
 */
bool rk_campaign_plan(rk_campaign *campaign, GError **error);
/* Runs the jobs in `folder` until the time is up, or Ctrl-C. */
bool rk_campaign_run(rk_campaign *campaign, const rk_folder *folder, GError **error);
void rk_campaign_clear(rk_campaign *campaign);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_campaign, rk_campaign_clear)

#endif
