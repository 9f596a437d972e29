#include "findings/suppressions.h"

#include "harnesses/condition.h"
#include "harnesses/operator.h"

#include <string.h>

typedef struct entry {
    const char *op, *signature, *text; /* each may be NULL */
    const rk_condition *condition;
    const struct entry *next;
} entry;

struct rk_suppressions {
    rk_arena arena;
    const entry *first;
};

static bool matches(const char *pattern, const char *text) {
    return !pattern || g_pattern_match_simple(pattern, text);
}

/* As on the command line: in any letter case, and an operator with or without its dialect. */
static bool matches_name(const char *pattern, const char *name) {
    if (!pattern)
        return true;
    g_autofree char *wanted = g_ascii_strdown(pattern, -1), *given = g_ascii_strdown(name, -1);
    const char *dialect_end = strstr(given, "::");
    return matches(wanted, given) || (dialect_end && matches(wanted, dialect_end + 2));
}

static bool matches_operator(const char *pattern, const char *name) {
    const rk_operator *described = rk_operator_find(name);
    return described ? matches_name(pattern, described->name) || matches_name(pattern, described->op)
                     : matches_name(pattern, name);
}

static bool matches_version(const char *patterns, const char *version) {
    g_auto(GStrv) each = g_strsplit_set(patterns ? patterns : "*", ",; ", -1);
    for (char **pattern = each; *pattern; pattern++)
        if (**pattern && matches(*pattern, version))
            return true;
    return false;
}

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
    entry->op = value_of(arena, file, group, "operator");
    entry->signature = value_of(arena, file, group, "signature");
    entry->text = value_of(arena, file, group, "condition");
    if (!entry->text && !entry->signature)
        return RK_FAIL(why, RK_INVALID, "it needs a condition or a signature");
    if (entry->text && !entry->op)
        return RK_FAIL(why, RK_INVALID, "a condition needs an operator");
    rk_message fault;
    if (entry->text && rk_condition_parse(arena, entry->text, &entry->condition, &fault) != RK_OK)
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

static bool read_file(rk_suppressions *to, const char *path, const char *library, const char *version,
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
        entry *read = RK_NEW(&to->arena, entry, 1);
        rk_message why;
        if (read_entry(&to->arena, file, *group, read, &why) != RK_OK) {
            g_set_error(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_INVALID_VALUE, "%s: [%s]: %s", path, *group,
                        why.text);
            return false;
        }
        if (matches_name(value_of(&to->arena, file, *group, "target"), library) &&
            matches_version(value_of(&to->arena, file, *group, "versions"), version)) {
            read->next = to->first;
            to->first = read;
        }
    }
    return true;
}

rk_suppressions *rk_suppressions_load(const char *const *files, const char *library, const char *version,
                                      GError **error) {
    g_autoptr(rk_suppressions) suppressions = g_new0(rk_suppressions, 1);
    for (const char *const *path = files; path && *path; path++)
        if (!read_file(suppressions, *path, library, version, error))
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
        if (at->text && matches_operator(at->op, name))
            g_strv_builder_add(skips, at->text);
}

bool rk_suppressions_match(const rk_suppressions *suppressions, const char *signature, const rk_case *item) {
    for (const entry *at = suppressions->first; at; at = at->next)
        if (matches_operator(at->op, item->op) && matches(at->signature, signature) &&
            (!at->condition || rk_condition_holds(at->condition, item)))
            return true;
    return false;
}
