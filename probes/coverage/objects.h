/* Finding the regions in the objects that are loaded. */
#ifndef RK_PROBES_COVERAGE_OBJECTS_H
#define RK_PROBES_COVERAGE_OBJECTS_H

#include "probes/coverage/region.h"

/* Fills rk_regions and opens the journal. It changes no code. */
rk_status rk_regions_find(const char *const *libraries, rk_message *message);
/* Replaces the mapping of a region of code by a writable copy. */
rk_status rk_region_make_writable(const rk_region *region, rk_message *message);

#endif
