#include "cli/summary.h"

#include "findings/causes.h"
#include "host/text/messages.h"

#include <inttypes.h>
#include <stdio.h>

/* The operators that ran no case, or with `ran` those that did and had none accepted. */
static GPtrArray *idle_operators(const rk_campaign *campaign, bool ran) {
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < campaign->schedule.count; i++) {
        const rk_scheduled *slot = &campaign->schedule.slots[i];
        if (!slot->figures.counts.accepted && ran == (slot->figures.counts.cases > 0))
            g_ptr_array_add(names, (char *)slot->name);
    }
    return names;
}

static void add_texts(json_object *object, const char *key, const GPtrArray *texts) {
    json_object *list = json_object_new_array();
    for (guint i = 0; i < texts->len; i++)
        json_object_array_add(list, rk_json_text(texts->pdata[i]));
    json_object_object_add(object, key, list);
}

static void print_json(const rk_campaign *campaign, const char *folder, const GPtrArray *findings,
                       size_t fixed) {
    rk_counts counts = rk_campaign_counts(campaign);
    json_object *object = json_object_new_object(), *list = json_object_new_array();
    json_object_object_add(object, "target", rk_json_text(campaign->options.triage.target->label));
    json_object_object_add(object, "out", rk_json_text(folder));
    json_object_object_add(object, "seconds", json_object_new_double(rk_campaign_elapsed(campaign)));
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {{"seed", campaign->options.seed}, {"operators", campaign->schedule.count},
                   {"cases", counts.cases},          {"accepted", counts.accepted},
                   {"compared", counts.compared},    {"skipped", counts.skipped},
                   {"blocks", counts.blocks},        {"new_findings", campaign->tally.fresh},
                   {"fixed_findings", fixed}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_object_add(object, numbers[i].key, json_object_new_uint64(numbers[i].value));
    g_autoptr(GPtrArray) causes = rk_causes_of(findings);
    json_object_object_add(object, "causes", json_object_new_uint64(causes->len));
    for (guint i = 0; i < causes->len; i++) {
        const GPtrArray *cause = causes->pdata[i];
        for (guint k = 0; k < cause->len; k++)
            json_object_array_add(list, rk_finding_to_json(cause->pdata[k]));
    }
    json_object_object_add(object, "findings", list);
    g_autoptr(GPtrArray) unreached = idle_operators(campaign, false),
                         refused = idle_operators(campaign, true);
    add_texts(object, "not_reached", unreached);
    add_texts(object, "none_accepted", refused);
    g_autoptr(GPtrArray) fired = rk_campaign_fired_passes(campaign);
    add_texts(object, "passes_fired", fired);
    add_texts(object, "untested", campaign->untested);
    rk_print_json(object);
}

static void print_indented(const char *text) {
    g_autofree char *line = rk_printable(text ? text : "");
    if (*line)
        printf("  %s\n", line);
}

static void print_idle(const GPtrArray *names, const char *what, const char *remedy) {
    enum { MOST_NAMED = 5 };
    if (!names->len)
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%u operator%s %s:", names->len, names->len == 1 ? "" : "s", what);
    for (guint i = 0; i < MIN(names->len, MOST_NAMED); i++)
        g_string_append_printf(line, "%s %s", i ? "," : "", (char *)names->pdata[i]);
    g_autofree char *shown = rk_printable(line->str);
    printf("%s%s.%s\n", shown, names->len > MOST_NAMED ? " and others" : "", remedy);
}

static void print_cause(const GPtrArray *cause, const char *folder) {
    const rk_finding *finding = cause->pdata[0];
    g_autofree char *title = rk_printable(finding->title), *path = rk_finding_path(finding, folder, NULL);
    g_autoptr(GString) facts = g_string_new(NULL);
    g_string_printf(facts, "priority %" PRId64 ": %s%s%s", finding->priority, finding->priority_reason,
                    finding->suppressed ? "; suppressed" : "", finding->reopened ? "; back after a fix" : "");
    if (cause->len > 1)
        g_string_append_printf(facts, "; %u more finding%s this cause", cause->len - 1,
                               cause->len == 2 ? " has" : "s have");
    printf("\n%s\n", title);
    print_indented(facts->str);
    print_indented(path);
}

static void print_counts(const GPtrArray *causes, const char *out) {
    unsigned counts[RK_LAST_PRIORITY + 1] = {0};
    for (guint i = 0; i < causes->len; i++) {
        const rk_finding *finding = ((const GPtrArray *)causes->pdata[i])->pdata[0];
        counts[finding->suppressed ? 0 : finding->priority]++;
    }
    printf("\nCauses by priority:");
    for (int priority = 1; priority <= RK_LAST_PRIORITY; priority++)
        printf("%s %u at %d", priority > 1 ? "," : "", counts[priority], priority);
    if (counts[0])
        printf(", and %u suppressed", counts[0]);
    printf(". `rankle report %s` shows them all.\n", out);
}

static void print_findings(const GPtrArray *findings, size_t fresh, const char *folder, const char *out) {
    enum { MOST_SHOWN = 10 };
    g_autoptr(GPtrArray) causes = rk_causes_of(findings);
    printf("%u finding%s, %zu new", findings->len, findings->len == 1 ? "" : "s", fresh);
    if (findings->len > 1)
        printf(", with %u cause%s", causes->len, causes->len == 1 ? "" : "s");
    if (causes->len > MOST_SHOWN)
        printf(". The first %d", MOST_SHOWN);
    printf(":\n");
    for (guint i = 0; i < MIN(causes->len, MOST_SHOWN); i++)
        print_cause(causes->pdata[i], folder);
    if (causes->len > MOST_SHOWN)
        print_counts(causes, out);
}

static void print_text(const rk_campaign *campaign, const char *folder, const GPtrArray *findings,
                       size_t fixed) {
    rk_counts counts = rk_campaign_counts(campaign);
    g_autoptr(GPtrArray) unreached = idle_operators(campaign, false),
                         refused = idle_operators(campaign, true);
    size_t fuzzed = campaign->schedule.count - unreached->len;
    g_autofree char *label = rk_printable(campaign->options.triage.target->label),
                    *out = rk_printable(folder);
    g_autofree char *what = campaign->schedule.count == 1 && fuzzed
                                ? rk_printable(campaign->schedule.slots->name)
                                : g_strdup_printf("%zu of %zu operators", fuzzed, campaign->schedule.count);
    printf("Fuzzed %s on %s for %.0f s, with seed %" PRIu64 ".\n", what, label, rk_campaign_elapsed(campaign),
           campaign->options.seed);
    printf("%" PRIu64 " cases: %" PRIu64 " accepted, %" PRIu64 " compared; %" PRIu64 " more skipped. %" PRIu64
           " blocks.\n",
           counts.cases, counts.accepted, counts.compared, counts.skipped, counts.blocks);
    g_autoptr(GPtrArray) fired = rk_campaign_fired_passes(campaign);
    if (fired->len)
        printf("Graphs made %u of the optimiser's passes and rules fire.\n", fired->len);
    print_idle(unreached, "not reached", " The next run in this folder starts there.");
    print_idle(refused, "with no case accepted", "");
    if (fixed)
        printf("%zu finding%s fixed, and no longer counted.\n", fixed, fixed == 1 ? " is" : "s are");
    if (findings->len == 0 && campaign->untested->len)
        printf("This run is no all-clear: not all that was asked for was tested.\n");
    else if (findings->len == 0)
        printf("No findings%s. The corpus is in %s.\n",
               unreached->len || refused->len ? " in the operators that were tested" : "", out);
    else
        print_findings(findings, campaign->tally.fresh, folder, out);
}

void rk_summary_print(const rk_campaign *campaign, const char *folder, bool json) {
    g_autoptr(GPtrArray) all = rk_findings_load(folder, NULL), open = g_ptr_array_new();
    size_t fixed = 0;
    for (guint i = 0; i < all->len; i++) {
        rk_finding *finding = all->pdata[i];
        if (!g_str_equal(finding->target, campaign->options.triage.target->label))
            continue;
        if (rk_finding_is_fixed(finding))
            fixed++;
        else
            g_ptr_array_add(open, finding);
    }
    (json ? print_json : print_text)(campaign, folder, open, fixed);
}
