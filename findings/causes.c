#include "findings/causes.h"

#include "harnesses/oracles/overflow.h"

#include <string.h>

const rk_cause_class rk_cause_classes[] = {
    {"rank", "Missing rank checks"},
    {"empty", "Missing checks for empty inputs"},
    {"shape", "Missing checks that shapes agree"},
    {"overflow", "Missing checks for sizes that overflow"},
    {"value", "Missing range checks on the values of inputs"},
    {"attribute", "Missing range checks on attributes"},
    {"length", "Missing checks on the lengths of lists"},
    {"omitted", "Missing checks for omitted arguments"},
    {"dtype", "Missing dtype checks"},
    {0},
};

const rk_cause_class *rk_cause_class_named(const char *name) {
    for (const rk_cause_class *row = rk_cause_classes; name && row->name; row++)
        if (g_str_equal(row->name, name))
            return row;
    return NULL;
}

typedef enum harm { CORRUPTS, READS, STOPS, WASTES } harm;

typedef struct effect {
    harm harm;
    const char *words;
} effect;

static bool is(const char *member, const char *word) {
    return g_strcmp0(member, word) == 0;
}

static bool is_allowed_overflow(const rk_finding *finding) {
    return g_str_has_suffix(finding->signature, RK_ALLOWED_OVERFLOW);
}

static effect effect_of(const rk_finding *finding) {
    if (is_allowed_overflow(finding))
        return (effect){WASTES, "an overflow on the way to the result, which the library documents"};
    if (is(finding->access, "write"))
        return (effect){CORRUPTS, "an invalid write"};
    if (is(finding->access, "read"))
        return (effect){READS, "an invalid read"};
    switch (finding->kind) {
    case RK_WRONG_RESULT:
        return (effect){CORRUPTS, "a wrong result"};
    case RK_UNINITIALIZED:
        return (effect){CORRUPTS, "a result from unwritten memory"};
    case RK_USE_AFTER_FREE:
        return (effect){CORRUPTS, "a use of freed memory"};
    case RK_OUT_OF_BOUNDS:
        return (effect){READS, "an access out of bounds"};
    case RK_UNDEFINED_BEHAVIOR:
        return (effect){READS, "undefined behavior"};
    case RK_CRASH:
        return (effect){READS, "a crash"};
    case RK_ABORT:
        return (effect){STOPS, "an abort"};
    case RK_HANG:
        return (effect){WASTES, "a hang"};
    case RK_LEAK:
        return (effect){WASTES, "a leak"};
    case RK_MEMORY:
        return (effect){WASTES, "excessive use of memory"};
    default:
        return (effect){STOPS, "an error in place of a result"};
    }
}

/* 0 for valid, 1 for not known, 2 for invalid. */
static int invalidity_of(const rk_finding *finding) {
    return is(finding->input, "valid") ? 0 : is(finding->input, "invalid") ? 2 : 1;
}

static int priority_of(const rk_finding *finding) {
    if (is_allowed_overflow(finding))
        return RK_LAST_PRIORITY;
    /* A library that returns a wrong result has itself taken the input for valid. */
    int invalidity = invalidity_of(finding), is_mild = effect_of(finding).harm != CORRUPTS;
    bool is_valid = invalidity == 0 || (invalidity == 1 && finding->kind == RK_WRONG_RESULT);
    int priority = (is_valid ? 1 : 3) + is_mild + (finding->exposure != NULL) + !finding->reproduced;
    return MIN(priority, RK_LAST_PRIORITY);
}

static char *reason_of(const rk_finding *finding) {
    static const char *const inputs[] = {" on valid input", "", " on invalid input"};
    GString *reason = g_string_new(effect_of(finding).words);
    g_string_append(reason, is_allowed_overflow(finding) ? "" : inputs[invalidity_of(finding)]);
    if (finding->exposure)
        g_string_append_printf(reason, ", in a %s operator", finding->exposure);
    if (!finding->reproduced)
        g_string_append(reason, "; not reproduced");
    return g_string_free(reason, FALSE);
}

void rk_finding_rank(rk_finding *finding) {
    finding->priority = priority_of(finding);
    g_free(finding->priority_reason);
    finding->priority_reason = reason_of(finding);
    if (!finding->title)
        finding->title = g_strdup_printf("%s in %s", rk_kinds[finding->kind].title, finding->op);
    g_autofree char *key = rk_finding_key(finding);
    if (!finding->cause)
        finding->cause = rk_finding_id(finding->target, key);
}

int rk_finding_compare(const rk_finding *left, const rk_finding *right) {
    const int orders[] = {
        rk_finding_is_fixed(left) - rk_finding_is_fixed(right),
        left->suppressed - right->suppressed,
        priority_of(left) - priority_of(right),
        is_allowed_overflow(left) - is_allowed_overflow(right),
        invalidity_of(left) - invalidity_of(right),
        (int)effect_of(left).harm - (int)effect_of(right).harm,
        right->reproduced - left->reproduced,
        !left->trigger - !right->trigger,
        left->needs_checker - right->needs_checker,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(left->id, right->id);
}

static int worst_first(const void *left, const void *right) {
    return rk_finding_compare(*(rk_finding *const *)left, *(rk_finding *const *)right);
}

GPtrArray *rk_causes_of(const GPtrArray *findings) {
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++) {
        rk_finding_rank(findings->pdata[i]);
        g_ptr_array_add(sorted, findings->pdata[i]);
    }
    g_ptr_array_sort(sorted, worst_first);
    GPtrArray *causes = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sorted->len; i++) {
        rk_finding *finding = sorted->pdata[i];
        g_autofree char *key = g_strjoin("\n", finding->target, finding->cause, NULL);
        GPtrArray *cause = g_hash_table_lookup(known, key);
        if (!cause) {
            cause = g_ptr_array_new();
            g_ptr_array_add(causes, cause);
            g_hash_table_insert(known, g_steal_pointer(&key), cause);
        }
        g_ptr_array_add(cause, finding);
    }
    return causes;
}
