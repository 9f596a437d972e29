#include "triage/given_model.h"

#include "harnesses/oracles/comparison/closeness.h"
#include "host/files/inputs.h"
#include "host/text/messages.h"
#include "triage/model.h"
#include "triage/whole_graph.h"

/* One model, with one set of test data. */
typedef struct job {
    rk_given *given;
    rk_onnx_model *model;
    rk_run_options limits;
    size_t passed, failed, skipped; /* nodes */
    char *refusal;                  /* of a model that is one call, whose inputs are all given */
} job;

static bool visit_node(void *context, const rk_onnx_step *node, const rk_replayed *replayed, GError **error) {
    job *self = context;
    rk_given *given = self->given;
    bool done = true, is_rejected = replayed && g_str_equal(replayed->status, "rejected");
    given->node = node->name;
    if (!replayed) {
        self->skipped++;
        rk_given_tell(given, RK_GIVEN_SKIPPED, "%s", node->why_skipped);
    } else if (replayed->kind) {
        self->failed++;
        done = rk_given_case(given, node->item, true, error);
    } else if (g_str_equal(replayed->status, "ok")) {
        self->passed++;
    } else if (is_rejected && !rk_onnx_is_compound(self->model) && !node->made_up &&
               !node->item->expected.count) {
        self->refusal = g_strdup(replayed->summary);
    } else {
        self->skipped++;
        rk_given_tell(given, RK_GIVEN_SKIPPED, "%s%s: %s", replayed->status,
                      is_rejected && node->made_up ? ", with inputs that were made up" : "",
                      replayed->summary);
    }
    given->node = NULL;
    return done;
}

/* A new sentence, or NULL. */
static char *difference_of(const rk_onnx_result *result) {
    RK_SCOPED_ARENA(arena);
    rk_array expected = result->expected, actual = *result->actual;
    rk_claim claim = {.source = "the test data has", .expected = {&expected, 1}, .is_demand = true};
    rk_arrays outputs = {&actual, 1},
              bounds = rk_bounds_of_closeness(&arena, &claim.expected, rk_onnx_tolerance(expected.dtype));
    rk_wrong wrong = rk_first_difference(&claim, &outputs, &bounds);
    if (!wrong.difference)
        return NULL;
    return g_strdup_printf("Output \"%s\" differs. %s", rk_onnx_label_of(result->name).text,
                           rk_difference_text(&arena, &claim, &outputs, &wrong));
}

/* For a target that runs no models, what its nodes gave one after another is the model's result. */
static bool compare_outputs(job *self, char **failure, GError **error) {
    for (size_t i = 0; i < self->model->output_count && !*failure; i++) {
        rk_onnx_result result;
        rk_message why;
        if (rk_onnx_output(self->model, i, &result, &why) != RK_OK)
            return rk_refuse(error, "%s", why.text);
        if (!result.expected.dtype)
            continue;
        rk_onnx_label name = rk_onnx_label_of(result.name);
        if (!result.actual)
            return rk_refuse(error, "the nodes did not give output \"%s\" from the test data", name.text);
        *failure = difference_of(&result);
    }
    return true;
}

static bool try_whole(job *self, bool runs_models, char **failure, GError **error) {
    rk_given *given = self->given;
    if (!runs_models)
        return !(self->limits.oracles & RK_ORACLE_EXPECTED) || compare_outputs(self, failure, error);
    rk_run_options limits = self->limits;
    limits.milliseconds =
        (unsigned)MIN((uint64_t)limits.milliseconds * (self->passed + self->skipped + 1), G_MAXINT);
    return rk_run_whole_graph(given->runner, given->file, self->model, &limits, !self->skipped, failure,
                              error);
}

/* A model has passed only if all of it was run, and all of its test data was used. */
static void conclude(job *self) {
    rk_given *given = self->given;
    const rk_target *target = given->options->target;
    /* The adapter makes a model of one call itself. */
    bool runs_models = rk_runs_whole_graphs(target) && (target->python || rk_onnx_is_compound(self->model));
    g_autoptr(GError) error = NULL;
    g_autofree char *failure = NULL;
    g_autofree char *nodes = g_strdup_printf("%zu of %zu nodes were run, and none fails alone", self->passed,
                                             self->passed + self->skipped);
    try_whole(self, runs_models, &failure, &error);
    if (failure)
        rk_given_tell(given, RK_GIVEN_GRAPH_ONLY, "%s; the whole model fails: %s", nodes, failure);
    else if (rk_is_in_finding(given->file))
        rk_given_tell(
            given, RK_GIVEN_SKIPPED,
            "a finding's model lacks its inputs and expected results; give its folder or its case.json");
    else if (self->model->gap)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "%s", self->model->gap);
    else if (self->refusal)
        rk_given_tell(given, RK_GIVEN_CLEAN, "rejected: %s", self->refusal);
    else if (error)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "%s; %s: %s", nodes,
                      runs_models ? "the whole model could not be run" : "the results could not be compared",
                      error->message);
    else if (!self->passed && !self->skipped && !runs_models)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "it has no node to run");
    else
        rk_given_tell(given, self->skipped ? RK_GIVEN_SKIPPED : RK_GIVEN_CLEAN, "%s%s%s", nodes,
                      runs_models ? "; nor does the whole model" : "",
                      self->model->graph->source->made_up ? ", with inputs that were made up" : "");
}

static bool visit_set(void *context, const char *set, rk_onnx_model *model, const char *why_unreadable,
                      GError **error) {
    rk_given *given = context;
    if (!model) {
        rk_given_tell(given, RK_GIVEN_UNREADABLE, "%s: %s", given->file, why_unreadable);
        return true;
    }
    const rk_triage_options *options = given->options;
    job self = {
        given, model,
        .limits = {.oracles = options->oracles, .milliseconds = options->milliseconds, .cap = options->cap}};
    size_t suppressed = given->counts[RK_GIVEN_SUPPRESSED];
    given->test_data = set;
    bool done = rk_model_walk(model, given->worker, &self.limits, visit_node, &self, error);
    suppressed = given->counts[RK_GIVEN_SUPPRESSED] - suppressed;
    if (done && !self.failed)
        conclude(&self);
    else if (done && suppressed == self.failed && rk_onnx_is_compound(model))
        rk_given_tell(given, RK_GIVEN_SKIPPED, "the whole model is not tested while a node of it fails");
    given->test_data = NULL;
    g_free(self.refusal);
    return done;
}

bool rk_given_model(rk_given *given, GError **error) {
    return rk_model_each_set(given->file, visit_set, given, error);
}
