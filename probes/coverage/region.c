#include "probes/coverage/region.h"

#include <stdlib.h>

rk_region rk_regions[RK_MAX_REGIONS];
size_t rk_region_count;

const rk_region *rk_region_at(const uint8_t *address) {
    for (const rk_region *region = rk_regions; region < rk_regions + rk_region_count; region++)
        if (rk_region_holds(region, address) && !region->seen)
            return region;
    return NULL;
}

const rk_region *rk_region_of_place(rk_code_offset place) {
    const rk_region *region = rk_regions;
    while (place - region->first >= region->size)
        region++;
    return region;
}

static int compare_with_function(const void *key, const void *element) {
    size_t offset = *(const size_t *)key;
    const rk_function *function = element;
    return offset < function->offset ? -1 : offset - function->offset >= function->size;
}

rk_function *rk_region_function(const rk_region *region, const uint8_t *address) {
    size_t offset = (uintptr_t)address - (uintptr_t)region->start;
    return bsearch(&offset, region->functions, region->function_count, sizeof(rk_function),
                   compare_with_function);
}

const rk_function *rk_region_function_starting(const rk_region *region, const uint8_t *address) {
    const rk_function *function = rk_region_function(region, address);
    return function && region->start + function->offset == address ? function : NULL;
}

bool rk_region_segment_holds(const rk_region *region, uint32_t type, const void *address, size_t size) {
    for (size_t i = 0; i < region->object.dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &region->object.dlpi_phdr[i];
        size_t offset = (uintptr_t)address - (region->object.dlpi_addr + segment->p_vaddr);
        if (segment->p_type == type && offset < segment->p_memsz && size <= segment->p_memsz - offset)
            return true;
    }
    return false;
}
