#include "triage/models/verdict.h"

#include "harnesses/oracles/comparison/closeness.h"
#include "triage/graphs/triage_graph.h"
#include "triage/models/gap.h"
#include "triage/models/stand_ins.h"

#include <math.h>

typedef struct hearing {
    rk_given *given;
    const rk_whole_model *whole;
    rk_onnx_model *model;
    rk_model_trace *trace;
    rk_model_verdict *verdict;
    rk_arena arena;
    rk_arrays of_nodes, of_test_data; /* the model's outputs */
    rk_closeness tolerance;           /* of the test data */
    rk_case item;
    rk_replayed replayed;
    bool is_mirrored; /* a flat graph gives the model's results too, or is refused as it is */
    bool is_rounding; /* and the oracle has found them within its bounds */
    GError *error;
} hearing;

static bool has_finding(const hearing *self) {
    return self->verdict->triaged.result != RK_DOES_NOT_FAIL;
}

static void gather_outputs(hearing *self) {
    rk_onnx_model *model = self->model;
    size_t count = model->output_count;
    rk_array *expected = RK_NEW(&self->arena, rk_array, count);
    self->of_nodes = (rk_arrays){RK_NEW(&self->arena, rk_array, count), count};
    bool compares = self->given->options->oracles & RK_ORACLE_EXPECTED && !model->lacks_input;
    for (size_t i = 0; i < count; i++) {
        rk_onnx_result result;
        rk_message why;
        if (rk_onnx_output(model, i, &result, &why) != RK_OK && compares)
            rk_message_set(&self->verdict->doubt, "the results could not be compared: %s", why.text);
        else if (compares && result.expected.dtype) {
            expected[i] = result.expected;
            self->of_test_data = (rk_arrays){expected, count};
            rk_closeness tolerance = rk_onnx_tolerance(result.expected.dtype);
            self->tolerance = tolerance.relative > self->tolerance.relative ? tolerance : self->tolerance;
        }
        if (result.actual && !self->trace->left_out)
            self->of_nodes.items[i] = *result.actual;
    }
}

/* For a target that loads no models, what its nodes gave one after another is the model's result. */
static void judge_by_nodes(hearing *self) {
    rk_message *doubt = &self->verdict->doubt;
    rk_claim claim = {.source = "the test data has", .expected = self->of_test_data, .is_demand = true};
    for (size_t i = 0; i < claim.expected.count; i++)
        if (rk_has_output(&claim.expected, i) && !rk_has_output(&self->of_nodes, i)) {
            rk_message_set(doubt, "the results could not be compared: the nodes did not give output \"%s\"",
                           rk_onnx_label_of(self->model->graph->body->output[i]->name).text);
            return;
        }
    rk_arrays bounds = rk_bounds_of_closeness(&self->arena, &claim.expected, self->tolerance);
    rk_wrong wrong = rk_first_difference(&claim, &self->of_nodes, &bounds);
    if (!wrong.difference)
        return;
    rk_message_set(doubt, "it differs from its test data, but no Case shows that. %s",
                   rk_difference_text(&self->arena, &claim, &self->of_nodes, &wrong));
    if (rk_trace_flatten(self->trace, self->model) && rk_case_check(&self->trace->flat, NULL) == RK_OK)
        rk_triage_case(self->given->triager, RK_GRAPH_OP, &self->trace->flat, RK_EVENT_GIVEN,
                       &self->verdict->triaged, &self->error);
}

/* Without the oracles, which cost many times as much. */
static bool agrees_with_nodes(hearing *self, const rk_case *stretch, rk_run_options limits) {
    RK_SCOPED_ARENA(arena);
    size_t count = stretch->graph->result_count;
    rk_arrays of_nodes = {RK_NEW(&arena, rk_array, count), count};
    for (size_t i = 0; i < count; i++) {
        const rk_array *value = g_hash_table_lookup(self->trace->values, stretch->graph->results[i]);
        of_nodes.items[i] = value ? *value : (rk_array){0};
    }
    limits.oracles = 0;
    rk_replayed replayed;
    return rk_replay_once(self->given->worker, &arena, stretch, &limits, &replayed, NULL) &&
           g_str_equal(replayed.status, "ok") && !rk_gap_between(&replayed.run.outputs, &of_nodes).matters;
}

static bool try_stand_in(void *context, const rk_case *item, bool is_whole) {
    hearing *self = context;
    RK_SCOPED_ARENA(arena);
    rk_run_options limits = rk_graph_limits(self->given->options, item);
    limits.no_outputs = false;
    limits.reference_budget = RK_LEAST_REFERENCE_BUDGET;
    if (!is_whole && agrees_with_nodes(self, item, limits))
        return true;
    rk_replayed replayed;
    if (!rk_replay(self->given->worker, &arena, item, &limits, &replayed, &self->error))
        return false;
    if (replayed.kind)
        return rk_triage_case(self->given->triager, RK_GRAPH_OP, item, RK_EVENT_GIVEN,
                              &self->verdict->triaged, &self->error) &&
               !has_finding(self);
    const rk_arrays *outputs = &self->replayed.run.outputs;
    if (self->replayed.kind == RK_REFUSAL)
        self->is_mirrored =
            is_whole && !replayed.run.died && replayed.run.status == self->replayed.run.status;
    else
        self->is_mirrored = is_whole && outputs->count && replayed.run.outputs.count >= outputs->count &&
                            !rk_gap_between(outputs, &replayed.run.outputs).matters;
    self->is_rounding = self->is_mirrored && replayed.run.compared;
    return !self->is_mirrored;
}

static void triage_as_saved(hearing *self) {
    rk_given *given = self->given;
    rk_graph_triager triager = {given->triager, rk_triage_case, given->triage, self->whole->worker,
                                self->whole->runner};
    if (rk_triage_review(given->triager, &self->error))
        rk_triage_graph(&triager, &self->item, RK_EVENT_GIVEN, &self->verdict->triaged, &self->error);
}

/* No flat graph does what the model does, so the optimiser's work on its branches, loops or functions is at
 * fault. Rounding has no bound there, and only a difference far beyond it counts. */
static void accuse_optimiser(hearing *self, const rk_gap *gap) {
    static const double gross = 0.05;
    rk_case plain = self->item;
    plain.options.unoptimized = true;
    rk_replayed unoptimized;
    if ((!gap->is_of_form && gap->share < gross) ||
        !rk_whole_model_run(self->whole, &self->arena, &plain, 0, 1, &unoptimized, &self->error) ||
        !g_str_equal(unoptimized.status, "ok") ||
        rk_gap_between(&unoptimized.run.outputs, &self->of_nodes).matters)
        return;
    const rk_array *right = &self->of_nodes.items[gap->output];
    self->item.expected =
        (rk_arrays){RK_NEW(&self->arena, rk_array, self->of_nodes.count), self->of_nodes.count};
    self->item.expected.items[gap->output] = *right;
    self->item.tolerance = (rk_closeness){.is_set = true};
    for (int64_t i = 0, count = rk_array_count(right); i < count; i++)
        if (isfinite(rk_magnitude(right, i)))
            self->item.tolerance.absolute =
                fmax(self->item.tolerance.absolute, rk_magnitude(right, i) * gross / 2);
    triage_as_saved(self);
}

static void judge_result(hearing *self) {
    rk_gap gap = rk_gap_between(&self->replayed.run.outputs, &self->of_nodes);
    if (!gap.matters || self->trace->is_random || !(self->given->options->oracles & RK_ORACLE_REFERENCE))
        return;
    rk_each_stand_in(self->trace, self->model, try_stand_in, self);
    if (self->is_rounding || self->error || has_finding(self))
        return;
    rk_message_set(
        &self->verdict->doubt,
        "output \"%s\" of the whole model %s as its nodes give, and it is not known whether rounding "
        "explains that",
        rk_onnx_label_of(self->item.graph->results[gap.output]).text, gap.text.text);
    if (!self->is_mirrored)
        accuse_optimiser(self, &gap);
}

static void judge_whole(hearing *self) {
    rk_message *doubt = &self->verdict->doubt;
    g_autoptr(GError) refusal = NULL;
    if (!rk_whole_model_case(self->whole, self->model, &self->item, &refusal)) {
        rk_message_set(doubt, "the whole model could not be run: %s", refusal->message);
        return;
    }
    self->item.expected = self->of_test_data;
    self->item.tolerance = self->tolerance;
    rk_replayed *replayed = &self->replayed;
    size_t nodes = (self->trace->nodes ? self->trace->nodes->len : 0) + 1;
    if (!rk_whole_model_run(self->whole, &self->arena, &self->item, self->given->options->oracles, nodes,
                            replayed, &self->error))
        return;
    if (replayed->kind == RK_HANG && self->trace->left_out) {
        rk_message_set(doubt, "the whole model ran out of time, and may well ask for that much work");
    } else if (replayed->kind) {
        rk_message_set(doubt, "the whole model failed, but not when it was run again: %s", replayed->summary);
        rk_each_stand_in(self->trace, self->model, try_stand_in, self);
        if (replayed->kind == RK_REFUSAL && self->is_mirrored)
            rk_message_set(doubt, "it is not known whether the model is valid. %s", replayed->summary);
        else if (!self->error && !has_finding(self))
            triage_as_saved(self);
    } else if (!g_str_equal(replayed->status, "ok")) {
        rk_message_set(doubt, "the whole model could not be run: %s", replayed->summary);
    } else {
        judge_result(self);
    }
}

bool rk_judge_model(rk_given *given, const rk_whole_model *whole, rk_onnx_model *model, rk_model_trace *trace,
                    rk_model_verdict *verdict, GError **error) {
    *verdict = (rk_model_verdict){.triaged.result = RK_DOES_NOT_FAIL};
    hearing self = {given, whole, model, trace, .verdict = verdict};
    gather_outputs(&self);
    (rk_runs_models(given->options->target) ? judge_whole : judge_by_nodes)(&self);
    rk_arena_free(&self.arena);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}
