#include "case/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BLOCK_BYTES = 2 << 20 };

struct rk_arena_block {
    struct rk_arena_block *earlier;
    size_t size;
    char bytes[];
};

void *rk_arena_take_dirty(rk_arena *arena, size_t bytes) {
    bytes = (bytes + 15) & ~(size_t)15;
    if (!arena->blocks || bytes > arena->blocks->size - arena->used) {
        size_t size = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        /* Not malloc, so that a memory checker sees only what the code under test allocates. */
        struct rk_arena_block *block =
            mmap(NULL, sizeof *block + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED) {
            fprintf(stderr, "rankle: out of memory for %zu bytes\n", size);
            abort();
        }
        block->earlier = arena->blocks;
        block->size = size;
        arena->blocks = block;
        arena->used = 0;
    }
    arena->used += bytes;
    return arena->blocks->bytes + arena->used - bytes;
}

void *rk_arena_take(rk_arena *arena, size_t bytes) {
    return memset(rk_arena_take_dirty(arena, bytes), 0, bytes);
}

void *rk_arena_copy(rk_arena *arena, const void *from, size_t bytes) {
    void *copy = rk_arena_take_dirty(arena, bytes);
    return bytes ? memcpy(copy, from, bytes) : copy;
}

char *rk_arena_string(rk_arena *arena, const char *text) {
    return rk_arena_copy(arena, text, strlen(text) + 1);
}

static void drop_block(rk_arena *arena) {
    struct rk_arena_block *block = arena->blocks;
    arena->blocks = block->earlier;
    munmap(block, sizeof *block + block->size);
}

void rk_arena_reset(rk_arena *arena) {
    while (arena->blocks && (arena->blocks->earlier || arena->blocks->size > BLOCK_BYTES))
        drop_block(arena);
    arena->used = 0;
}

void rk_arena_free(rk_arena *arena) {
    while (arena->blocks)
        drop_block(arena);
    arena->used = 0;
}
