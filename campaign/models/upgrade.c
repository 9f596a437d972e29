#include "campaign/models/upgrade.h"

#include "harnesses/oracles/comparison/compare.h"
#include "host/passes.h"
#include "triage/graphs/parts.h"
#include "triage/graphs/reduce.h"
#include "triage/models/stand_ins.h"

#include <rankle/model_file.h>

enum { REDUCING_REPLAYS = 200 };

static bool replay(const rk_release *release, rk_arena *arena, const rk_case *item, unsigned oracles,
                   rk_replayed *replayed, GError **error) {
    const rk_triage_options *options = release->lab.options;
    if (rk_is_model_file(item->graph))
        return rk_whole_model_run(release->whole, arena, item, oracles, 1, replayed, error);
    /* Rankle would reach another operator that means the same, but the model would not. */
    rk_case native;
    if (!item->graph && rk_runs_models(options->target) &&
        rk_worker_lower(release->lab.worker, arena, item, &native, NULL) &&
        !g_str_equal(native.op, item->op)) {
        *replayed =
            (rk_replayed){{.status = RK_UNSUPPORTED}, "unsupported", .summary = "it has no such operator"};
        return true;
    }
    rk_run_options limits = item->graph ? rk_graph_limits(options, item)
                                        : (rk_run_options){.milliseconds = options->milliseconds,
                                                           .cap = options->cap,
                                                           .reference_budget = rk_reference_budget(1)};
    limits.no_outputs = false;
    limits.oracles = oracles;
    return rk_replay(release->lab.worker, arena, item, &limits, replayed, error);
}

static bool replay_both(const rk_upgrade *upgrade, rk_arena *arena, const rk_case *item, bool judges,
                        rk_replayed *from, rk_replayed *to, GError **error) {
    unsigned oracles = judges ? upgrade->to.lab.options->oracles : 0;
    return replay(&upgrade->from, arena, item, oracles, from, error) &&
           replay(&upgrade->to, arena, item, oracles, to, error);
}

static bool have_same_forms(const rk_arrays *left, const rk_arrays *right) {
    for (size_t i = 0; i < left->count && left->count == right->count; i++)
        if (!rk_same_form(&left->items[i], &right->items[i]))
            return false;
    return left->count == right->count;
}

bool rk_compare_whole(rk_upgrade *upgrade, rk_arena *arena, bool is_random, rk_whole_results *results,
                      GError **error) {
    if (!replay_both(upgrade, arena, &results->item, false, &results->from, &results->to, error))
        return false;
    const rk_arrays *from = &results->from.run.outputs, *to = &results->to.run.outputs;
    results->differ =
        is_random ? !have_same_forms(from, to) : rk_answers_differ(&results->from, &results->to);
    upgrade->compared += from->count || to->count;
    if (!results->differ && !is_random)
        upgrade->widest = MAX(upgrade->widest, rk_gap_between(to, from).share);
    return true;
}

/* Where a reference has passed both results, what lies between them is rounding. */
static bool is_rounding(const rk_upgrade *upgrade, const rk_case *call, const rk_replayed *from,
                        const rk_replayed *to) {
    RK_SCOPED_ARENA(arena);
    return rk_works(from) && rk_works(to) && from->run.compared && to->run.compared &&
           upgrade->to.lab.options->oracles & RK_ORACLE_REFERENCE &&
           rk_worker_reference(upgrade->to.lab.worker, &arena, call).compared;
}

/* A release may take such a value from another node, but not as the input of a model. */
static bool is_hard_to_feed(const rk_case *call) {
    for (const rk_input *input = call->inputs; input < call->inputs + call->input_count; input++)
        if (rk_onnx_is_fed(input) && (input->kind || input->items->dtype == RK_BFLOAT16))
            return true;
    return false;
}

static bool compare_node(rk_upgrade *upgrade, const rk_traced_node *node, bool *differs, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_case call = *node->step.item;
    call.expected = (rk_arrays){0};
    rk_replayed from, to;
    if (!replay(&upgrade->from, &arena, &call, 0, &from, error))
        return false;
    if (from.run.status == RK_UNSUPPORTED && is_hard_to_feed(&call))
        return true;
    rk_arrays outputs = rk_trace_outputs(&arena, node);
    if (rk_works(&from) == (node->status == RK_OK) &&
        (rk_onnx_is_random(&call) || !rk_gap_between(&outputs, &from.run.outputs).matters))
        return true;
    if (!replay_both(upgrade, &arena, &call, true, &from, &to, error))
        return false;
    if (!rk_answers_differ(&from, &to) || is_rounding(upgrade, &call, &from, &to))
        return true;
    *differs = true;
    return rk_note_difference(upgrade, &call, &from, &to, call.op,
                              rk_sentence(&arena, "node \"%s\" (%s)", node->step.name, call.op), NULL, error);
}

bool rk_compare_nodes(rk_upgrade *upgrade, const rk_model_trace *trace, bool *differs, GError **error) {
    *differs = false;
    for (guint i = 0; trace->nodes && i < trace->nodes->len; i++)
        if (!compare_node(upgrade, &g_array_index(trace->nodes, rk_traced_node, i), differs, error))
            return false;
    return true;
}

typedef struct search {
    rk_upgrade *upgrade;
    rk_attempts attempts;
    const rk_case *item; /* whose passes are being turned off */
    const rk_replayed *earlier;
    bool is_traced;
    GError *error;
} search;

static rk_attempt attempt(void *context, const rk_case *item) {
    search *self = context;
    RK_SCOPED_ARENA(arena);
    rk_replayed from, to;
    return !self->error && replay_both(self->upgrade, &arena, item, false, &from, &to, &self->error) &&
                   rk_answers_differ(&from, &to)
               ? RK_FAILS_ALIKE
               : RK_UNTRIED;
}

static bool is_as_before(void *context, const char *const *passes) {
    search *self = context;
    RK_SCOPED_ARENA(arena);
    rk_case without = rk_without_passes(&arena, self->item, passes);
    rk_replayed to;
    return !self->error && replay(&self->upgrade->to, &arena, &without, 0, &to, &self->error) &&
           !rk_answers_differ(self->earlier, &to);
}

/* The passes that go wrong on the release that fails; or else those without which the later release answers
 * as the earlier does. */
static rk_blame blame_passes(search *self, rk_arena *arena, const rk_case *item, const rk_replayed *from,
                             const rk_replayed *to) {
    const rk_release *release = from->kind && !to->kind ? &self->upgrade->from : &self->upgrade->to;
    rk_graph_lab lab = release->lab;
    lab.arena = arena;
    if (rk_is_model_file(item->graph)) {
        lab.worker = release->whole->worker;
        lab.runner = release->whole->runner;
    }
    rk_graph_fault fault = {*item, .replayed = to->kind ? *to : *from};
    rk_optimizer optimizer;
    self->item = item;
    self->earlier = from;
    if (!from->kind != !to->kind)
        rk_fault_blame(&lab, &fault, &self->error);
    else if (rk_worker_passes(lab.worker, arena, &optimizer, &self->error) && optimizer.can_disable)
        fault.blame = rk_blame_passes(&optimizer, is_as_before, self);
    return fault.blame;
}

static void report(search *self, const rk_case *item) {
    RK_SCOPED_ARENA(arena);
    rk_replayed from, to;
    if (!replay_both(self->upgrade, &arena, item, true, &from, &to, &self->error) ||
        !rk_answers_differ(&from, &to))
        return;
    rk_blame blame = blame_passes(self, &arena, item, &from, &to);
    const char *nodes = rk_is_model_file(item->graph)
                            ? "the whole model"
                            : rk_sentence(&arena, "nodes %s", rk_graph_operators(&arena, item->graph, false)),
               *passes = rk_blame_text(&arena, &blame, "and");
    self->is_traced =
        !self->error &&
        rk_note_difference(self->upgrade, item, &from, &to, blame.count ? passes : NULL,
                           blame.count ? rk_sentence(&arena, "pass %s, on %s", passes, nodes) : nodes, &blame,
                           &self->error);
}

static bool try_stand_in(void *context, const rk_case *item, G_GNUC_UNUSED bool is_whole) {
    search *self = context;
    if (attempt(self, item) != RK_FAILS_ALIKE)
        return !self->error;
    const rk_graph_lab *lab = &self->upgrade->to.lab;
    RK_SCOPED_ARENA(arena);
    g_auto(rk_node_values) values = {0};
    rk_run_options limits = rk_graph_limits(lab->options, item);
    limits.oracles = 0;
    rk_case reduced;
    g_autoptr(GError) error = NULL;
    if (rk_run_nodes(lab->worker, item, &limits, NULL, NULL, &values, &error) &&
        rk_reduce_graph(&(rk_reduction){&self->attempts, lab->worker, &limits, &values}, &arena, item,
                        &reduced, &error) &&
        !self->error)
        report(self, &reduced);
    if (!self->error)
        self->error = g_steal_pointer(&error);
    return !self->error && !self->is_traced;
}

bool rk_trace_difference(rk_upgrade *upgrade, rk_onnx_model *model, rk_model_trace *trace,
                         const rk_whole_results *results, GError **error) {
    search self = {upgrade,
                   .attempts = {attempt, &self, REDUCING_REPLAYS, .failures_left = REDUCING_REPLAYS}};
    if (!trace->is_random)
        rk_each_stand_in(trace, model, try_stand_in, &self);
    if (!self.is_traced && !self.error && !trace->is_random)
        report(&self, &results->item);
    if (!self.is_traced && !self.error)
        rk_note_difference(upgrade, &results->item, &results->from, &results->to, NULL,
                           "the whole model, not on every run", NULL, &self.error);
    rk_attempts_clear(&self.attempts);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}
