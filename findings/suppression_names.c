#include "findings/suppression_names.h"

#include "harnesses/operator.h"
#include "host/install/recipe.h"
#include "host/text/messages.h"
#include "host/text/nearest.h"

#include <string.h>

/* As on the command line: in any letter case, and an operator with or without its dialect. */
static bool matches_name(const char *pattern, const char *name) {
    g_autofree char *wanted = g_ascii_strdown(pattern, -1), *given = g_ascii_strdown(name, -1);
    const char *dialect_end = strstr(given, "::");
    return g_pattern_match_simple(wanted, given) ||
           (dialect_end && g_pattern_match_simple(wanted, dialect_end + 2));
}

bool rk_suppression_names_operator(const char *pattern, const char *name) {
    const rk_operator *described = rk_operator_find(name);
    return !pattern || matches_name(pattern, described ? described->name : name) ||
           (described && matches_name(pattern, described->op));
}

/* Any word could be the name of somebody's plug-in, so one that is not in use is told by its ".so". */
static bool check_target(const char *pattern, const char *name, bool *applies, GError **error) {
    g_autofree char *file = g_strconcat(name, ".so", NULL), *lower = g_ascii_strdown(pattern, -1);
    *applies = matches_name(pattern, name) || matches_name(pattern, file);
    if (*applies || g_str_has_suffix(lower, ".so") || matches_name(pattern, "kernels"))
        return true;
    g_autoptr(GPtrArray) recipes = rk_recipes_read(error);
    if (!recipes)
        return false;
    g_autoptr(GStrvBuilder) spellings = g_strv_builder_new();
    g_strv_builder_add_many(spellings, name, "kernels", NULL);
    bool is_known = false;
    for (guint i = 0; i < recipes->len; i++) {
        const rk_recipe *recipe = recipes->pdata[i];
        bool is_named = matches_name(pattern, recipe->name) ||
                        g_strv_contains((const char *const *)recipe->aliases, lower);
        is_known |= is_named;
        *applies |= is_named && g_str_equal(recipe->name, name);
        g_strv_builder_add(spellings, recipe->name);
        g_strv_builder_addv(spellings, (const char **)recipe->aliases);
    }
    g_auto(GStrv) names = g_strv_builder_end(spellings);
    const char *nearest = rk_nearest(pattern, (const char *const *)names);
    return is_known ||
           rk_refuse(error, "there is no target \"%s\"; did you mean %s? For another plug-in, write %s.so",
                     pattern, nearest ? nearest : name, pattern);
}

static bool check_versions(const char *patterns, const char *version, bool *applies, GError **error) {
    if (strpbrk(patterns, "<>=^!"))
        return rk_refuse(error, "versions takes no ranges; list them, as in 1.2.*, 1.3.0");
    g_auto(GStrv) each = g_strsplit_set(patterns, ",; ", -1);
    const char *start = NULL;
    *applies = false;
    for (char **pattern = each; *pattern; pattern++) {
        const char *bare = *pattern + (g_ascii_tolower(**pattern) == 'v' && g_ascii_isdigit((*pattern)[1]));
        size_t length = strlen(bare);
        if (!length)
            continue;
        *applies |= g_pattern_match_simple(*pattern, version) || g_pattern_match_simple(bare, version);
        if (g_ascii_strcasecmp(bare, "system") == 0 || g_ascii_strcasecmp(bare, "local") == 0)
            return rk_refuse(error, "versions takes the library's own, such as %s, and not %s", version,
                             bare);
        if (g_str_has_prefix(version, bare) && version[length] && strchr(".+", version[length]))
            start = bare;
    }
    return *applies || !start ||
           rk_refuse(error, "the version is %s, not %s; did you mean %s%c*?", version, start, start,
                     version[strlen(start)]);
}

static bool shares_dialect(const char *pattern, const char *name) {
    const char *end = strstr(pattern, "::");
    return end && g_ascii_strncasecmp(pattern, name, (size_t)(end - pattern) + 2) == 0;
}

/* Whether the pattern is in the dialect of another library, whose operators cannot be listed here. */
static bool is_foreign(const char *pattern, const rk_operators *operators) {
    bool has_schemas = false, is_dialect = false;
    for (size_t i = 0; i < operators->count; i++) {
        has_schemas |= !operators->items[i]->described;
        if (shares_dialect(pattern, operators->items[i]->name))
            return false;
    }
    size_t count;
    const rk_operator *const *described = rk_operator_list(&count);
    for (size_t i = 0; i < count; i++)
        is_dialect |= shares_dialect(pattern, described[i]->op);
    return has_schemas && is_dialect;
}

static bool check_operator(const rk_suppression_keys *keys, const rk_operators *operators, GError **error) {
    size_t count;
    const rk_operator *const *described = rk_operator_list(&count);
    for (size_t i = 0; i < count; i++)
        if (rk_suppression_names_operator(keys->op, described[i]->name))
            return true;
    for (size_t i = 0; i < operators->count; i++)
        if (rk_suppression_names_operator(keys->op, operators->items[i]->name))
            return true;
    if (!keys->target && is_foreign(keys->op, operators))
        return true;
    g_autoptr(GError) unknown = NULL;
    return rk_operators_find(operators, keys->op, &unknown) ||
           rk_refuse(error, "%s%s", unknown->message,
                     keys->target ? "" : " (an entry for another library needs its target)");
}

/* The attributes that a well-formed condition names, and the words that it compares them with. */
static GHashTable *words_of(const char *condition) {
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) regex = g_regex_new(
        "(?:[(,]|(?<=\\))\\s*[=!]=\\s*\")\\s*\\K[A-Za-z_]\\w*(?=\\s*[\",)])", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, condition, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_add(words, g_match_info_fetch(match, 0));
    return words;
}

static void move_word(const char *word, GHashTable *sought, GHashTable *seen) {
    g_hash_table_remove(sought, word);
    g_hash_table_add(seen, g_strdup(word));
}

static void seek_in_cases(rk_worker *worker, const char *name, unsigned draws, GHashTable *sought,
                          GHashTable *seen) {
    RK_SCOPED_ARENA(arena);
    rk_case item;
    for (unsigned number = 0;
         number < draws && g_hash_table_size(sought) && rk_draw_numbered(worker, &arena, name, number, &item);
         number++, rk_arena_reset(&arena))
        for (const rk_attr *attr = item.attrs; attr < item.attrs + item.attr_count; attr++) {
            move_word(attr->name, sought, seen);
            for (size_t i = 0; attr->kind == RK_ATTR_STRING && i < attr->count; i++)
                move_word(attr->strings[i], sought, seen);
        }
}

/* A described operator lists its attributes nowhere, so they are taken from cases that are drawn for it. A
 * rare one may not come up, and therefore only what looks like a slip is refused. */
static bool check_condition(const rk_suppression_keys *keys, const rk_suppression_target *to,
                            const char *place, GError **error) {
    enum { DRAWS = 1024, FEWEST_DRAWS = 16 };
    g_autoptr(GHashTable) sought = words_of(keys->condition);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (size_t i = 0; i < to->operators.count; i++)
        if (rk_suppression_names_operator(keys->op, to->operators.items[i]->name))
            g_ptr_array_add(named, to->operators.items[i]->name);
    for (guint i = 0; i < named->len; i++)
        seek_in_cases(to->worker, named->pdata[i], MAX(DRAWS / named->len, FEWEST_DRAWS), sought, seen);
    g_autofree const char **missing = (const char **)g_hash_table_get_keys_as_array(sought, NULL),
                          **known = (const char **)g_hash_table_get_keys_as_array(seen, NULL);
    for (const char **word = missing; named->len && *word; word++) {
        const char *nearest = rk_nearest(*word, known);
        if (nearest && rk_is_slip(*word, nearest))
            return rk_refuse(error, "condition: %s has no \"%s\"; did you mean %s?", keys->op, *word,
                             nearest);
        rk_complain("%s: condition: no case that Rankle draws for %s has \"%s\"", place, keys->op, *word);
    }
    return true;
}

bool rk_suppression_applies(const rk_suppression_keys *keys, const rk_suppression_target *to,
                            const char *place, bool *applies, GError **error) {
    const char *at = strchr(to->target->label, '@');
    /* A label such as NAME@system does not say which version it is, but the library does. */
    const char *version = at && g_ascii_isdigit(at[1]) ? at + 1 : rk_worker_version(to->worker);
    *applies = true;
    if (keys->target && !check_target(keys->target, to->target->name, applies, error))
        return false;
    if (*applies && keys->versions && !check_versions(keys->versions, version, applies, error))
        return false;
    return !*applies || !keys->op ||
           (check_operator(keys, &to->operators, error) &&
            (!keys->condition || check_condition(keys, to, place, error)));
}
