/* A finding in memory. */
#include "findings/finding.h"
#include "harnesses/translation.h"
#include "host/text/pattern.h"

#include <string.h>

enum { LONGEST_SLUG = 56, HASH_DIGITS = 12, MOST_ATTEMPTS = 12 };

#define FIELD(name, type)                                                                                    \
    { #name, offsetof(rk_finding, name), RK_FIELD_##type, false }
#define OPTIONAL(name, type)                                                                                 \
    { #name, offsetof(rk_finding, name), RK_FIELD_##type, true }
#define TEXT(name) FIELD(name, TEXT)
#define FLAG(name) FIELD(name, FLAG)

const rk_field rk_finding_fields[] = {
    TEXT(id),
    OPTIONAL(title, TEXT),
    OPTIONAL(trigger, TEXT),
    OPTIONAL(priority, INT),
    OPTIONAL(priority_reason, TEXT),
    OPTIONAL(cause, TEXT),
    OPTIONAL(cause_class, TEXT),
    OPTIONAL(passes, SET),
    OPTIONAL(input, TEXT),
    OPTIONAL(access, TEXT),
    OPTIONAL(exposure, TEXT),
    TEXT(op),
    FIELD(operators, SET),
    FIELD(dtypes, SET),
    TEXT(target),
    TEXT(library_version),
    FIELD(kind, KIND),
    TEXT(signature),
    OPTIONAL(variant, TEXT),
    OPTIONAL(trigger_key, TEXT),
    OPTIONAL(family, TEXT),
    OPTIONAL(sites, SET),
    TEXT(against),
    TEXT(summary),
    FIELD(counts, COUNTS),
    FLAG(reproduced),
    TEXT(reproduced_note),
    TEXT(command),
    FLAG(needs_checker),
    FLAG(after_refusal),
    TEXT(explanation),
    TEXT(nearest),
    TEXT(validity),
    TEXT(oracle),
    TEXT(difference),
    FIELD(rate, REAL),
    FIELD(replays, INT),
    FLAG(suppressed),
    FIELD(conditions, TEXTS),
    FIELD(releases, TEXTS),
    TEXT(build),
    TEXT(checked_build),
    FIELD(reopened, INT),
    FIELD(state_changes, COUNTS),
    FIELD(files, TEXTS),
    {0},
};

/* "invalid access in lib::native::gather: x" gives "invalid-access-in-native-gather". */
static char *slug_of(const char *signature) {
    g_autofree char *ascii = g_str_to_ascii(signature, "C");
    g_autofree char *bare = rk_pattern_replace("[\\w.]+::(?=[\\w.]+::)|(?s)(: | \\(|\\n).*", ascii, "");
    bare[MIN(strlen(bare), LONGEST_SLUG)] = '\0';
    g_autofree char *words = rk_pattern_replace("[^A-Za-z0-9_]+", bare, "-");
    return rk_pattern_replace("^[-_]+|[-_]+$", words, "");
}

char *rk_finding_id(const char *target_label, const char *signature) {
    g_autofree char *valid = g_utf8_make_valid(signature, -1);
    g_autofree char *slug = slug_of(valid);
    g_autofree char *key = g_strjoin("\n", target_label, valid, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strdup_printf("%s-%.*s", *slug ? slug : "finding", HASH_DIGITS, hash);
}

static int compare_keys(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    return strverscmp(left, right);
}

static GTree *new_table(void) {
    return g_tree_new_full(compare_keys, NULL, g_free, g_free);
}

rk_finding *rk_finding_blank(void) {
    rk_finding *finding = g_new0(rk_finding, 1);
    finding->added = new_table();
    for (const rk_field *field = rk_finding_fields; field->name; field++)
        if (field->type >= RK_FIELD_SET)
            RK_FIELD(GTree *, finding, field) = new_table();
    return finding;
}

rk_finding *rk_finding_new(const char *target_label, rk_kind kind, const char *signature) {
    rk_finding *finding = rk_finding_blank();
    finding->id = rk_finding_id(target_label, signature);
    finding->target = g_strdup(target_label);
    finding->kind = kind;
    finding->signature = g_strdup(signature);
    return finding;
}

char *rk_finding_key(const rk_finding *finding) {
    return g_strjoin("\n", finding->signature, finding->variant, NULL);
}

void rk_finding_free(rk_finding *finding) {
    if (!finding)
        return;
    for (const rk_field *field = rk_finding_fields; field->name; field++) {
        if (field->type == RK_FIELD_TEXT)
            g_free(RK_FIELD(char *, finding, field));
        else if (field->type >= RK_FIELD_SET)
            g_tree_unref(RK_FIELD(GTree *, finding, field));
    }
    g_tree_unref(finding->added);
    g_free(finding->folder);
    g_free(finding);
}

static void add_member(GTree *set, const char *name) {
    if (!g_tree_lookup_node(set, name))
        g_tree_insert(set, g_strdup(name), NULL);
}

static int64_t *count_of(GTree *counts, const char *campaign_id) {
    if (!g_tree_lookup(counts, campaign_id))
        g_tree_insert(counts, g_strdup(campaign_id), g_new0(int64_t, 1));
    return g_tree_lookup(counts, campaign_id);
}

void rk_finding_count(rk_finding *finding, const char *campaign_id, const rk_case *item) {
    ++*count_of(finding->counts, campaign_id);
    add_member(finding->operators, item->op);
    if (rk_via_of(item))
        add_member(finding->operators, rk_via_of(item));
    for (size_t i = 0; i < item->input_count; i++) {
        const rk_input *input = &item->inputs[i];
        const char *coded = rk_value_dtype_name(input->kind);
        for (size_t k = 0; k < input->count; k++)
            if (input->items[k].dtype != RK_NO_DTYPE)
                add_member(finding->dtypes, coded ? coded : rk_dtype_name(input->items[k].dtype));
    }
}

int64_t rk_finding_total(const rk_finding *finding) {
    int64_t total = 0;
    RK_EACH_NODE (node, finding->counts)
        if (__builtin_add_overflow(total, *(int64_t *)g_tree_node_value(node), &total))
            return INT64_MAX;
    return total;
}

unsigned rk_finding_attempts(const rk_finding *finding) {
    return finding->rate > 0 && finding->rate < 1 ? (unsigned)MIN(3 / finding->rate, MOST_ATTEMPTS) : 1;
}

/* The place is left out: with no checker there is no stack, and a canary is noticed far from the write. */
bool rk_is_same_fault(const char *signature, const char *other) {
    static const char parts[] = "^(.*?) in (?:(?!: ).)*(: .*)?";
    static const char heap[] = "^(invalid access|corrupt heap|double free|invalid free)$";
    g_auto(GStrv) left = rk_pattern_groups(parts, signature), right = rk_pattern_groups(parts, other);
    if (!left || !right)
        return false;
    return (strcmp(left[1], right[1]) == 0 && strcmp(left[2], right[2]) == 0) ||
           (rk_pattern_matches(heap, left[1]) && rk_pattern_matches(heap, right[1]));
}

/* Of two texts for one key the greater stays, so that the order of joining does not matter. */
static void join_table(GTree *into, GTree *from) {
    RK_EACH_NODE (node, from) {
        const char *key = g_tree_node_key(node), *text = g_tree_node_value(node);
        if (!g_tree_lookup_node(into, key) || g_strcmp0(text, g_tree_lookup(into, key)) > 0)
            g_tree_insert(into, g_strdup(key), g_strdup(text));
    }
}

static void join_counts(GTree *into, GTree *from) {
    RK_EACH_NODE (node, from) {
        int64_t *count = count_of(into, g_tree_node_key(node));
        *count = MAX(*count, *(int64_t *)g_tree_node_value(node));
    }
}

void rk_finding_join(rk_finding *into, const rk_finding *from) {
    join_table(into->operators, from->operators);
    join_table(into->dtypes, from->dtypes);
    join_table(into->added, from->added);
    join_counts(into->counts, from->counts);
    join_counts(into->state_changes, from->state_changes);
    if (g_strcmp0(into->checked_build, from->checked_build) != 0)
        g_clear_pointer(&into->checked_build, g_free);
    else if (into->trigger_key) /* one that has not been explained has none of the members that go with it */
        join_table(into->sites, from->sites);
    /* The rest was said of a case that has been replaced since. */
    if (from->reopened < into->reopened)
        return;
    join_table(into->conditions, from->conditions);
    join_table(into->releases, from->releases);
    into->suppressed |= from->suppressed;
}

static bool is_fixed_in(const rk_finding *finding, const char *campaign_id) {
    const int64_t *changes = g_tree_lookup(finding->state_changes, campaign_id);
    return changes && *changes % 2;
}

bool rk_finding_is_fixed(const rk_finding *finding) {
    GTree *tables[] = {finding->counts, finding->state_changes};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        RK_EACH_NODE (node, tables[i])
            if (!is_fixed_in(finding, g_tree_node_key(node)))
                return false;
    return g_tree_nnodes(finding->state_changes) > 0;
}

void rk_finding_fix(rk_finding *finding, const char *campaign_id) {
    count_of(finding->state_changes, campaign_id);
    RK_EACH_NODE (node, finding->counts)
        count_of(finding->state_changes, g_tree_node_key(node));
    RK_EACH_NODE (node, finding->state_changes)
        *(int64_t *)g_tree_node_value(node) |= 1;
    g_tree_remove_all(finding->conditions);
}

void rk_finding_reopen(rk_finding *finding, const rk_finding *fixed, const char *campaign_id) {
    g_free(finding->id);
    finding->id = g_strdup(fixed->id);
    finding->reopened = MIN(fixed->reopened, INT32_MAX) + 1;
    g_autofree char *checked_build = g_steal_pointer(&finding->checked_build);
    rk_finding_join(finding, fixed);
    finding->checked_build = g_steal_pointer(&checked_build);
    int64_t *changes = count_of(finding->state_changes, campaign_id);
    *changes = MIN(*changes, INT32_MAX) + *changes % 2;
}
