#include "triage/given_model.h"

#include "host/files/inputs.h"
#include "triage/model.h"
#include "triage/models/verdict.h"

typedef struct job {
    rk_given *given;
    rk_model_trace *trace;
    size_t passed, failed, skipped; /* nodes */
} job;

static bool visit_node(void *context, const rk_onnx_step *node, const rk_replayed *replayed, GError **error) {
    job *self = context;
    rk_given *given = self->given;
    bool done = true;
    rk_trace_note(self->trace, node, replayed);
    given->node = node->name;
    if (!replayed) {
        self->skipped++;
        rk_given_tell(given, RK_GIVEN_SKIPPED, "%s", node->why_skipped);
    } else if (replayed->kind) {
        self->failed++;
        done = rk_given_case(given, node->item, true, error);
    } else if (g_str_equal(replayed->status, "ok")) {
        self->passed++;
    } else {
        self->skipped++;
        rk_given_tell(given, RK_GIVEN_SKIPPED, "%s%s: %s", replayed->status,
                      g_str_equal(replayed->status, "rejected") && node->made_up
                          ? ", with inputs that were made up"
                          : "",
                      replayed->summary);
    }
    given->node = NULL;
    return done;
}

/* A model has passed only if all of it was run, and all of its test data was used. */
static bool conclude(job *self, const rk_whole_model *whole, rk_onnx_model *model, const char *sizes,
                     GError **error) {
    rk_given *given = self->given;
    rk_model_verdict verdict;
    if (!rk_judge_model(given, whole, model, self->trace, &verdict, error))
        return false;
    bool runs_models = rk_runs_models(given->options->target);
    g_autofree char *nodes = g_strdup_printf("%zu of %zu nodes were run, and none fails alone", self->passed,
                                             self->passed + self->skipped);
    if (verdict.triaged.result == RK_DOES_NOT_FAIL)
        rk_message_set(&self->trace->doubt, "%s", model->gap ? model->gap : verdict.doubt.text);
    if (verdict.triaged.result != RK_DOES_NOT_FAIL)
        rk_given_finding(given, &verdict.triaged);
    else if (rk_is_in_finding(given->file))
        rk_given_tell(
            given, RK_GIVEN_SKIPPED,
            "a finding's model lacks its inputs and expected results; give its folder or its case.json");
    else if (model->gap)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "%s", model->gap);
    else if (*verdict.doubt.text)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "%s; %s", nodes, verdict.doubt.text);
    else if (!self->passed && !self->skipped && !runs_models)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "it has no node to run");
    else
        rk_given_tell(given, self->skipped ? RK_GIVEN_SKIPPED : RK_GIVEN_CLEAN, "%s%s%s%s%s", nodes,
                      runs_models ? "; nor does the whole model" : "",
                      model->graph->source->made_up ? ", with inputs that were made up" : "",
                      *sizes ? " for " : "", sizes);
    return true;
}

bool rk_given_run_model(rk_given *given, const rk_whole_model *whole, rk_onnx_model *model, const char *sizes,
                        rk_model_trace *trace, GError **error) {
    const rk_triage_options *options = given->options;
    rk_run_options limits = {.oracles = options->oracles,
                             .reference_budget = rk_reference_budget(rk_onnx_count_nodes(model)),
                             .milliseconds = options->milliseconds,
                             .cap = options->cap};
    job self = {given, .trace = trace};
    size_t suppressed = given->counts[RK_GIVEN_SUPPRESSED];
    if (!rk_model_walk(model, given->worker, &limits, visit_node, &self, error))
        return false;
    if (!self.failed)
        return conclude(&self, whole, model, sizes, error);
    if (given->counts[RK_GIVEN_SUPPRESSED] - suppressed == self.failed && rk_onnx_is_compound(model)) {
        rk_message_set(&trace->doubt, "the whole model is not tested while a node of it fails");
        rk_given_tell(given, RK_GIVEN_SKIPPED, "%s", trace->doubt.text);
    }
    return true;
}

bool rk_given_open_model(rk_given *given, rk_onnx_model *model, rk_whole_model *whole, GError **error) {
    g_autofree char *scratch = g_build_filename(given->scratch, "model", NULL);
    return rk_whole_model_open(whole, &(rk_graph_lab){given->options, given->worker, .runner = given->runner},
                               scratch, given->file, model, error);
}

/* A size of 1 hides faults of broadcasting, and is too small for many a model. Replaces `model` by a run with
 * the least other sizes that the library takes, if there are any. */
static void choose_sizes(rk_arena *arena, const rk_whole_model *whole, rk_onnx_model *model,
                         rk_message *sizes) {
    for (size_t i = 0; i < RK_SIZE_RANGES && !whole->why_not && rk_onnx_open_axes(model); i++) {
        rk_onnx_model drawn;
        if (rk_onnx_read_again(arena, model, NULL, &drawn, NULL) != RK_OK)
            break;
        rk_onnx_draw draw = rk_size_ranges[i];
        draw.has_full_batch = true;
        rk_onnx_draw_inputs(&drawn, &draw, sizes);
        if (rk_whole_model_takes(whole, &drawn, NULL)) {
            *model = drawn;
            return;
        }
    }
    *sizes = (rk_message){""};
}

typedef struct series {
    rk_given *given;
    rk_whole_model whole;
} series;

static bool visit_set(void *context, const char *set, rk_onnx_model *model, const char *why_unreadable,
                      GError **error) {
    series *self = context;
    rk_given *given = self->given;
    if (!model) {
        rk_given_tell(given, RK_GIVEN_UNREADABLE, "%s: %s", given->file, why_unreadable);
        return true;
    }
    if (!self->whole.options && !rk_given_open_model(given, model, &self->whole, error))
        return false;
    RK_SCOPED_ARENA(arena);
    rk_message sizes = {""};
    rk_onnx_model run = *model;
    if (!set)
        choose_sizes(&arena, &self->whole, &run, &sizes);
    g_auto(rk_model_trace) trace = {0};
    given->test_data = set;
    bool done = rk_given_run_model(given, &self->whole, &run, sizes.text, &trace, error);
    given->test_data = NULL;
    return done;
}

bool rk_given_model(rk_given *given, GError **error) {
    series self = {.given = given};
    bool done = rk_model_each_set(given->file, visit_set, &self, error);
    rk_whole_model_clear(&self.whole);
    return done;
}
