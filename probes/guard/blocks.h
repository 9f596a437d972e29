/* Guarded blocks. One lies as near the end of its slot as its alignment allows. A canary fills the slack
 * after it, and RK_BLOCK_FRONT bytes before it. Threads may share all of this, and a process may fork. */
#ifndef RK_PROBES_GUARD_BLOCKS_H
#define RK_PROBES_GUARD_BLOCKS_H

#include "probes/checker.h"
#include "probes/guard/damage.h"

typedef struct rk_block_request {
    size_t size;
    size_t alignment; /* a power of two */
    bool tensor;      /* probably holds a tensor's data: these get slots first */
    bool zeroed;
} rk_block_request;

void rk_blocks_begin(const rk_checker_settings *settings);
/* Checks the blocks that the case left alive. */
void rk_blocks_end(void);

/* NULL if there is no slot for it; `no_memory` is as in rk_slot_take. */
void *rk_block_new(const rk_block_request *request, bool *no_memory);
/* These take any address that rk_slots_hold, and report it unless it is a live block. Freeing gives a big
 * block of this case back to the budget. */
size_t rk_block_size(const void *block);
void rk_block_free(void *block);

/* Small blocks that are not tensors get a ration of slots, so that a library that builds its tables cannot
 * use them all up. Each tensor renews the ration, which shrinks whenever it runs out. This ends it early. */
void rk_blocks_end_ration(void);

#endif
