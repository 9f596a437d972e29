#include "host/text/privacy.h"

#include "host/text/pattern.h"

#include <string.h>

/* The home folder with a slash at its end, or NULL if it is the root, which says nothing of the user. */
static char *home_prefix(void) {
    g_autofree char *home = g_canonicalize_filename(g_get_home_dir(), "/");
    return strlen(home) > 1 ? g_strconcat(home, "/", NULL) : NULL;
}

char *rk_without_private_paths(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) result = g_string_new(valid);
    g_autofree char *home = home_prefix();
    if (home)
        g_string_replace(result, home, "~/", 0);
    g_autofree char *user = g_strdup_printf("/%s/", g_get_user_name());
    g_string_replace(result, user, "/USER/", 0);
    return rk_pattern_replace("(?<![\\w.~-])/(?:home|Users)/[\\w.@-]+", result->str, "~");
}

char *rk_without_local_paths(const char *text) {
    g_autofree char *public = rk_without_private_paths(text);
    return rk_pattern_replace("(?:(?<![\\w:/.~>)\\]*-])|(?<=file://))(?:~|(?:\\./)?\\.\\.|/[^\\s/"
                              "\"'`():]++)(?:/++[^\\s/\"'`():]++(?=/))*+/++(?=[^\\s/])",
                              public, "");
}

static void append_quoted(GString *word, const char *text) {
    g_autofree char *quoted = g_shell_quote(text);
    bool plain = g_utf8_validate(text, -1, NULL) && rk_pattern_matches("^[-A-Za-z0-9_./=:,+@]*\\z", text);
    g_string_append(word, plain ? text : quoted);
}

char *rk_shell_word(const char *text) {
    g_autofree char *home = home_prefix();
    g_auto(GStrv) parts = g_strsplit(text, home ? home : "/", home ? -1 : 1);
    GString *word = g_string_new(*text ? "" : "''");
    for (char **part = parts; *part; part++) {
        g_string_append(word, part == parts ? "" : "\"$HOME\"/");
        append_quoted(word, *part);
    }
    return g_string_free(word, FALSE);
}
