/* case/arena.h with a block from malloc for each request, so that AddressSanitizer sees where each one ends.
 */
#include "case/arena.h"

#include <stdlib.h>
#include <string.h>

struct rk_arena_block {
    struct rk_arena_block *earlier;
    _Alignas(16) char bytes[];
};

void *rk_arena_take(rk_arena *arena, size_t bytes) {
    struct rk_arena_block *block = calloc(1, sizeof *block + bytes);
    if (!block)
        abort();
    block->earlier = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *rk_arena_take_dirty(rk_arena *arena, size_t bytes) {
    return memset(rk_arena_take(arena, bytes), 0xA5, bytes);
}

void *rk_arena_copy(rk_arena *arena, const void *from, size_t bytes) {
    return memcpy(rk_arena_take(arena, bytes), bytes ? from : "", bytes);
}

char *rk_arena_string(rk_arena *arena, const char *text) {
    return rk_arena_copy(arena, text, strlen(text) + 1);
}

void rk_arena_free(rk_arena *arena) {
    for (struct rk_arena_block *block; (block = arena->blocks); free(block))
        arena->blocks = block->earlier;
}

void rk_arena_reset(rk_arena *arena) {
    rk_arena_free(arena);
}
