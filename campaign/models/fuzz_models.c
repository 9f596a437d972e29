#include "campaign/models/fuzz_models.h"

#include "campaign/intake/session.h"
#include "campaign/models/pieces.h"
#include "host/text/messages.h"
#include "triage/given_model.h"

#include <signal.h>
#include <string.h>

enum {
    LEAST_PIECES = 16,
    MOST_REFUSALS = 6 * RK_SIZE_RANGES,
    FIRST_WALKS = 4,
    WALK_EVERY = 8,
    MOST_UNTESTED = 4
};

static volatile sig_atomic_t interrupted;

/* What all models share. */
typedef struct session {
    const rk_campaign_options *options;
    const rk_model_listener *listener;
    rk_intake intake;
    rk_triage_options later, earlier;
    rk_graph_lab earlier_lab; /* with no options unless there is a second target */
    gint64 deadline;          /* of the model in hand, in monotonic microseconds */
    struct job *job;
} session;

typedef struct job {
    session *session;
    rk_given *given;
    rk_fuzzed_model figures;
    rk_onnx_model first;
    const char **sets;
    size_t set_count;
    GRand *random;
    rk_whole_model whole, earlier_whole;
    rk_upgrade upgrade;
    rk_pieces pieces;
    unsigned taken[RK_SIZE_RANGES], refused[RK_SIZE_RANGES];
    GHashTable *covered, *sizes; /* sets: of nodes' origins, and of strings */
    rk_message last_refusal, first_skip;
    bool is_random, is_in_piece;
} job;

static void on_interrupt(int number) {
    if (interrupted && number == SIGINT)
        _exit(128 + number);
    interrupted = 1;
}

static bool is_over(const session *self, gint64 grace) {
    size_t enough = self->options->stop_after;
    return interrupted || g_get_monotonic_time() > self->deadline + grace ||
           (enough && rk_triage_tally(self->intake.given.triage).fresh_unsuppressed >= enough);
}

static bool must_hurry(void *context) {
    return is_over(context, (gint64)20 * G_USEC_PER_SEC);
}

G_GNUC_PRINTF(2, 3) static void note_untested(job *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GPtrArray *lines = self->figures.untested;
    if (lines->len < MOST_UNTESTED && !g_ptr_array_find_with_equal_func(lines, line, g_str_equal, NULL))
        g_ptr_array_add(lines, g_steal_pointer(&line));
}

static void take_result(void *context, const rk_given_result *result) {
    const session *shared = context;
    job *self = shared->job;
    GPtrArray *findings = self->figures.findings;
    if (result->id && !g_ptr_array_find_with_equal_func(findings, result->id, g_str_equal, NULL)) {
        g_ptr_array_add(findings, g_strdup(result->id));
        shared->listener->on_finding(shared->listener->context, result);
    }
    if (result->status != RK_GIVEN_SKIPPED)
        return;
    if (result->node && !*self->first_skip.text)
        rk_message_set(&self->first_skip, "node \"%s\": %s", result->node, result->message);
    if (self->is_in_piece)
        note_untested(self, "a piece of it: %s", result->message);
}

/* Each range is tried in turn, and then as often as the model has taken it. */
static size_t choose_range(const job *self, uint64_t draw) {
    double weights[RK_SIZE_RANGES], total = 0;
    for (size_t i = 0; i < RK_SIZE_RANGES; i++)
        total += weights[i] =
            (self->taken[i] + 0.25) / (self->taken[i] + self->refused[i] + 1) / (double)(i + 1);
    double point = g_rand_double(self->random) * total;
    size_t range = 0;
    while (range + 1 < RK_SIZE_RANGES && (point -= weights[range]) > 0)
        range++;
    return draw < RK_SIZE_RANGES ? draw : range;
}

static bool walk(job *self, rk_onnx_model *model, const char *sizes, rk_model_trace *trace, GError **error) {
    self->is_in_piece = false;
    if (!rk_given_run_model(self->given, &self->whole, model, sizes, trace, error))
        return false;
    self->is_random |= trace->is_random;
    for (guint i = 0; trace->nodes && i < trace->nodes->len; i++) {
        const rk_traced_node *node = &g_array_index(trace->nodes, rk_traced_node, i);
        if (node->status == RK_OK || node->kind)
            g_hash_table_add(self->covered, (void *)rk_onnx_origin(&node->step));
    }
    return true;
}

static bool fuzz_run(job *self, rk_onnx_model *model, const char *sizes, GError **error) {
    g_auto(rk_model_trace) trace = {0};
    if (!walk(self, model, sizes, &trace, error))
        return false;
    if (*trace.doubt.text && !self->figures.untested->len)
        note_untested(self, "%s", trace.doubt.text);
    self->is_in_piece = true;
    size_t count = rk_trace_flatten(&trace, model) ? MAX(trace.flat.graph->node_count, LEAST_PIECES) : 0;
    for (size_t i = 0; i < count && !is_over(self->session, 0); i++)
        if (!rk_fuzz_piece(&self->pieces, &trace, error))
            return false;
    return true;
}

/* Whole results are cheap to compare. The nodes are run in the first runs, now and then, and where it is
 * needed to trace a difference. */
static bool compare_run(job *self, rk_onnx_model *model, const char *sizes, GError **error) {
    rk_upgrade *upgrade = &self->upgrade;
    RK_SCOPED_ARENA(arena);
    g_auto(rk_model_trace) trace = {0};
    upgrade->run = self->figures.runs;
    g_autoptr(GError) refusal = NULL;
    rk_whole_results results = {0};
    bool is_whole = !self->earlier_whole.why_not &&
                    rk_whole_model_case(&self->whole, model, &results.item, &refusal),
         walks = !is_whole || upgrade->run <= FIRST_WALKS || upgrade->run % WALK_EVERY == 0,
         nodes_differ = false;
    if (!is_whole)
        note_untested(self, "whole results were not compared: %s",
                      refusal ? refusal->message : self->earlier_whole.why_not);
    if ((walks && !walk(self, model, sizes, &trace, error)) ||
        (is_whole && !rk_compare_whole(upgrade, &arena, self->is_random, &results, error)) ||
        (!walks && results.differ && !walk(self, model, sizes, &trace, error)) ||
        !rk_compare_nodes(upgrade, &trace, &nodes_differ, error))
        return false;
    for (size_t i = 0; i < results.to.run.outputs.count; i++)
        if (!results.to.run.outputs.items[i].dtype)
            note_untested(self, "output \"%s\" has a type that is not compared",
                          rk_onnx_label_of(results.item.graph->results[i]).text);
    return !results.differ || nodes_differ || rk_trace_difference(upgrade, model, &trace, &results, error);
}

/* The model's own test data comes first. After that a set only shows what values are like. */
static bool take_turn(job *self, uint64_t turn, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_onnx_model model;
    rk_message sizes = {""}, why;
    const char *set = self->set_count ? self->sets[turn % self->set_count] : NULL;
    if (rk_onnx_read_again(&arena, &self->first, set, &model, &why) != RK_OK) {
        note_untested(self, "%s", why.text);
        self->figures.refused++;
        return true;
    }
    size_t range = choose_range(self, turn - self->set_count);
    rk_onnx_draw draw = rk_size_ranges[range];
    draw.seed = g_rand_int(self->random);
    draw.most = set && turn % 4 == 0 ? 0 : draw.most;
    if (turn >= self->set_count)
        rk_onnx_draw_inputs(&model, &draw, &sizes);
    /* An upgrade may be what makes the library refuse them. */
    bool is_taken = !rk_runs_models(self->given->options->target) ||
                    rk_whole_model_takes(&self->whole, &model, &self->last_refusal) ||
                    (self->figures.upgrade && rk_whole_model_takes(&self->earlier_whole, &model, NULL));
    (is_taken ? self->taken : self->refused)[range]++;
    *(is_taken ? &self->figures.runs : &self->figures.refused) += 1;
    if (!is_taken)
        return true;
    g_hash_table_add(self->sizes, g_strdup(sizes.text));
    self->given->test_data = turn < self->set_count ? set : NULL;
    return (self->figures.upgrade ? compare_run : fuzz_run)(self, &model, sizes.text, error);
}

static bool open_model(job *self, GError **error) {
    session *shared = self->session;
    if (!rk_given_open_model(self->given, &self->first, &self->whole, error))
        return false;
    if (!shared->earlier_lab.options)
        return true;
    self->upgrade =
        (rk_upgrade){{shared->earlier_lab, &self->earlier_whole},
                     {{&shared->later, self->given->worker, .runner = self->given->runner}, &self->whole},
                     .folder = shared->later.folder};
    self->figures.upgrade = &self->upgrade;
    g_autofree char *scratch = g_build_filename(self->given->scratch, "earlier-model", NULL);
    return rk_whole_model_open(&self->earlier_whole, &shared->earlier_lab, scratch, self->given->file,
                               &self->first, error);
}

/* However short the time, the model gets one run that it takes. */
static bool wants_more(const job *self) {
    const rk_fuzzed_model *figures = &self->figures;
    uint64_t runs = self->session->options->runs;
    if (figures->refused >= MOST_REFUSALS * (figures->runs + 1) || interrupted)
        return false;
    return !figures->runs || (!is_over(self->session, 0) && (!runs || figures->runs < runs));
}

static bool take_turns(job *self, GError **error) {
    rk_fuzzed_model *figures = &self->figures;
    while (self->sets[self->set_count])
        self->set_count++;
    for (uint64_t turn = 0; wants_more(self); turn++)
        if (!take_turn(self, turn, error))
            return false;
    figures->nodes = rk_onnx_count_nodes(&self->first);
    figures->covered = MIN(g_hash_table_size(self->covered), figures->nodes);
    figures->sizes = g_hash_table_size(self->sizes);
    figures->pieces = self->pieces.valid;
    figures->pieces_compared = self->pieces.compared;
    if (!figures->runs && !figures->untested->len)
        note_untested(self, "the model could not be run: %s",
                      interrupted ? "interrupted" : self->last_refusal.text);
    else if (figures->runs && figures->covered < figures->nodes)
        note_untested(self, "%zu of its %zu nodes gave no result alone; %s",
                      figures->nodes - figures->covered, figures->nodes,
                      *self->first_skip.text ? self->first_skip.text : "no input reached them");
    if (figures->upgrade && self->is_random)
        note_untested(self, "it draws random numbers, so only the shapes of whole results were compared");
    else if (figures->upgrade && figures->runs && !self->upgrade.compared && !figures->untested->len)
        note_untested(self, "neither release gave a whole result to compare");
    return true;
}

static bool fuzz_model(session *shared, const char *path, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)shared->options->seed);
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL),
                          sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(g_free),
                         untested = g_ptr_array_new_with_free_func(g_free);
    rk_given *given = &shared->intake.given;
    job self = {shared,
                given,
                {path, .findings = findings, .untested = untested},
                .random = random,
                .pieces = {given, .random = random},
                .covered = covered,
                .sizes = sizes};
    shared->job = &self;
    given->file = path;
    rk_message why;
    bool done = true;
    if (rk_onnx_read_with(&arena, path, NULL, &self.first, &why) != RK_OK ||
        rk_onnx_test_sets(&arena, path, &self.sets, &why) != RK_OK)
        note_untested(&self, "%s", why.text);
    else
        done = open_model(&self, error) && take_turns(&self, error);
    if (done)
        shared->listener->on_model(shared->listener->context, &self.figures);
    shared->job = NULL;
    rk_pieces_clear(&self.pieces);
    rk_upgrade_clear(&self.upgrade);
    rk_whole_model_clear(&self.whole);
    rk_whole_model_clear(&self.earlier_whole);
    return done;
}

static char *version_of(const rk_target *target, GError **error) {
    g_autoptr(rk_worker) worker = rk_worker_start(target, &(rk_worker_options){0}, error);
    return worker ? g_strdup(rk_worker_version(worker)) : NULL;
}

static bool open_session(session *self, GError **error) {
    const rk_target *target = self->options->triage.target, *other = self->options->triage.against;
    if (other && g_str_equal(target->name, other->name)) {
        g_autofree char *own = version_of(target, error), *second = own ? version_of(other, error) : NULL;
        if (!second)
            return false;
        if (strverscmp(second, own) > 0) {
            other = target;
            target = self->options->triage.against;
        }
    }
    self->later = self->options->triage;
    self->later.target = target;
    self->later.against = NULL;
    self->later.hurry = must_hurry;
    self->later.context = self;
    self->earlier = self->later;
    self->earlier.target = other;
    if (!rk_intake_open(&self->intake, &self->later, NULL, take_result, self, error) || !other)
        return !other && self->intake.given.triager;
    g_autofree char *scratch = g_build_filename(self->intake.scratch, "earlier", NULL);
    self->earlier_lab = (rk_graph_lab){&self->earlier, rk_worker_start(other, &(rk_worker_options){0}, error),
                                       .runner = rk_runner_new(other, scratch)};
    return self->earlier_lab.worker != NULL;
}

bool rk_fuzz_models(const rk_campaign_options *options, const rk_model_listener *listener, rk_tally *tally,
                    GError **error) {
    gint64 end = g_get_monotonic_time() + (gint64)(options->seconds * G_USEC_PER_SEC);
    session self = {options, listener, .deadline = end};
    bool done = open_session(&self, error);
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    for (guint i = 0, count = g_strv_length((char **)options->names); done && i < count; i++) {
        gint64 now = g_get_monotonic_time();
        self.deadline = now + (end - now) / (count - i);
        done = fuzz_model(&self, options->names[i], error);
    }
    if (done)
        *tally = rk_triage_tally(self.intake.given.triage);
    rk_runner_free(self.earlier_lab.runner);
    g_clear_pointer(&self.earlier_lab.worker, rk_worker_stop);
    rk_intake_close(&self.intake);
    return done;
}
