/* Functions and landing pads, from the tables that exceptions need and that stripping therefore leaves. */
#ifndef RK_PROBES_COVERAGE_UNWIND_H
#define RK_PROBES_COVERAGE_UNWIND_H

#include "probes/coverage/region.h"

/* How many entries an .eh_frame_hdr lists; 0 if it has no sorted table. */
size_t rk_unwind_count(const uint8_t *table);
/* Writes the region's functions, at most that many, and returns their number. */
size_t rk_unwind_functions(const rk_region *region, rk_function *functions);
/* Calls `visit` with each landing pad of the function, with some more than once. */
void rk_unwind_landing_pads(const rk_region *region, const rk_function *function,
                            void (*visit)(uint8_t *pad, void *data), void *data);

#endif
