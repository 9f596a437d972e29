/* The malloc family: which requests get a guarded block, and which go on to glibc. */
#include "probes/budget.h"
#include "probes/guard/blocks.h"
#include "probes/guard/preload.h"
#include "probes/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

#define CALLER __builtin_return_address(0)
#define PLAIN_ALIGNMENT _Alignof(max_align_t)

static bool inside, thorough;
static atomic_bool unguarded;

void rk_checker_begin(const rk_checker_settings *settings) {
    rk_budget_begin(settings->cap);
    rk_blocks_begin(settings);
    thorough = settings->thorough;
    atomic_store_explicit(&unguarded, false, memory_order_relaxed);
    inside = true;
}

rk_checker_usage rk_checker_end(void) {
    inside = thorough = false;
    rk_blocks_end();
    return rk_budget_end();
}

bool rk_checker_missed_a_block(void) {
    return unguarded;
}

static void *fail(int error) {
    errno = error;
    return NULL;
}

static void *allocate_plain(const rk_block_request *request) {
    if (request->alignment > PLAIN_ALIGNMENT)
        return __libc_memalign(request->alignment, request->size);
    return request->zeroed ? __libc_calloc(1, request->size) : __libc_malloc(request->size);
}

static void *allocate(const rk_block_request *request, bool guard) {
    bool big = request->size >= RK_BUDGET_BIG;
    if (big && !rk_budget_take(request->size))
        return fail(ENOMEM);
    bool no_memory = false;
    void *block = guard ? rk_block_new(request, &no_memory) : NULL;
    if (block)
        return block;
    /* The budget learns that a block is freed only from its slot. */
    if (big)
        rk_budget_give_back(request->size);
    if (no_memory) {
        rk_budget_refuse(request->size);
        return fail(ENOMEM);
    }
    block = allocate_plain(request);
    if (block && guard && (big || request->tensor) && !atomic_exchange(&unguarded, true))
        rk_report_line(RK_REPORT_PREFIX "the slots are used up: a block of %zu bytes has no guard",
                       request->size);
    return block;
}

static bool is_examined(size_t size) {
    return thorough || (size >= RK_BUDGET_BIG && inside);
}

static void *allocate_unaligned(size_t size, bool zeroed, void *return_address) {
    rk_caller caller = rk_preload_caller(return_address);
    /* The loader calls calloc for each library that it loads. What follows is that library's start-up. */
    if (caller == RK_CALLER_LOADER && zeroed)
        rk_blocks_end_ration();
    rk_block_request request = {size, PLAIN_ALIGNMENT, .tensor = caller == RK_CALLER_NUMPY, .zeroed = zeroed};
    /* An array ends at the page, as a worker's inputs do. Its item size divides its size, so it stays
     * aligned. */
    while (request.tensor && size % request.alignment)
        request.alignment /= 2;
    return allocate(&request, caller == RK_CALLER_LIBRARY || caller == RK_CALLER_NUMPY);
}

void *malloc(size_t size) {
    return is_examined(size) ? allocate_unaligned(size, false, CALLER) : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return fail(ENOMEM);
    return is_examined(bytes) ? allocate_unaligned(bytes, true, CALLER) : __libc_calloc(count, size);
}

void free(void *block) {
    if (rk_slots_hold(block))
        rk_block_free(block);
    else
        __libc_free(block);
}

size_t malloc_usable_size(void *block) {
    static size_t (*_Atomic plain_size)(void *);
    if (rk_slots_hold(block))
        return rk_block_size(block);
    if (!plain_size)
        plain_size = (size_t(*)(void *))dlsym(RTLD_NEXT, "malloc_usable_size");
    return plain_size(block);
}

void *realloc(void *block, size_t size) {
    if (!rk_slots_hold(block) && (!is_examined(size) || rk_preload_caller(CALLER) == RK_CALLER_INTERPRETER))
        return __libc_realloc(block, size);
    if (block && size == 0) {
        free(block);
        return NULL;
    }
    size_t old_size = block ? malloc_usable_size(block) : 0;
    void *moved = is_examined(size) ? allocate_unaligned(size, false, CALLER) : __libc_malloc(size);
    if (moved && block) {
        memcpy(moved, block, old_size < size ? old_size : size);
        free(block);
    }
    return moved;
}

static bool is_power_of_two(size_t value) {
    return value && (value & (value - 1)) == 0;
}

void *memalign(size_t alignment, size_t size) {
    if (!inside || !is_power_of_two(alignment))
        return __libc_memalign(alignment, size);
    return allocate(&(rk_block_request){size, alignment, .tensor = true}, true);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

void *valloc(size_t size) {
    return memalign(RK_PAGE, size);
}

void *pvalloc(size_t size) {
    return size > SIZE_MAX - RK_PAGE ? fail(ENOMEM) : valloc((size + RK_PAGE - 1) / RK_PAGE * RK_PAGE);
}
