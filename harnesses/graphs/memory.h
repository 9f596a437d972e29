/* What the processes that fuzz graphs hand on to the next, and the mutator that both engines call. */
#ifndef RK_HARNESSES_GRAPHS_MEMORY_H
#define RK_HARNESSES_GRAPHS_MEMORY_H

#include "case/formats/wire.h"
#include "harnesses/generate/choices.h"
#include "harnesses/graphs/caution.h"

#include <rankle/optimizer.h>

enum { RK_PARENT_GRAPHS = 1024, RK_PARENT_BYTES = 6136 };

/* Starts zeroed. */
typedef struct rk_graph_memory {
    uint64_t fired[RK_MOST_PASSES]; /* graphs that each pass was seen to change */
    rk_caution caution;
    uint8_t facts[1 << 20]; /* a bit for each hash of what is known: stored graphs, passes and faults */

    uint64_t subject; /* a hash of the name that the rest belongs to */
    bool has_corpus;  /* the stored graphs are among the parents */
    uint64_t parent_count;
    struct {
        uint64_t size;
        uint8_t bytes[RK_PARENT_BYTES];
    } parents[RK_PARENT_GRAPHS];
} rk_graph_memory;

bool rk_has_graph_fact(const rk_graph_memory *memory, uint64_t hash);
/* True the first time that it is told of a hash, unless another has taken that bit. */
bool rk_note_graph_fact(rk_graph_memory *memory, uint64_t hash);
/* A serialised graph that reached something new. When there are too many, it replaces any one. */
void rk_favour_graph(rk_graph_memory *memory, rk_bytes graph);

/* Writes a recipe: a new one, a change to a parent, or `given` with another step. `given` may be in `buffer`,
 * and `memory` may be NULL. Returns its size. */
size_t rk_mutate_recipe(const rk_graph_memory *memory, rk_choices *choices, rk_bytes given, uint8_t *buffer,
                        size_t capacity);

#endif
