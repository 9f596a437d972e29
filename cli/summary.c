#include "cli/summary.h"

#include "findings/finding.h"
#include "host/text/messages.h"

#include <inttypes.h>
#include <stdio.h>

static void print_json(const rk_campaign *campaign, const char *folder, const GPtrArray *findings) {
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
                   {"blocks", counts.blocks},        {"new_findings", campaign->tally.fresh}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_object_add(object, numbers[i].key, json_object_new_uint64(numbers[i].value));
    for (guint i = 0; i < findings->len; i++)
        json_object_array_add(list, rk_finding_to_json(findings->pdata[i]));
    json_object_object_add(object, "findings", list);
    rk_print_json(object);
}

static void print_indented(const char *text) {
    g_autofree char *line = rk_printable(text ? text : "");
    if (*line)
        printf("  %s\n", line);
}

static void print_text(const rk_campaign *campaign, const char *folder, const GPtrArray *findings) {
    rk_counts counts = rk_campaign_counts(campaign);
    size_t fuzzed = 0;
    for (size_t i = 0; i < campaign->schedule.count; i++)
        fuzzed += campaign->schedule.slots[i].figures.counts.cases > 0;
    g_autofree char *what = campaign->schedule.count == 1
                                ? g_strdup(campaign->schedule.slots->name)
                                : g_strdup_printf("%zu of %zu operators", fuzzed, campaign->schedule.count);
    printf("Fuzzed %s on %s for %.0f s, with seed %" PRIu64 ".\n", what,
           campaign->options.triage.target->label, rk_campaign_elapsed(campaign), campaign->options.seed);
    printf("%" PRIu64 " cases: %" PRIu64 " accepted, %" PRIu64 " compared; %" PRIu64 " more skipped. %" PRIu64
           " blocks.\n",
           counts.cases, counts.accepted, counts.compared, counts.skipped, counts.blocks);
    if (counts.strays)
        printf(
            "%" PRIu64
            " processes died between cases: an earlier case damaged memory unseen, or Rankle is at fault.\n",
            counts.strays);
    if (findings->len == 0)
        printf("No findings. The corpus is in %s.\n", folder);
    else
        printf("%u finding%s, %zu new:\n", findings->len, findings->len == 1 ? "" : "s",
               campaign->tally.fresh);
    for (guint i = 0; i < findings->len; i++) {
        const rk_finding *finding = findings->pdata[i];
        g_autofree char *title = g_strdup_printf(
            "%s in %s (%s%s)", rk_kinds[finding->kind].name, finding->op ? finding->op : "?",
            finding->reproduced ? "reproduced" : "not reproduced", finding->suppressed ? ", suppressed" : "");
        g_autofree char *shown = rk_printable(title), *path = rk_finding_path(finding, folder, NULL);
        printf("\n%s\n", shown);
        print_indented(finding->summary);
        print_indented(finding->explanation);
        print_indented(path);
    }
}

void rk_summary_print(const rk_campaign *campaign, const char *folder, bool json) {
    g_autoptr(GPtrArray) all = rk_findings_load(folder), own = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (g_str_equal(((const rk_finding *)all->pdata[i])->target, campaign->options.triage.target->label))
            g_ptr_array_add(own, all->pdata[i]);
    (json ? print_json : print_text)(campaign, folder, own);
}
