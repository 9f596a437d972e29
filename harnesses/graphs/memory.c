#include "harnesses/graphs/memory.h"

#include "harnesses/graphs/grow.h"

#include <string.h>

bool rk_has_graph_fact(const rk_graph_memory *memory, uint64_t hash) {
    return memory->facts[hash / 8 % sizeof memory->facts] >> hash % 8 & 1;
}

bool rk_note_graph_fact(rk_graph_memory *memory, uint64_t hash) {
    bool is_new = !rk_has_graph_fact(memory, hash);
    memory->facts[hash / 8 % sizeof memory->facts] |= (uint8_t)(1U << hash % 8);
    return is_new;
}

void rk_favour_graph(rk_graph_memory *memory, rk_bytes graph) {
    if (graph.size > RK_PARENT_BYTES)
        return;
    uint64_t slot = memory->parent_count < RK_PARENT_GRAPHS
                        ? memory->parent_count++
                        : rk_hash(0, graph.data, graph.size) % RK_PARENT_GRAPHS;
    memcpy(memory->parents[slot].bytes, graph.data, graph.size);
    memory->parents[slot].size = graph.size;
}

/* The smaller of two. The library may have written anything to the memory. */
static rk_bytes choose_parent(const rk_graph_memory *memory, rk_choices *choices) {
    uint64_t one = rk_choose(choices, memory->parent_count) % RK_PARENT_GRAPHS;
    uint64_t other = rk_choose(choices, memory->parent_count) % RK_PARENT_GRAPHS;
    uint64_t slot = memory->parents[one].size < memory->parents[other].size ? one : other;
    return (rk_bytes){memory->parents[slot].bytes, memory->parents[slot].size % (RK_PARENT_BYTES + 1)};
}

size_t rk_mutate_recipe(const rk_graph_memory *memory, rk_choices *choices, rk_bytes given, uint8_t *buffer,
                        size_t capacity) {
    enum { GIVEN = 1, PARENT = 6, WAYS = 16 };
    uint64_t way = rk_choose(choices, WAYS);
    rk_recipe recipe = way < GIVEN ? rk_recipe_of(given) : (rk_recipe){0};
    if (way >= GIVEN && way < PARENT && memory && memory->parent_count)
        recipe.parent = choose_parent(memory, choices);
    recipe.step_count -= recipe.step_count > 1;
    do
        recipe.steps[recipe.step_count++] = rk_choose(choices, UINT64_MAX);
    while (recipe.step_count < RK_MOST_STEPS && rk_choose(choices, recipe.parent.size ? 6 : 3) == 0);
    size_t head = recipe.step_count * RK_STEP_BYTES;
    head = head < capacity ? head : capacity;
    size_t tail = recipe.parent.size <= capacity - head ? recipe.parent.size : 0;
    if (tail)
        memmove(buffer + head, recipe.parent.data, tail);
    memcpy(buffer, recipe.steps, head);
    return head + tail;
}
