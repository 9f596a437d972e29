#include "host/text/pattern.h"

static GRegex *compiled(const char *pattern) {
    static GMutex mutex;
    static GHashTable *cache;
    g_mutex_lock(&mutex);
    if (!cache)
        cache = g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(cache, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, 0, 0, NULL);
        g_hash_table_insert(cache, (void *)pattern, regex);
    }
    g_mutex_unlock(&mutex);
    return regex;
}

bool rk_pattern_matches(const char *pattern, const char *text) {
    return text && g_regex_match(compiled(pattern), text, 0, NULL);
}

char **rk_pattern_groups(const char *pattern, const char *text) {
    GRegex *regex = compiled(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    if (!text || !g_regex_match(regex, text, 0, &match))
        return NULL;
    int count = g_regex_get_capture_count(regex) + 1;
    char **groups = g_new0(char *, (size_t)count + 1);
    for (int i = 0; i < count; i++) {
        char *group = g_match_info_fetch(match, i);
        groups[i] = group ? group : g_strdup("");
    }
    return groups;
}

char *rk_pattern_replace(const char *pattern, const char *text, const char *replacement) {
    char *result = g_regex_replace_literal(compiled(pattern), text, -1, 0, replacement, 0, NULL);
    return result ? result : g_strdup(text);
}
