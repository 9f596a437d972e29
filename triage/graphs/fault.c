#include "triage/graphs/fault.h"

#include "harnesses/oracles/graph.h"
#include "harnesses/oracles/oracle.h"
#include "host/passes.h"
#include "triage/graphs/reduce.h"
#include "triage/graphs/workaround.h"
#include "triage/investigation.h"

#include <rankle/model_file.h>

#include <string.h>

enum { REDUCING_REPLAYS = 400, HANGING_ATTEMPTS = 8, NODES_FOR_A_LIMIT = 16, BYTES_FOR_A_LIMIT = 4 << 20 };

size_t rk_reference_budget(size_t nodes) {
    return CLAMP(((size_t)1 << 30) / MAX(nodes, 1), RK_LEAST_REFERENCE_BUDGET, (size_t)1 << 25);
}

rk_run_options rk_graph_limits(const rk_triage_options *options, const rk_case *item) {
    size_t bytes = (size_t)rk_case_elements(item) * sizeof(float) + rk_model_size(item->graph);
    uint64_t limits = 1 + item->graph->node_count / NODES_FOR_A_LIMIT + bytes / BYTES_FOR_A_LIMIT;
    /* Loading holds the weights several times: as read, as parsed, as optimised and as packed. */
    return (rk_run_options){.no_outputs = true,
                            .oracles = options->oracles,
                            .reference_budget = rk_reference_budget(item->graph->node_count),
                            .milliseconds = (unsigned)MIN(options->milliseconds * limits, G_MAXINT / 8),
                            .cap = (options->cap ? options->cap : RK_REPLAY_CAP) +
                                   4 * (bytes / BYTES_FOR_A_LIMIT) * BYTES_FOR_A_LIMIT};
}

static bool is_of_values(const char *difference) {
    return g_strcmp0(difference, "value") == 0 || g_strcmp0(difference, "non-finite") == 0;
}

const char *rk_refusal_words(const rk_replayed *replayed) {
    const char *colon = replayed->kind == RK_REFUSAL ? strrchr(replayed->signature, ':') : NULL;
    return colon ? colon : "";
}

bool rk_graphs_fail_alike(const rk_replayed *one, const rk_replayed *other) {
    if (!one->kind || !other->kind)
        return false;
    if (!g_str_has_prefix(one->signature, RK_GRAPH_OP "(") ||
        !g_str_has_prefix(other->signature, RK_GRAPH_OP "("))
        return g_str_equal(one->signature, other->signature);
    const rk_wrong *left = &one->run.wrong, *right = &other->run.wrong;
    return one->kind == other->kind && g_str_equal(rk_refusal_words(one), rk_refusal_words(other)) &&
           g_strcmp0(left->oracle, right->oracle) == 0 &&
           (g_strcmp0(left->difference, right->difference) == 0 ||
            (is_of_values(left->difference) && is_of_values(right->difference)));
}

typedef struct trial {
    const rk_graph_lab *lab;
    const rk_graph_fault *fault;
    rk_attempts attempts;
    GHashTable *files; /* of the reproducer */
    GError *error;
} trial;

static rk_run_options limits_of(const trial *self, const rk_case *item) {
    const rk_replayed *first = &self->fault->replayed;
    rk_triage_options options = *self->lab->options;
    if (first->kind == RK_HANG)
        options.milliseconds = rk_short_limit(&options);
    options.oracles &= rk_is_judged(first) ? rk_oracles_up_to(first->run.wrong.oracle) : 0;
    rk_run_options limits = rk_graph_limits(&options, item);
    if (g_str_has_prefix(first->signature, RK_GRAPH_OP "("))
        limits.reference_budget = RK_LEAST_REFERENCE_BUDGET;
    limits.quick = rk_is_fault_of_model(&first->run.wrong);
    return limits;
}

static bool replay(trial *self, rk_arena *arena, const rk_case *item, rk_replayed *replayed) {
    rk_run_options limits = limits_of(self, item);
    return !self->error && rk_replay(self->lab->worker, arena, item, &limits, replayed, &self->error);
}

static rk_attempt attempt(void *context, const rk_case *item) {
    trial *self = context;
    const rk_triage_options *options = self->lab->options;
    RK_SCOPED_ARENA(arena);
    rk_replayed replayed;
    if ((options->hurry && options->hurry(options->context)) || !replay(self, &arena, item, &replayed)) {
        self->attempts.left = 0;
        return RK_UNTRIED;
    }
    if (replayed.kind == RK_HANG && self->fault->replayed.kind != RK_HANG)
        self->attempts.left /= 2;
    return rk_graphs_fail_alike(&self->fault->replayed, &replayed) ? RK_FAILS_ALIKE : RK_UNTRIED;
}

static bool finish(trial *self, GError **error) {
    rk_attempts_clear(&self->attempts);
    g_clear_pointer(&self->files, g_hash_table_unref);
    if (self->error)
        g_propagate_error(error, self->error);
    return !self->error;
}

bool rk_fault_reduce(const rk_graph_lab *lab, rk_graph_fault *fault, rk_node_values *values, GError **error) {
    if (rk_is_model_file(fault->item.graph) || rk_oracle_is_bound_to_case(fault->replayed.run.wrong.oracle))
        return true;
    trial self = {
        lab, fault,
        .attempts = {attempt, &self, REDUCING_REPLAYS,
                     .failures_left = fault->replayed.kind == RK_HANG ? HANGING_ATTEMPTS : REDUCING_REPLAYS}};
    rk_run_options limits = limits_of(&self, &fault->item);
    rk_case reduced;
    rk_replayed replayed;
    g_autoptr(GError) failure = NULL;
    if (!rk_reduce_graph(&(rk_reduction){&self.attempts, lab->worker, &limits, values}, lab->arena,
                         &fault->item, &reduced, &failure) &&
        !self.error)
        self.error = g_steal_pointer(&failure);
    if (replay(&self, lab->arena, &reduced, &replayed) && rk_graphs_fail_alike(&fault->replayed, &replayed))
        *fault = (rk_graph_fault){reduced, replayed, .is_valid = values->are_valid};
    return finish(&self, error);
}

/* A crash is cured by a clean refusal too, but a result only by a right one. */
static bool is_cured_in_worker(void *context, const char *const *passes) {
    trial *self = context;
    RK_SCOPED_ARENA(arena);
    rk_case without = rk_without_passes(&arena, &self->fault->item, passes);
    rk_replayed replayed;
    return replay(self, &arena, &without, &replayed) && !replayed.kind && !replayed.run.died &&
           (replayed.run.status == RK_OK || !rk_is_judged(&self->fault->replayed));
}

static bool is_cured_in_script(void *context, const char *const *passes) {
    trial *self = context;
    rk_run_options limits = limits_of(self, &self->fault->item);
    return rk_workaround_holds(self->lab->runner, self->files, passes, &limits,
                               rk_is_judged(&self->fault->replayed) || !self->fault->replayed.run.died);
}

bool rk_fault_blame(const rk_graph_lab *lab, rk_graph_fault *fault, GError **error) {
    rk_optimizer optimizer;
    fault->blame = (rk_blame){0};
    if (!rk_worker_passes(lab->worker, lab->arena, &optimizer, error))
        return false;
    if (!optimizer.pass_count || fault->item.options.unoptimized)
        return true;
    trial self = {lab, .fault = fault};
    if (optimizer.can_disable) {
        fault->blame = rk_blame_passes(&optimizer, is_cured_in_worker, &self);
        return finish(&self, error);
    }
    const rk_replayed *replayed = &fault->replayed;
    if (replayed->kind == RK_HANG)
        return true;
    self.files = rk_worker_reproduce(lab->worker, &fault->item,
                                     rk_is_judged(replayed) ? &replayed->run.wrong : NULL, NULL);
    /* A fault that the script does not show would seem to be cured by anything. */
    if (self.files && !is_cured_in_script(&self, (const char *[]){"", NULL}))
        fault->blame = rk_blame_passes(&optimizer, is_cured_in_script, &self);
    return finish(&self, error);
}
