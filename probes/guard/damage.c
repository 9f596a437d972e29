#include "probes/guard/damage.h"

#include "probes/report.h"

#include <string.h>

static const uint8_t *first_other(const uint8_t *from, const uint8_t *to, uint8_t byte) {
    if (from == to || (*from == byte && memcmp(from, from + 1, (size_t)(to - from) - 1) == 0))
        return NULL;
    while (*from == byte)
        from++;
    return from;
}

const uint8_t *rk_block_damage(const rk_slot *slot) {
    const uint8_t *after = first_other(slot->block + slot->size, slot->end, slot->canary);
    return after ? after : first_other(slot->block - RK_BLOCK_FRONT, slot->block, slot->canary);
}

void rk_block_report(int signal_number, const rk_slot *slot, const void *address, const char *access) {
    ptrdiff_t offset = (const uint8_t *)address - slot->block;
    bool before = offset < 0;
    size_t distance = before ? (size_t)-offset : (size_t)offset - slot->size;
    if (!slot->live && !before && (size_t)offset < slot->size)
        rk_report_fault(signal_number, "use-after-free", "%s at offset %td of a freed block of %zu bytes",
                        access, offset, slot->size);
    rk_report_fault(signal_number, "out-of-bounds", "%s %zu bytes %s a %sblock of %zu bytes", access,
                    distance, before ? "before" : "after", slot->live ? "" : "freed ", slot->size);
}
