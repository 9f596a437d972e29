/* The mutator as a library for AFL++. RANKLE_OPERATOR names the operator in its home or native dialect, or by
 * its short name. A library's schemas are not to be had in afl-fuzz, so a new case for an operator that is
 * not described is a random stream of choices, which the worker decodes. */
#include "harnesses/engines/board.h"

#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct mutator {
    rk_subject subject;
    rk_pool *pool;
    const rk_graph_memory *graphs;
    rk_choices choices;
    rk_arena arena;
    rk_parent_cache cache;
    uint8_t buffer[RK_LONGEST_INPUT];
} mutator;

EXPORT void *afl_custom_init(void *afl, unsigned seed) {
    static mutator self;
    (void)afl;
    const char *name = getenv("RANKLE_OPERATOR");
    if (!name)
        errx(2, "set RANKLE_OPERATOR to the operator that is being fuzzed");
    const rk_operator *described = rk_operator_find(name);
    self.subject =
        described ? rk_subject_of(described) : (rk_subject){.op = name, .is_graph = rk_names_graphs(name)};
    self.choices = rk_choices_of_seed(seed);
    rk_board *board = getenv("RANKLE_BOARD")
                          ? mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, RK_BOARD_FD, 0)
                          : MAP_FAILED;
    self.pool = board == MAP_FAILED ? NULL : &board->pool;
    self.graphs = board == MAP_FAILED ? NULL : &board->graphs;
    return &self;
}

EXPORT size_t afl_custom_fuzz(void *data, uint8_t *input, size_t size, uint8_t **out, const uint8_t *other,
                              size_t other_size, size_t capacity) {
    mutator *self = data;
    (void)other, (void)other_size;
    *out = self->buffer;
    capacity = capacity < sizeof self->buffer ? capacity : sizeof self->buffer;
    if (self->subject.is_graph)
        return rk_mutate_recipe(self->graphs, &self->choices, (rk_bytes){input, size}, self->buffer,
                                capacity);
    rk_arena_reset(&self->arena);
    uint64_t seed = rk_choose(&self->choices, UINT64_MAX);
    rk_case item = rk_cached_mutant(&self->cache, &self->arena, &self->subject, self->pool,
                                    (rk_bytes){input, size}, seed);
    if (item.input_count || item.attr_count)
        return rk_hand_over(&self->arena, &item, self->buffer, capacity);
    return rk_random_choices(&self->choices, self->buffer, capacity);
}

EXPORT void afl_custom_deinit(void *data) {
    mutator *self = data;
    rk_arena_free(&self->arena);
    rk_arena_free(&self->cache.arena);
}
