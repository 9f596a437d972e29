#include "triage/markdown.h"

#include "triage/pattern.h"

#include <string.h>

void rk_markdown_text(FILE *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *flat = g_strstrip(rk_pattern_replace("[[:cntrl:]\\s]+", valid, " "));
    /* An underscore inside a word is no markup, and names are full of them. */
    g_autofree char *escaped = rk_pattern_replace(
        "[\\\\`*\\[\\]<>&#|~$]|(?<![[:alnum:]])_|_(?![[:alnum:]])|^[-+=]|^\\d+\\K[.)](?= )", flat, "\\\\\\0");
    /* No escape keeps a forge from notifying whoever is named after an at sign; a word joiner does. */
    g_autofree char *quiet = rk_pattern_replace("(?<![[:alnum:]])@", escaped, "@&#8288;");
    fputs(quiet, out);
}

void rk_markdown_block(FILE *out, const char *language, const char *text) {
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(text, -1));
    size_t length = 3;
    for (const char *at = valid; (at = strchr(at, '`')); at += strspn(at, "`"))
        length = MAX(length, strspn(at, "`") + 1);
    g_autofree char *fence = g_strnfill(length, '`');
    fprintf(out, "%s%s\n%s\n%s\n", fence, language, valid, fence);
}
