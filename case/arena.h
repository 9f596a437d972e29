/* Memory that is freed all at once, so that the path of a case frees nothing. */
#ifndef RK_CASE_ARENA_H
#define RK_CASE_ARENA_H

#include <stddef.h>

/* Starts zeroed. */
typedef struct rk_arena {
    struct rk_arena_block *blocks;
    size_t used;
} rk_arena;

/* Zeroed and aligned to 16 bytes. Never NULL: callers bound their sizes first, and running out aborts. */
__attribute__((returns_nonnull)) void *rk_arena_take(rk_arena *arena, size_t bytes);
/* The same, but not zeroed. */
__attribute__((returns_nonnull)) void *rk_arena_take_dirty(rk_arena *arena, size_t bytes);
__attribute__((returns_nonnull)) void *rk_arena_copy(rk_arena *arena, const void *from, size_t bytes);
__attribute__((returns_nonnull)) char *rk_arena_string(rk_arena *arena, const char *text);
#define RK_NEW(arena, type, count) ((type *)rk_arena_take(arena, sizeof(type) * (size_t)(count)))

/* Ends the life of all that was taken, and keeps one block for the next use. */
void rk_arena_reset(rk_arena *arena);
void rk_arena_free(rk_arena *arena);
/* Declares an arena that is freed at the end of its scope. */
#define RK_SCOPED_ARENA(name) __attribute__((cleanup(rk_arena_free))) rk_arena name = {0}

#endif
