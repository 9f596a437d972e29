/* Which of a target's operators a run fuzzes, and why not the others. The report reads it from stats.json. */
#ifndef RK_CAMPAIGN_INVENTORY_H
#define RK_CAMPAIGN_INVENTORY_H

#include "campaign/state.h"

/* After the schedule is made and the figures are loaded, and before the jobs start. */
void rk_take_inventory(rk_campaign *campaign);

#endif
