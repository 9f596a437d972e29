#include "harnesses/standalone/standalone.h"

#include "harnesses/mutate/mutator.h"
#include "harnesses/oracles/admission.h"
#include "harnesses/oracles/judge.h"

#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUDGET = 1 << 20 };
/* Byte mutations keep a share, since they bring in the dictionary and the operands of comparisons. libFuzzer
 * asks for a crossover as often as for a mutation, which is far more than they repay. */
enum { BYTES_EVERY = 8, CROSSOVER_EVERY = 16 };

static struct {
    rk_executor executor;
    rk_subject subject;
    rk_arena lasting, arena;
    rk_pool pool;
    bool mutates, is_reference;
} harness;

void rk_standalone_open(const char *name, const char *program) {
    const rk_plugin *plugin = rk_plugin_entry();
    rk_message message = {0};
    if (plugin->load && plugin->load(dirname(rk_arena_string(&harness.lasting, program)), &message) != RK_OK)
        errx(2, "cannot load %s: %s", plugin->name, message.text);
    harness.executor = (rk_executor){.catalog = rk_catalog_open(&harness.lasting, plugin), .budget = BUDGET};
    char own[256];
    snprintf(own, sizeof own, "%s::%s", plugin->name, name);
    if (!rk_catalog_subject(&harness.executor.catalog, name, &harness.subject) &&
        !rk_catalog_subject(&harness.executor.catalog, own, &harness.subject))
        errx(2, "%s has no operator %s", plugin->name, name);
    harness.mutates = !getenv("RANKLE_NO_MUTATOR");
    harness.is_reference = strcmp(plugin->name, "kernels") == 0;
}

/* The reference runs on dense inputs, so only another layout can make the kernels differ from themselves. */
static bool may_differ_from_reference(rk_case *native) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(native, arrays); i < count; i++)
        if (arrays[i]->has_strides || arrays[i]->offset)
            return true;
    return !harness.is_reference;
}

void rk_standalone_run(const uint8_t *data, size_t size) {
    rk_bytes input = {data, size};
    rk_case item = rk_decode(&harness.arena, &harness.subject, input);
    rk_case shown = rk_transformed(&harness.executor, &harness.arena, &item);
    rk_outcome outcome;
    rk_execute(&harness.executor, &harness.arena, &shown, &outcome);
    rk_judgement judgement = {.wrong =
                                  rk_admitted_bug(harness.executor.catalog.plugin, &harness.arena, &outcome)};
    if (outcome.status == RK_OK) {
        rk_pool_offer(&harness.pool, input, 0);
        /* A Case's own `expected` is not asked: to an engine those are bytes to mutate like any other. */
        if (may_differ_from_reference(&outcome.lowered.native))
            rk_judge_case(&(rk_judge){.executor = &harness.executor, .oracles = RK_ORACLE_REFERENCE},
                          &harness.arena, &item, &outcome, &judgement);
    }
    if (judgement.wrong.kind) {
        warnx("%s: %s", rk_kinds[judgement.wrong.kind].name, judgement.wrong.summary);
        abort();
    }
    rk_arena_reset(&harness.arena);
}

static size_t hand_over(rk_case item, uint8_t *buffer, size_t capacity) {
    size_t size = rk_hand_over(&harness.arena, &item, buffer, capacity);
    rk_arena_reset(&harness.arena);
    return size;
}

size_t rk_standalone_mutate(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    if (!harness.mutates || seed % BYTES_EVERY == 0)
        return 0;
    return hand_over(rk_mutant(&harness.arena, &harness.subject, &harness.pool, (rk_bytes){data, size}, seed),
                     data, capacity);
}

size_t rk_standalone_cross(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                           uint8_t *out, size_t capacity, unsigned seed) {
    if (!harness.mutates || seed % CROSSOVER_EVERY)
        return 0;
    return hand_over(rk_crossover(&harness.arena, &harness.subject, (rk_bytes){first, first_size},
                                  (rk_bytes){second, second_size}, seed),
                     out, capacity);
}
