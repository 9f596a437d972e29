#include "probes/guard/slots.h"

#include <sys/mman.h>

/* Each class has an equal span of one reservation, so an address leads to its slot by arithmetic. */
#define SPAN ((size_t)16 << 30)
#define MARGIN (8 * RK_PAGE)
/* An open slot costs two mappings. These counts stay under 50,000 in all; vm.max_map_count is 65,530. */
enum { CLASSES = 21, SMALLEST_SLOTS = 14336, OTHER_SLOTS = 640, QUARANTINED = 64 };

static struct {
    rk_slot *free;
    size_t opened;
} classes[CLASSES];
static rk_slot records[SMALLEST_SLOTS + (CLASSES - 1) * OTHER_SLOTS];
static uint8_t *reservation;
static size_t reserved;

static size_t stride(size_t class) {
    return (RK_PAGE << class) + 2 * MARGIN;
}

static size_t capacity(size_t class) {
    size_t most = class ? OTHER_SLOTS : SMALLEST_SLOTS, room = SPAN / stride(class);
    return most < room ? most : room;
}

static rk_slot *record(size_t class, size_t index) {
    return &records[class ? SMALLEST_SLOTS + (class - 1) * OTHER_SLOTS + index : index];
}

static bool reserve(void) {
    static bool tried;
    if (!tried) {
        tried = true;
        void *pages =
            mmap(NULL, CLASSES * SPAN, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (pages != MAP_FAILED) {
            reservation = pages;
            reserved = CLASSES * SPAN;
        }
    }
    return reserved;
}

static rk_slot *open_slot(size_t class) {
    size_t index = classes[class].opened;
    if (index == capacity(class) || !reserve())
        return NULL;
    rk_slot *slot = record(class, index);
    slot->start = reservation + class * SPAN + index * stride(class) + MARGIN;
    slot->end = slot->start + (RK_PAGE << class);
    if (mprotect(slot->start, RK_PAGE << class, PROT_READ | PROT_WRITE) != 0)
        return NULL;
    classes[class].opened++;
    return slot;
}

rk_slot *rk_slot_take(size_t bytes, unsigned spare) {
    size_t first = bytes <= RK_PAGE ? 0 : (size_t)(64 - __builtin_clzl((bytes - 1) / RK_PAGE));
    for (size_t class = first; class < CLASSES && class <= first + spare; class ++) {
        rk_slot *slot = classes[class].free;
        if (slot)
            classes[class].free = slot->next_free;
        else
            slot = open_slot(class);
        if (slot)
            return slot;
    }
    return NULL;
}

static size_t length(const rk_slot *slot) {
    return (size_t)(slot->end - slot->start);
}

/* Returns the slot that leaves to make room, if any. */
static rk_slot *enter_quarantine(rk_slot *slot) {
    /* Large slots are few, so they wait in a short queue of their own. */
    enum { LARGE_QUARANTINED = 2 };
    static rk_slot *small[QUARANTINED], *large[LARGE_QUARANTINED];
    static size_t smalls, larges;
    rk_slot **place = length(slot) > RK_SLOT_RESIDENT ? &large[larges++ % LARGE_QUARANTINED]
                                                      : &small[smalls++ % QUARANTINED];
    rk_slot *oldest = *place;
    *place = slot;
    mprotect(slot->start, length(slot), PROT_NONE);
    return oldest && mprotect(oldest->start, length(oldest), PROT_READ | PROT_WRITE) == 0 ? oldest : NULL;
}

void rk_slot_return(rk_slot *slot, bool quarantine) {
    if (length(slot) > RK_SLOT_RESIDENT)
        madvise(slot->start, length(slot), MADV_DONTNEED);
    if (quarantine)
        slot = enter_quarantine(slot);
    if (!slot)
        return;
    size_t class = (size_t)(slot->start - reservation) / SPAN;
    slot->next_free = classes[class].free;
    classes[class].free = slot;
}

bool rk_slots_hold(const void *address) {
    return (uintptr_t)address - (uintptr_t)reservation < reserved;
}

rk_slot *rk_slot_near(const void *address) {
    if (!rk_slots_hold(address))
        return NULL;
    size_t offset = (uintptr_t)address - (uintptr_t)reservation;
    size_t class = offset / SPAN, index = offset % SPAN / stride(class);
    return index < classes[class].opened ? record(class, index) : NULL;
}
