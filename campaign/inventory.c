#include "campaign/inventory.h"

static const char *why_not_chosen(const rk_campaign_options *options, const Rk__Pb__Operator *entry) {
    if (*options->names)
        return "other operators were named";
    if (entry->is_private && !options->with_private)
        return "it is private, which takes --private";
    if (!entry->described && options->only_described)
        return "--described was given";
    return options->shard_count > 1 ? "it is another shard's" : "the run was for something else";
}

void rk_take_inventory(rk_campaign *campaign) {
    const char *label = campaign->options.triage.target->label;
    g_autoptr(GHashTable) chosen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < campaign->schedule.count; i++)
        g_hash_table_add(chosen, (char *)campaign->schedule.slots[i].name);
    for (size_t i = 0; i < campaign->operators.count; i++) {
        const Rk__Pb__Operator *entry = campaign->operators.items[i];
        g_autofree char *why_not =
            *entry->left_out ? g_strconcat("left out: ", entry->left_out, NULL)
                             : g_strconcat("not chosen: ", why_not_chosen(&campaign->options, entry), NULL);
        rk_stats_list(campaign->stats, label, entry->name,
                      g_hash_table_contains(chosen, entry->name) ? "" : why_not);
    }
}
