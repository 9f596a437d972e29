/* Measurements that need a worker but no campaign.
 *
 * rankle-measure speed TARGET SECONDS FOLDER
 *   Tiny cases of `min` a second, with coverage and without, through libFuzzer and all but the mutator.
 * rankle-measure same TARGET CASES THREADS
 *   Whether coverage changes any status or output.
 */
#include "campaign/corpus.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "harnesses/engines/channel.h"
#include "host/files/read.h"
#include "host/install/install.h"
#include "host/operators.h"

#include <stdio.h>

enum { CAP = 32 << 20, MILLISECONDS = 2000, CASES_IN_A_ROW = 200, REPEATS = 24 };

static bool store_tiny_cases(const char *corpus, GError **error) {
    RK_SCOPED_ARENA(arena);
    for (int64_t extent = 1; extent <= 4; extent++) {
        rk_case item = {.op = "onnx::Min", .opset = 13};
        rk_array array = rk_array_new(&arena, RK_FLOAT32, RK_SHAPE(2, extent));
        rk_case_add_input(&arena, &item, &array);
        rk_case_add_input(&arena, &item, &array);
        if (!rk_corpus_add(corpus, &item, error))
            return false;
    }
    return true;
}

static double rate(rk_worker *worker, char *folder, char *corpus, double seconds, GError **error) {
    RK_SCOPED_ARENA(arena);
    Rk__Pb__Burst burst = RK__PB__BURST__INIT;
    burst.corpus = corpus;
    burst.queue = burst.inbox = folder;
    burst.milliseconds = (uint64_t)(1000 * seconds);
    burst.repeat = true;
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.kind = RK__PB__COMMAND__KIND__FUZZ;
    command.name = "min";
    command.burst = &burst;
    uint64_t before = rk_worker_board(worker)->counts.accepted;
    gint64 start = g_get_monotonic_time();
    if (!rk_worker_ask(worker, &arena, &command, error))
        return 0;
    return (double)(rk_worker_board(worker)->counts.accepted - before) * G_USEC_PER_SEC /
           (double)(g_get_monotonic_time() - start);
}

/* The two take turns, and each keeps its best, which is the one that other work disturbed least. */
static bool measure_speed(const rk_target *target, double seconds, const char *path, GError **error) {
    enum { ROUNDS = 6 };
    g_autofree char *folder = g_canonicalize_filename(path, NULL),
                    *corpus = g_build_filename(folder, "corpus", NULL);
    if (!store_tiny_cases(corpus, error))
        return false;
    g_autoptr(rk_worker) covered =
        rk_worker_start(target, &(rk_worker_options){.folder = folder, .coverage = true}, error);
    g_autoptr(rk_worker) plain =
        covered ? rk_worker_start(target, &(rk_worker_options){.folder = folder}, error) : NULL;
    double best[2] = {0};
    for (int round = 0; plain && !*error && round < 2 * ROUNDS; round++) {
        double measured = rate(round % 2 ? plain : covered, folder, corpus, seconds / ROUNDS, error);
        best[round % 2] = MAX(best[round % 2], measured);
    }
    if (!*error)
        printf("{\"with_coverage\": %.0f, \"without_coverage\": %.0f}\n", best[0], best[1]);
    return !*error;
}

typedef struct comparison {
    rk_worker *covered, *plain;
    uint64_t cases, accepted, unrepeatable, different, blocks;
} comparison;

static bool agree(const Rk__Pb__Reply *first, const Rk__Pb__Reply *second) {
    if (first->ended || second->ended)
        return first->ended == second->ended;
    return first->status == second->status && first->item.len == second->item.len &&
           (first->item.len == 0 || memcmp(first->item.data, second->item.data, first->item.len) == 0);
}

static const Rk__Pb__Reply *run_afresh(rk_worker *worker, rk_arena *arena, const Rk__Pb__Command *command,
                                       GError **error) {
    return rk_worker_retire_child(worker, error) ? rk_worker_ask(worker, arena, command, error) : NULL;
}

/* In fresh children, every other one with another heap. */
static bool repeats(rk_worker *worker, rk_arena *arena, Rk__Pb__Command command, const Rk__Pb__Reply *wanted,
                    GError **error) {
    for (int run = 0; run < REPEATS; run++) {
        command.quick = run % 2 == 0;
        const Rk__Pb__Reply *again = run_afresh(worker, arena, &command, error);
        if (!again || !agree(again, wanted))
            return false;
    }
    return true;
}

/* A case that reads memory that it should not gives what earlier cases left there, and threads may race. So a
 * difference counts only if the run without coverage always agrees with itself. */
static bool compare(comparison *both, rk_arena *arena, const rk_case *item, GError **error) {
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.item = rk_binary_of(rk_case_pack(arena, item));
    command.cap = CAP;
    command.milliseconds = MILLISECONDS;
    command.quick = true;
    const Rk__Pb__Reply *with = rk_worker_ask(both->covered, arena, &command, error);
    const Rk__Pb__Reply *without = with ? rk_worker_ask(both->plain, arena, &command, error) : NULL;
    if (!without)
        return false;
    both->cases++;
    both->accepted += !without->ended && without->status == RK_OK;
    both->blocks = MAX(both->blocks, with->blocks);
    if (agree(with, without))
        return true;
    bool differs = repeats(both->plain, arena, command, without, error) &&
                   !repeats(both->covered, arena, command, without, error);
    both->different += differs;
    both->unrepeatable += !differs;
    fprintf(stderr, "%s %s\n", item->op, differs ? "differs with coverage" : "does not repeat");
    return !*error;
}

static bool measure_sameness(const rk_target *target, uint64_t cases, int threads, GError **error) {
    RK_SCOPED_ARENA(lasting);
    RK_SCOPED_ARENA(arena);
    g_autoptr(rk_worker) covered = rk_worker_start(target, &(rk_worker_options){.coverage = true}, error);
    g_autoptr(rk_worker) plain = covered ? rk_worker_start(target, &(rk_worker_options){0}, error) : NULL;
    rk_operators operators;
    if (!plain || !rk_operators_list(plain, target, &lasting, &operators, error))
        return false;
    comparison both = {.covered = covered, .plain = plain};
    rk_choices choices = rk_choices_of_seed(1);
    while (both.cases < cases) {
        const Rk__Pb__Operator *entry = operators.items[rk_choose(&choices, operators.count)];
        for (int i = 0; !*entry->left_out && !entry->random && !entry->is_private && i < CASES_IN_A_ROW;
             i++) {
            uint8_t bytes[256];
            rk_case item;
            rk_arena_reset(&arena);
            /* Its first byte is 0, so that the decoder breaks no rule on purpose. */
            size_t size = rk_random_choices(&choices, bytes, sizeof bytes);
            bytes[0] = 0;
            if (!rk_worker_decode(plain, &arena, entry->name, (rk_bytes){bytes, size}, &item, error))
                return false;
            item.options.threads = threads;
            uint64_t accepted = both.accepted;
            if (!compare(&both, &arena, &item, error))
                return false;
            /* A few rejections say as much as many. */
            i += both.accepted == accepted ? 2 : 0;
        }
    }
    printf("{\"cases\": %" G_GUINT64_FORMAT ", \"accepted\": %" G_GUINT64_FORMAT
           ", \"unrepeatable\": %" G_GUINT64_FORMAT ", \"different\": %" G_GUINT64_FORMAT
           ", \"blocks\": %" G_GUINT64_FORMAT "}\n",
           both.cases, both.accepted, both.unrepeatable, both.different, both.blocks);
    return true;
}

int main(int argc, char **argv) {
    if (argc != 5)
        return rk_complain("usage: rankle-measure speed TARGET SECONDS FOLDER | same TARGET CASES THREADS");
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve(argv[2], &error);
    double amount = g_ascii_strtod(argv[3], NULL);
    if (target && g_str_equal(argv[1], "speed"))
        measure_speed(target, amount, argv[4], &error);
    else if (target)
        measure_sameness(target, (uint64_t)amount, (int)g_ascii_strtoll(argv[4], NULL, 10), &error);
    return error ? rk_complain_of(error) : RK_EXIT_CLEAN;
}
