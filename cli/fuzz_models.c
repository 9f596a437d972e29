#include "cli/fuzz_models.h"

#include "campaign/models/fuzz_models.h"
#include "host/files/read.h"
#include "host/text/messages.h"

#include <inttypes.h>

enum { MOST_SHOWN = 8 };

typedef struct printer {
    json_object *models; /* NULL without --json */
    bool has_finding, has_new_finding, has_harm, has_gap;
} printer;

bool rk_names_a_model(char *const *operands) {
    while (*operands && !rk_is_model_path(*operands))
        operands++;
    return *operands != NULL;
}

static void on_finding(void *context, const rk_given_result *result) {
    printer *self = context;
    self->has_finding |= result->status != RK_GIVEN_SUPPRESSED;
    self->has_new_finding |= result->status == RK_GIVEN_NEW;
    if (!self->models)
        rk_say(stdout, "%s: %s %s: %s", result->file, rk_given_status_name(result->status), result->id,
               result->message);
    fflush(stdout);
}

static guint count_of(const rk_upgrade *upgrade, rk_change change) {
    guint count = 0;
    for (guint i = 0; upgrade->differences && i < upgrade->differences->len; i++)
        count += ((rk_difference *)upgrade->differences->pdata[i])->change == change;
    return count;
}

/* The worst that was seen. */
static const char *verdict_of(const rk_fuzzed_model *model) {
    for (rk_change change = 0; change < RK_CHANGE_END; change++)
        if (count_of(model->upgrade, change) && (change != RK_FIXED || !model->untested->len))
            return rk_change_name(change);
    return model->untested->len ? "incomplete" : "same";
}

static void print_upgrade(const rk_fuzzed_model *model) {
    const rk_upgrade *upgrade = model->upgrade;
    guint shown = 0;
    for (rk_change change = 0; change < RK_CHANGE_END; change++)
        for (guint i = 0; upgrade->differences && i < upgrade->differences->len; i++) {
            const rk_difference *one = upgrade->differences->pdata[i];
            if (one->change != change || shown++ >= MOST_SHOWN)
                continue;
            rk_say(stdout, "  %s: %s, in %" PRIu64 " of the runs. %s", rk_change_name(change), one->place,
                   one->runs, one->detail);
            if (one->file)
                rk_say(stdout, "    Case: %s", one->file);
        }
    if (shown > MOST_SHOWN)
        rk_say(stdout, "  And %u more, which --json lists.", shown - MOST_SHOWN);
    const char *from = upgrade->from.lab.options->target->label, *to = upgrade->to.lab.options->target->label,
               *gap = model->untested->len ? ", but not all was tested" : "";
    if (shown)
        rk_say(stdout, "  From %s to %s: %u regressed, %u changed, %u fixed%s.", from, to,
               count_of(upgrade, RK_REGRESSED), count_of(upgrade, RK_CHANGED), count_of(upgrade, RK_FIXED),
               gap);
    else if (upgrade->widest > 0)
        rk_say(
            stdout,
            "  From %s to %s: no difference beyond rounding (at most %.1e of a result's greatest value)%s.",
            from, to, upgrade->widest, gap);
    else
        rk_say(stdout, "  From %s to %s: no difference%s.", from, to, gap);
}

static void print_model(const rk_fuzzed_model *model) {
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %" PRIu64 " run%s", model->file, model->runs, model->runs == 1 ? "" : "s");
    if (model->sizes > 1)
        g_string_append_printf(line, " in %zu sizes", model->sizes);
    if (!model->upgrade)
        g_string_append_printf(line, ", and %" PRIu64 " valid pieces", model->pieces);
    rk_say(stdout, "%s; %zu of %zu nodes covered.", line->str, model->covered, model->nodes);
    if (model->upgrade)
        print_upgrade(model);
    fflush(stdout);
}

static json_object *list_of(char *const *texts, guint count) {
    json_object *list = json_object_new_array();
    for (guint i = 0; i < count; i++)
        json_object_array_add(list, rk_json_text(texts[i]));
    return list;
}

static json_object *upgrade_to_json(const rk_fuzzed_model *model) {
    const rk_upgrade *upgrade = model->upgrade;
    json_object *entry = json_object_new_object(), *differences = json_object_new_array();
    json_object_object_add(entry, "from", rk_json_text(upgrade->from.lab.options->target->label));
    json_object_object_add(entry, "to", rk_json_text(upgrade->to.lab.options->target->label));
    json_object_object_add(entry, "verdict", rk_json_text(verdict_of(model)));
    json_object_object_add(entry, "rounding", json_object_new_double(upgrade->widest));
    json_object_object_add(entry, "differences", differences);
    for (guint i = 0; upgrade->differences && i < upgrade->differences->len; i++) {
        const rk_difference *one = upgrade->differences->pdata[i];
        json_object *item = json_object_new_object();
        json_object_object_add(item, "change", rk_json_text(rk_change_name(one->change)));
        json_object_object_add(item, "place", rk_json_text(one->place));
        json_object_object_add(item, "passes", list_of(one->passes, g_strv_length(one->passes)));
        json_object_object_add(item, "detail", rk_json_text(one->detail));
        json_object_object_add(item, "runs", json_object_new_uint64(one->runs));
        if (one->file)
            json_object_object_add(item, "case", rk_json_text(one->file));
        json_object_array_add(differences, item);
    }
    return entry;
}

static json_object *model_to_json(const rk_fuzzed_model *model) {
    const struct {
        const char *name;
        uint64_t value;
    } counts[] = {{"runs", model->runs},
                  {"refused", model->refused},
                  {"sizes", model->sizes},
                  {"nodes", model->nodes},
                  {"covered", model->covered},
                  {"pieces", model->pieces},
                  {"pieces_compared", model->pieces_compared}};
    json_object *entry = json_object_new_object();
    json_object_object_add(entry, "file", rk_json_text(model->file));
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        json_object_object_add(entry, counts[i].name, json_object_new_uint64(counts[i].value));
    json_object_object_add(entry, "findings", list_of((char **)model->findings->pdata, model->findings->len));
    json_object_object_add(entry, "untested", list_of((char **)model->untested->pdata, model->untested->len));
    if (model->upgrade)
        json_object_object_add(entry, "upgrade", upgrade_to_json(model));
    return entry;
}

static void on_model(void *context, const rk_fuzzed_model *model) {
    printer *self = context;
    self->has_gap |= model->untested->len > 0;
    self->has_harm |=
        model->upgrade && count_of(model->upgrade, RK_REGRESSED) + count_of(model->upgrade, RK_CHANGED);
    if (self->models)
        json_object_array_add(self->models, model_to_json(model));
    else if (model->runs)
        print_model(model);
    for (guint i = 0; i < model->untested->len; i++)
        rk_complain("not tested: %s: %s", model->file, (char *)model->untested->pdata[i]);
}

static bool is_word(const char *given, const char *word) {
    return given && g_ascii_strcasecmp(given, word) == 0;
}

int rk_command_fuzz_models(const rk_campaign_options *options, const char *fail_on, bool json) {
    for (char *const *name = options->names; *name; name++)
        if (!rk_is_model_path(*name))
            return rk_complain("\"%s\" is no .onnx file; fuzz takes models or operators, but not both",
                               *name);
    if (options->afl || options->shard_count > 1 || options->blocks_file)
        return rk_complain(
            "models are fuzzed with no engine, so --engine, --shard and --list-blocks do not apply");
    if (options->jobs > 1)
        rk_complain("models are fuzzed on one core, whatever --jobs says");
    printer self = {.models = json ? json_object_new_array() : NULL};
    g_autoptr(GError) error = NULL;
    rk_tally tally;
    if (!rk_fuzz_models(options, &(rk_model_listener){on_finding, on_model, &self}, &tally, &error)) {
        json_object_put(self.models);
        return rk_complain_of(error);
    }
    if (json) {
        json_object *document = json_object_new_object();
        json_object_object_add(document, "seed", json_object_new_uint64(options->seed));
        json_object_object_add(document, "models", self.models);
        rk_print_json(document);
    } else if (tally.findings) {
        rk_say(stdout, "Findings in %s/findings: %zu, of which %zu new.", options->triage.folder,
               tally.findings, tally.fresh);
    }
    bool fails = self.has_harm || (is_word(fail_on, "new") ? self.has_new_finding : self.has_finding);
    return fails && !is_word(fail_on, "none") ? RK_EXIT_FINDINGS
           : self.has_gap                     ? RK_EXIT_FAULT
                                              : RK_EXIT_CLEAN;
}
