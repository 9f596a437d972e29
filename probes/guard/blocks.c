#include "probes/guard/blocks.h"

#include "probes/budget.h"
#include "probes/guard/trace.h"
#include "probes/poison.h"
#include "probes/report.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

enum { FIRST_RATION = 2048, LEAST_RATION = 128 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, rk_slot) this_case;
static rk_checker_settings current;
static unsigned tensors;
static unsigned generation, ration, full_ration;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void survive_forks(void) {
    pthread_atfork(lock, unlock, unlock);
}

static void check_canary(const rk_slot *slot) {
    const uint8_t *damage = rk_block_damage(slot);
    if (damage)
        rk_block_report(SIGABRT, slot, damage, RK_REPORT_CANARY);
}

static void renew_ration(unsigned slots) {
    generation = generation % UINT_MAX + 1;
    ration = slots;
}

void rk_blocks_end_ration(void) {
    lock();
    renew_ration(0);
    unlock();
}

void rk_blocks_begin(const rk_checker_settings *settings) {
    lock();
    current = *settings;
    tensors = 0;
    full_ration = FIRST_RATION;
    renew_ration(full_ration);
    /* A preloaded program has blocks already, and NumPy hands out small ones again without asking for them.
     */
    if (current.trace)
        for (rk_slot *slot = LIST_FIRST(&this_case); slot; slot = LIST_NEXT(slot, this_case))
            if (slot->tensor)
                rk_trace_watch(slot, current.trace_reads);
    unlock();
}

static void unlist(rk_slot *slot) {
    LIST_REMOVE(slot, this_case);
    slot->listed = false;
}

void rk_blocks_end(void) {
    lock();
    while (!LIST_EMPTY(&this_case)) {
        rk_slot *slot = LIST_FIRST(&this_case);
        rk_trace_release(slot);
        check_canary(slot);
        unlist(slot);
    }
    current = (rk_checker_settings){0};
    unlock();
}

/* Of a huge block only the ends are filled, so that asking for it does not make it resident. */
static void fill(const rk_slot *slot, uint8_t byte) {
    if (slot->size <= 2 * RK_SLOT_RESIDENT) {
        memset(slot->block, byte, slot->size);
    } else if (byte) {
        memset(slot->block, byte, RK_SLOT_RESIDENT);
        memset(slot->block + slot->size - RK_SLOT_RESIDENT, byte, RK_SLOT_RESIDENT);
    }
}

static void place(rk_slot *slot, const rk_block_request *request) {
    uint8_t *flush = slot->end - request->size;
    size_t slack = (uintptr_t)flush & (request->alignment - 1);
    slot->block = flush - slack;
    slot->size = request->size;
    slot->tensor = request->tensor;
    uint8_t poison = current.other_slack ? current.poison ^ 1 : current.poison;
    slot->canary = rk_poison_canary(poison, request->tensor ? tensors++ : tensors + ration);
    slot->live = slot->listed = true;
    LIST_INSERT_HEAD(&this_case, slot, this_case);
    memset(slot->block - RK_BLOCK_FRONT, slot->canary, RK_BLOCK_FRONT);
    fill(slot, request->zeroed ? 0 : rk_poison_fresh(current.poison));
    memset(slot->block + slot->size, slot->canary, slack);
    if (current.trace && (slack || slot->tensor))
        rk_trace_watch(slot, current.trace_reads && slot->tensor);
}

void *rk_block_new(const rk_block_request *request, bool *no_memory) {
    size_t bytes;
    if (__builtin_add_overflow(request->size, request->alignment - 1 + RK_BLOCK_FRONT, &bytes))
        return NULL;
    bool rationed = request->size < RK_BUDGET_BIG && !request->tensor;
    unsigned spare = rationed ? 0 : UINT_MAX;
    lock();
    if (request->tensor)
        renew_ration(full_ration);
    rk_slot *slot = rationed && ration == 0 ? NULL : rk_slot_take(bytes, spare, no_memory);
    if (slot) {
        slot->generation = rationed ? generation : 0;
        if (rationed && --ration == 0 && full_ration > LEAST_RATION)
            full_ration /= 2;
        place(slot, request);
    }
    unlock();
    return slot ? slot->block : NULL;
}

static rk_slot *live_slot(const void *block) {
    rk_slot *slot = rk_slot_near(block);
    if (!slot || slot->block != block)
        rk_report_fault(SIGABRT, "crash", "free of an address at which no block starts");
    if (!slot->live)
        rk_report_fault(SIGABRT, "use-after-free", "second free of a block of %zu bytes", slot->size);
    return slot;
}

size_t rk_block_size(const void *block) {
    return live_slot(block)->size;
}

void rk_block_free(void *block) {
    lock();
    rk_slot *slot = live_slot(block);
    rk_trace_release(slot);
    check_canary(slot);
    if (slot->listed) {
        unlist(slot);
        if (slot->size >= RK_BUDGET_BIG)
            rk_budget_give_back(slot->size);
    }
    ration += slot->generation == generation;
    slot->live = false;
    /* Quarantine takes two system calls, which is too much for the thousands of small blocks in one case. */
    bool quarantine = current.thorough && (slot->tensor || slot->size >= RK_BUDGET_BIG);
    if (current.thorough && !quarantine)
        fill(slot, rk_poison_fresh(current.poison));
    rk_slot_return(slot, quarantine);
    unlock();
}
