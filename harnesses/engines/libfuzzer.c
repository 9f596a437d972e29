/* libFuzzer as a library. Signals, time limits and memory stay with our probes. */
#include "harnesses/engines/engines.h"
#include "harnesses/engines/graph_loop.h"
#include "harnesses/engines/large_cases.h"
#include "harnesses/search/features.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*callback)(const uint8_t *data, size_t size));
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static rk_loop *running;
static rk_loop *(*fork_child)(void);
static bool mutated;
static rk_parent_cache cache;

/* libFuzzer is set up before the operator is known, so the corpus reaches it through the mutator. */
static struct {
    struct dirent **names;
    int count, next;
    bool in_hand; /* the case that is running is a stored one */
} corpus;

/* The mutant that libFuzzer is about to hand back, which spares decoding it. */
static struct {
    rk_case item;
    size_t size;
    bool valid;
} made;

static int test_one_input(const uint8_t *data, size_t size) {
    if (!running) {
        running = fork_child();
        rk_loop_enter(running);
        if (running->subject.is_graph)
            rk_graph_loop_enter(running);
        if (!running->subject.is_graph || !running->host->board->graphs.has_corpus)
            corpus.count = scandir(running->burst->corpus, &corpus.names, NULL, alphasort);
    }
    /* libFuzzer starts with these two, and gives up unless one shows something. */
    if (size == 0 || (size == 1 && data[0] == '\n' && !mutated)) {
        rk_features[0] = 1;
        return 0;
    }
    if (rk_loop_is_over(running))
        _exit(0);
    rk_bytes input = {data, size};
    /* Only the stored cases are to be repeated, and not what libFuzzer's own first input decodes to. */
    if (running->burst->repeat && !rk_looks_like_case(input))
        return 0;
    if (running->subject.is_graph) {
        rk_graph_loop_step(running, input);
        return 0;
    }
    if (!made.valid || made.size != size) {
        rk_arena_reset(&running->arena);
        made.item = rk_decode(&running->arena, &running->subject, input);
    }
    made.valid = false;
    rk_loop_step(running, input, &made.item, corpus.in_hand);
    rk_try_large_case(running, &made.item);
    corpus.in_hand = false;
    return 0;
}

static size_t hand_over(uint8_t *buffer, size_t capacity) {
    made.size = rk_hand_over(&running->arena, &made.item, buffer, capacity);
    made.valid = rk_looks_like_case((rk_bytes){buffer, made.size});
    return made.size;
}

/* The size of the next stored case, or 0 when there are no more. */
static size_t read_stored(uint8_t *buffer, size_t capacity) {
    while (corpus.next < corpus.count) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", running->burst->corpus, corpus.names[corpus.next++]->d_name);
        int file = open(path, O_RDONLY | O_CLOEXEC);
        if (file < 0)
            continue;
        ssize_t size = read(file, buffer, capacity);
        close(file);
        if (size > 0 && (size_t)size < capacity && rk_looks_like_case((rk_bytes){buffer, (size_t)size}))
            return (size_t)size;
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    mutated = true;
    made.valid = false;
    size_t stored = read_stored(data, capacity);
    corpus.in_hand = stored > 0;
    if (stored)
        return stored;
    if (running->burst->byte_level)
        return LLVMFuzzerMutate(data, size, capacity < 256 ? capacity : size > 256 ? size : 256);
    if (running->burst->repeat)
        return size;
    if (running->subject.is_graph)
        return rk_mutate_recipe(&running->host->board->graphs, &running->choices, (rk_bytes){data, size},
                                data, capacity);
    rk_arena_reset(&running->arena);
    /* Every child starts with libFuzzer's generator in one state, so the seed is the loop's. */
    (void)seed;
    if (!rk_siblings_next(&running->siblings, &running->search, &made.item))
        made.item = rk_cached_mutant(&cache, &running->arena, &running->subject, &running->host->board->pool,
                                     (rk_bytes){data, size}, rk_choose(&running->choices, UINT64_MAX));
    return hand_over(data, capacity);
}

void rk_start_libfuzzer(rk_loop *(*fork_children)(void)) {
    char longest[32];
    snprintf(longest, sizeof longest, "-max_len=%d", RK_LONGEST_INPUT);
    /* clang-format off */
    char *arguments[] = {
        "rankle", longest, "-seed=1", "-len_control=0", "-mutate_depth=4", "-reduce_inputs=0", "-reload=0",
        "-verbosity=0", "-print_funcs=0", "-report_slow_units=1000000", "-timeout=0", "-rss_limit_mb=0",
        "-malloc_limit_mb=0", "-detect_leaks=0", "-purge_allocator_interval=-1", "-handle_segv=0",
        "-handle_bus=0", "-handle_abrt=0", "-handle_ill=0", "-handle_fpe=0", "-handle_int=0",
        "-handle_term=0", "-handle_xfsz=0", "-handle_usr1=0", "-handle_usr2=0", "-entropic=0",
        "-cross_over=0", NULL};
    /* clang-format on */
    char **argv = arguments;
    int argc = (int)RK_COUNT(arguments) - 1;
    fork_child = fork_children;
    _exit(LLVMFuzzerRunDriver(&argc, &argv, test_one_input));
}
