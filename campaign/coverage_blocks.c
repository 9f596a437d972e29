#include "campaign/coverage_blocks.h"

#include "campaign/corpus.h"
#include "host/text/messages.h"
#include "triage/signature/symbols.h"

#include <stdlib.h>
#include <string.h>

typedef struct replaying {
    rk_worker *worker;
    rk_replays *replays;
    GError *error;
} replaying;

static bool replay(void *context, const char *path, const rk_case *item) {
    (void)path;
    replaying *state = context;
    RK_SCOPED_ARENA(arena);
    rk_run run;
    rk_run_options options = {.milliseconds = RK_DEFAULT_TIMEOUT * 1000};
    if (!rk_worker_run(state->worker, &arena, item, &options, &run, &state->error))
        return false;
    state->replays->cases++;
    state->replays->deaths += run.died;
    return true;
}

bool rk_replay_folder(rk_worker *worker, const char *folder, rk_replays *replays, GError **error) {
    replaying state = {worker, replays, NULL};
    rk_corpus_each(folder, NULL, replay, &state);
    if (state.error)
        g_propagate_error(error, state.error);
    return !state.error;
}

static const Rk__Pb__Reply *blocks_from(rk_worker *worker, rk_arena *arena, uint64_t first, GError **error) {
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.kind = RK__PB__COMMAND__KIND__BLOCKS;
    command.first = first;
    return rk_worker_ask(worker, arena, &command, error);
}

static int by_address(const void *left, const void *right) {
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

static int by_path(const void *left, const void *right) {
    return strcmp((*(Rk__Pb__Module *const *)left)->path, (*(Rk__Pb__Module *const *)right)->path);
}

static void add_module(rk_arena *arena, Rk__Pb__Module *module, rk_reach *reach) {
    g_autofree char *file = g_path_get_basename(module->path);
    const char *kept_file = rk_arena_string(arena, file);
    qsort(module->functions, module->n_functions, sizeof *module->functions, by_address);
    for (size_t i = 0; i < module->n_functions; i++) {
        uint64_t address = module->functions[i];
        if (i == 0 || address != module->functions[i - 1]) {
            g_autofree char *name = rk_symbols_function(module->path, address);
            reach->functions[reach->function_count++] =
                (rk_reached_function){kept_file, name ? rk_arena_string(arena, name) : NULL, address, 0};
        }
        reach->functions[reach->function_count - 1].blocks++;
    }
}

bool rk_measure_reach(const rk_target *target, const char *folder, rk_arena *arena, rk_reach *reach,
                      GError **error) {
    *reach = (rk_reach){0};
    g_autoptr(rk_worker) worker = rk_worker_start(target, &(rk_worker_options){.coverage = true}, error);
    if (!worker)
        return false;
    if (rk_worker_coverage_note(worker))
        return rk_refuse(error, "%s has no coverage: %s", target->label, rk_worker_coverage_note(worker));
    const Rk__Pb__Reply *start = blocks_from(worker, arena, UINT64_MAX, error);
    if (!start || !rk_replay_folder(worker, folder, &reach->replays, error))
        return false;
    const Rk__Pb__Reply *end = blocks_from(worker, arena, start->blocks, error);
    if (!end)
        return false;
    for (size_t i = 0; i < end->n_modules; i++)
        reach->blocks += end->modules[i]->n_functions;
    reach->functions = RK_NEW(arena, rk_reached_function, reach->blocks);
    if (end->n_modules)
        qsort(end->modules, end->n_modules, sizeof *end->modules, by_path);
    for (size_t i = 0; i < end->n_modules; i++)
        add_module(arena, end->modules[i], reach);
    return true;
}
