/* The watched parts of loaded objects: each segment of code, or else the object's counters. */
#ifndef RK_PROBES_COVERAGE_REGION_H
#define RK_PROBES_COVERAGE_REGION_H

#include "probes/coverage/journal.h"

#include <rankle/tensor.h>

#include <link.h>

/* The range of one entry in the unwind table; a .cold part is a function of its own. */
typedef struct rk_function {
    uint32_t offset, size; /* in the region */
    int32_t entry;         /* where its unwind entry is, from the start of .eh_frame_hdr */
    uint32_t waiting;      /* the first of the call sites that wait for it to return, or 0 */
    uint8_t first_byte;
    bool entered, may_return, holds_data;
} rk_function;

/* A row of __sancov_pcs. */
typedef struct rk_counted_block {
    uintptr_t address, starts_function;
} rk_counted_block;

typedef struct rk_region {
    struct dl_phdr_info object;
    uint8_t *start;
    size_t size;
    rk_code_offset first;

    const uint8_t *unwind_table;
    rk_function *functions; /* in order of address */
    size_t function_count;

    uint8_t *seen;                   /* for counters only: 0xff where this process knows one to be reached */
    const rk_counted_block *counted; /* NULL if the object has no table of them */
} rk_region;

enum { RK_MAX_REGIONS = 256 };
extern rk_region rk_regions[];
extern size_t rk_region_count;

/* NULL if no region of code holds the address. */
const rk_region *rk_region_at(const uint8_t *address);
const rk_region *rk_region_of_place(rk_code_offset place);
/* NULL if no function holds the address. */
rk_function *rk_region_function(const rk_region *region, const uint8_t *address);
/* NULL if no function starts at the address. */
const rk_function *rk_region_function_starting(const rk_region *region, const uint8_t *address);
/* Whether one segment of that type, such as PT_LOAD, of the region's object holds all the bytes. */
bool rk_region_segment_holds(const rk_region *region, uint32_t type, const void *address, size_t size);

static inline bool rk_region_holds(const rk_region *region, const uint8_t *address) {
    return (uintptr_t)address - (uintptr_t)region->start < region->size;
}

static inline rk_code_offset rk_region_place(const rk_region *region, const uint8_t *address) {
    return region->first + (rk_code_offset)(address - region->start);
}

static inline uint8_t *rk_region_address(const rk_region *region, rk_code_offset place) {
    return region->start + (place - region->first);
}

static inline unsigned rk_region_marks(const rk_region *region, const uint8_t *address) {
    return rk_journal_marks(rk_region_place(region, address));
}

#endif
