#include "findings/suppressions.h"

#include "findings/suppression_names.h"
#include "harnesses/condition.h"
#include "harnesses/translation.h"
#include "host/text/messages.h"

#include <string.h>

typedef struct entry {
    const char *place; /* its file and name */
    rk_suppression_keys keys;
    const rk_condition *condition;
    _Atomic bool has_matched, has_missed; /* a finding of its operator, by the signature */
    struct entry *next;
} entry;

struct rk_suppressions {
    rk_arena arena;
    entry *first;
    _Atomic bool some_finding_counts;
};

/* As it is written: a signature's backslashes are no escapes. */
static const char *value_of(rk_arena *arena, GKeyFile *file, const char *group, const char *key) {
    g_autofree char *value = g_key_file_get_value(file, group, key, NULL);
    return value ? rk_arena_string(arena, g_strstrip(value)) : NULL;
}

/* Such a value would match nothing, and nobody would be told. */
static rk_status check_value(const char *key, const char *value, rk_message *why) {
    bool is_name = g_strv_contains((const char *[]){"target", "versions", "operator", NULL}, key);
    if (!value || !*value)
        return RK_FAIL(why, RK_INVALID, "%s is empty", key);
    if (strcmp(key, "target") == 0 && strchr(value, '@'))
        return RK_FAIL(why, RK_INVALID, "target is a library's name alone; give its versions in versions");
    if (*value == '"' || *value == '\'')
        return RK_FAIL(why, RK_INVALID, "%s is in quotes; write it without them", key);
    if (strstr(value, " # ") || (is_name && strchr(value, '#')))
        return RK_FAIL(why, RK_INVALID, "%s has a comment, which needs a line of its own", key);
    if (is_name && !g_str_is_ascii(value))
        return RK_FAIL(why, RK_INVALID, "%s has a character that is not ASCII, such as a no-break space",
                       key);
    return RK_OK;
}

static void lower_keys(GKeyFile *file, const char *group) {
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *lower = g_ascii_strdown(*key, -1),
                        *value = g_key_file_get_value(file, group, *key, NULL);
        g_key_file_remove_key(file, group, *key, NULL);
        if (value)
            g_key_file_set_value(file, group, lower, value);
    }
}

static rk_status read_entry(rk_arena *arena, GKeyFile *file, const char *group, entry *entry,
                            rk_message *why) {
    static const char *const known[] = {"target",    "versions", "operator", "condition",
                                        "signature", "link",     NULL};
    lower_keys(file, group);
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        if (!g_strv_contains(known, *key))
            return RK_FAIL(why, RK_INVALID,
                           "%s is none of target, versions, operator, condition, signature and link", *key);
        RK_TRY(check_value(*key, value_of(arena, file, group, *key), why));
    }
    entry->keys = (rk_suppression_keys){.target = value_of(arena, file, group, "target"),
                                        .versions = value_of(arena, file, group, "versions"),
                                        .op = value_of(arena, file, group, "operator"),
                                        .condition = value_of(arena, file, group, "condition"),
                                        .signature = value_of(arena, file, group, "signature")};
    const char *text = entry->keys.condition;
    if (!text && !entry->keys.signature)
        return RK_FAIL(why, RK_INVALID, "it needs a condition or a signature");
    if (text && !entry->keys.op)
        return RK_FAIL(why, RK_INVALID, "a condition needs an operator");
    rk_message fault;
    if (text && rk_condition_parse(arena, text, &entry->condition, &fault) != RK_OK)
        return RK_FAIL(why, RK_INVALID, "condition, %s", fault.text);
    return RK_OK;
}

/* GKeyFile would join them, and lose the first one's keys. */
static char *repeated_group(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line) == '[' && !g_hash_table_add(seen, *line))
            return g_strdup(*line);
    return NULL;
}

static bool add_entry(rk_suppressions *to, GKeyFile *file, const char *group, const char *place,
                      const rk_suppression_target *target, GError **error) {
    entry *read = RK_NEW(&to->arena, entry, 1);
    rk_message why;
    bool applies;
    if (read_entry(&to->arena, file, group, read, &why) != RK_OK)
        return rk_refuse(error, "%s", why.text);
    if (!rk_suppression_applies(&read->keys, target, place, &applies, error))
        return false;
    if (applies) {
        read->place = rk_arena_string(&to->arena, place);
        read->next = to->first;
        to->first = read;
    }
    return true;
}

static bool read_file(rk_suppressions *to, const char *path, const rk_suppression_target *target,
                      GError **error) {
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *text = NULL;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, error))
        return false;
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        memset(text, ' ', 3);
    if (!strchr(text, '\n'))
        g_strdelimit(text, "\r", '\n');
    if (!g_key_file_load_from_data(file, text, size, G_KEY_FILE_KEEP_TRANSLATIONS, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    g_autofree char *repeated = repeated_group(text);
    if (repeated) {
        g_set_error(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_PARSE, "%s: %s: two entries have this name",
                    path, repeated);
        return false;
    }
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++) {
        g_autofree char *place = g_strdup_printf("%s: [%s]", path, *group);
        if (!add_entry(to, file, *group, place, target, error)) {
            g_prefix_error(error, "%s: ", place);
            return false;
        }
    }
    return true;
}

rk_suppressions *rk_suppressions_load(const char *const *files, const rk_target *target, GError **error) {
    g_autoptr(rk_suppressions) suppressions = g_new0(rk_suppressions, 1);
    if (!files || !*files)
        return g_steal_pointer(&suppressions);
    RK_SCOPED_ARENA(arena);
    g_autoptr(rk_worker) worker = rk_worker_start(target, &(rk_worker_options){0}, error);
    rk_suppression_target loaded = {.target = target, .worker = worker};
    if (!worker || !rk_operators_list(worker, target, &arena, &loaded.operators, error))
        return NULL;
    for (const char *const *path = files; *path; path++)
        if (!read_file(suppressions, *path, &loaded, error))
            return NULL;
    return g_steal_pointer(&suppressions);
}

void rk_suppressions_free(rk_suppressions *suppressions) {
    if (suppressions)
        rk_arena_free(&suppressions->arena);
    g_free(suppressions);
}

void rk_suppressions_skips(const rk_suppressions *suppressions, const char *name, GStrvBuilder *skips) {
    for (const entry *at = suppressions->first; at; at = at->next)
        if (at->condition && rk_suppression_names_operator(at->keys.op, name))
            g_strv_builder_add(skips, at->keys.condition);
}

bool rk_suppressions_match(rk_suppressions *suppressions, const char *signature, const rk_case *item) {
    bool matches = false;
    /* An entry for a native operator speaks of that operator's arguments, so it sees the case translated. */
    RK_SCOPED_ARENA(arena);
    rk_case native;
    bool translated = rk_via_of(item) && rk_translate_to(&arena, item, rk_via_of(item), &native);
    for (entry *at = suppressions->first; at; at = at->next) {
        bool at_home = rk_suppression_names_operator(at->keys.op, item->op);
        bool by_choice = translated && rk_suppression_names_operator(at->keys.op, native.op);
        if (!at_home && !by_choice)
            continue;
        bool is_named = !at->keys.signature || g_pattern_match_simple(at->keys.signature, signature);
        *(is_named ? &at->has_matched : &at->has_missed) = true;
        matches |= is_named && (!at->condition || (at_home && rk_condition_holds(at->condition, item)) ||
                                (by_choice && rk_condition_holds(at->condition, &native)));
    }
    if (!matches)
        suppressions->some_finding_counts = true;
    return matches;
}

void rk_suppressions_name_unmatched(const rk_suppressions *suppressions) {
    for (const entry *at = suppressions->first; at && suppressions->some_finding_counts; at = at->next)
        if (at->has_missed && !at->has_matched)
            rk_complain("%s: no finding has the signature \"%s\"", at->place, at->keys.signature);
}
