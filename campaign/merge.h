/* The parts of `rankle merge`. Each gives the same for any order of the sources, and when it is repeated. */
#ifndef RK_CAMPAIGN_MERGE_H
#define RK_CAMPAIGN_MERGE_H

#include "findings/merge.h"

/* Joins every part. An error means that `out` could not be written. */
bool rk_merge_campaigns(rk_merge *merge, GError **error);
/* Joins one file of learned conditions into another, which may be missing. */
bool rk_merge_conditions(rk_merge *merge, const char *from, const char *into, GError **error);

#endif
