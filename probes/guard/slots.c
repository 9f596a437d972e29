#include "probes/guard/slots.h"

#include "probes/report.h"

#include <sys/mman.h>

/* Each class has an equal span of addresses, so an address leads to its slot by arithmetic. They lie where
 * Linux puts nothing unless it is asked to: below programs, and above libraries that are laid out upwards. So
 * they need no reservation, and only the slots' own pages count towards `ulimit -v`. */
#define BASE ((uintptr_t)66 << 40)
#define SPAN ((size_t)256 << 30)
#define MARGIN (8 * RK_PAGE)
/* An open slot costs one mapping. These counts stay under 26,000 in all; vm.max_map_count is 65,530. */
enum { CLASSES = 25, SMALLEST_SLOTS = 14336, OTHER_SLOTS = 640, QUARANTINED = 64 };

static struct {
    rk_slot *free;
    size_t opened;
} classes[CLASSES];
static rk_slot records[SMALLEST_SLOTS + (CLASSES - 1) * OTHER_SLOTS];

static size_t stride(size_t class) {
    return (RK_PAGE << class) + 2 * MARGIN;
}

static size_t capacity(size_t class) {
    size_t most = class ? OTHER_SLOTS : SMALLEST_SLOTS, room = SPAN / stride(class);
    return most < room ? most : room;
}

static bool is_large(size_t class) {
    return RK_PAGE << class > RK_SLOT_RESIDENT;
}

static rk_slot *record(size_t class, size_t index) {
    return &records[class ? SMALLEST_SLOTS + (class - 1) * OTHER_SLOTS + index : index];
}

static size_t class_of(const rk_slot *slot) {
    return ((uintptr_t)slot->end - BASE) / SPAN;
}

static size_t length(const rk_slot *slot) {
    return (size_t)(slot->end - slot->start);
}

static bool map_pages(rk_slot *slot, size_t bytes) {
    slot->start = slot->end - (bytes + RK_PAGE - 1) / RK_PAGE * RK_PAGE;
    return mmap(slot->start, length(slot), PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) == slot->start;
}

static rk_slot *reuse_slot(size_t class, size_t bytes) {
    rk_slot *slot = classes[class].free;
    if (is_large(class) && !map_pages(slot, bytes))
        return NULL;
    classes[class].free = slot->next_free;
    return slot;
}

static rk_slot *open_slot(size_t class, size_t bytes) {
    size_t index = classes[class].opened;
    rk_slot *slot = record(class, index);
    slot->end = (uint8_t *)(BASE + class * SPAN + (index + 1) * stride(class) - MARGIN);
    if (!map_pages(slot, is_large(class) ? bytes : RK_PAGE << class))
        return NULL;
    classes[class].opened++;
    return slot;
}

rk_slot *rk_slot_take(size_t bytes, unsigned spare, bool *no_memory) {
    size_t first = bytes <= RK_PAGE ? 0 : (size_t)(64 - __builtin_clzl((bytes - 1) / RK_PAGE));
    for (size_t class = first; class < CLASSES && class <= first + spare; class ++) {
        if (!classes[class].free && classes[class].opened == capacity(class))
            continue;
        rk_slot *slot = classes[class].free ? reuse_slot(class, bytes) : open_slot(class, bytes);
        if (!slot && !is_large(first))
            rk_report_give_up("the guard allocator cannot map %zu bytes; raise `ulimit -v`, `ulimit -d` or "
                              "vm.max_map_count",
                              bytes);
        *no_memory = !slot;
        return slot;
    }
    return NULL;
}

/* Returns the slot that leaves to make room, if any. */
static rk_slot *enter_quarantine(rk_slot *slot) {
    /* Large slots are few, so they wait in a short queue of their own. */
    enum { LARGE_QUARANTINED = 2 };
    static rk_slot *small[QUARANTINED], *large[LARGE_QUARANTINED];
    static size_t smalls, larges;
    bool unmapped = is_large(class_of(slot));
    rk_slot **place = unmapped ? &large[larges++ % LARGE_QUARANTINED] : &small[smalls++ % QUARANTINED];
    rk_slot *oldest = *place;
    *place = slot;
    if (unmapped)
        return oldest;
    mprotect(slot->start, length(slot), PROT_NONE);
    return oldest && mprotect(oldest->start, length(oldest), PROT_READ | PROT_WRITE) == 0 ? oldest : NULL;
}

void rk_slot_return(rk_slot *slot, bool quarantine) {
    if (is_large(class_of(slot)))
        munmap(slot->start, length(slot));
    if (quarantine)
        slot = enter_quarantine(slot);
    if (!slot)
        return;
    slot->next_free = classes[class_of(slot)].free;
    classes[class_of(slot)].free = slot;
}

bool rk_slots_hold(const void *address) {
    return (uintptr_t)address - BASE < CLASSES * SPAN;
}

rk_slot *rk_slot_near(const void *address) {
    if (!rk_slots_hold(address))
        return NULL;
    size_t offset = (uintptr_t)address - BASE;
    size_t class = offset / SPAN, index = offset % SPAN / stride(class);
    return index < classes[class].opened ? record(class, index) : NULL;
}
