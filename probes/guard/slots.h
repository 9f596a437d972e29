/* Slots: runs of pages with inaccessible pages on both sides, in classes whose sizes are powers of two. A
 * small slot is opened once and then reused, so that taking and returning one need no system call. The caller
 * serialises all of it but rk_slots_hold and rk_slot_near. */
#ifndef RK_PROBES_GUARD_SLOTS_H
#define RK_PROBES_GUARD_SLOTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

#define RK_PAGE ((size_t)4096)
/* A larger slot has pages only while it is taken, so it always starts as zeros. */
#define RK_SLOT_RESIDENT ((size_t)1 << 20)

/* Records are kept apart from the pages, where no overrun reaches them. */
typedef struct rk_slot {
    uint8_t *start, *end; /* of its pages */
    struct rk_slot *next_free;

    /* The block that it holds, or held last. */
    uint8_t *block;
    size_t size;
    uint8_t canary;
    bool live;
    bool tensor;
    bool watched; /* see trace.h */
    bool reads_watched;
    bool listed;                   /* allocated in this case */
    unsigned generation;           /* of the ration that it came from, or 0 */
    LIST_ENTRY(rk_slot) this_case; /* while listed */
} rk_slot;

/* A slot of at least `bytes`, from its own class or one of the `spare` classes above. NULL when they are used
 * up. If the system refuses the pages, a large request gives NULL and sets `no_memory`, and a small one ends
 * the process. */
rk_slot *rk_slot_take(size_t bytes, unsigned spare, bool *no_memory);
/* In `quarantine`, the slot's pages are inaccessible until many others have been returned. */
void rk_slot_return(rk_slot *slot, bool quarantine);

bool rk_slots_hold(const void *address);
/* The slot that has `address` in its pages or the inaccessible ones around them, or NULL. */
rk_slot *rk_slot_near(const void *address);

#endif
