/* What a campaign's corpus reaches in a target. */
#ifndef RK_CAMPAIGN_COVERAGE_COVERAGE_H
#define RK_CAMPAIGN_COVERAGE_COVERAGE_H

#include "campaign/coverage/blocks.h"

#include <json-c/json.h>

typedef void rk_reach_listener(void *context, const char *operator_name, const rk_reach *reach);

/* Tells of each operator once all are measured, and sums up their replays in `total`. For the kernels,
 * `lines` becomes what rk_measure_lines gives, and otherwise NULL. A corpus with no Case is an error. */
bool rk_measure_campaign(const rk_target *target, const char *campaign, rk_reach_listener *listen,
                         void *context, rk_replays *total, json_object **lines, GError **error);

#endif
