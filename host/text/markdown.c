#include "host/text/markdown.h"

#include "host/text/pattern.h"

#include <string.h>

void rk_markdown_text(FILE *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *flat = g_strstrip(rk_pattern_replace("[[:cntrl:]\\s]+", valid, " "));
    for (const char *at = flat; *at; at++) {
        bool after_word = at > flat && g_ascii_isalnum(at[-1]);
        bool starts_list = at == flat + strspn(flat, "0123456789") &&
                           strchr(at == flat ? "-+=" : ".)", *at) && !g_ascii_isdigit(at[1]);
        /* An underscore inside a word is no markup, and names are full of them. */
        bool emphasis = *at == '_' && !(after_word && g_ascii_isalnum(at[1]));
        if (starts_list || emphasis || strchr("\\`*[]<>&#|~$", *at))
            fputc('\\', out);
        fputc(*at, out);
        /* No escape keeps a forge from notifying whoever is named after an at sign; a word joiner does. */
        if (*at == '@' && !after_word)
            fputs("&#8288;", out);
    }
}

void rk_markdown_block(FILE *out, const char *language, const char *text) {
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(text, -1));
    size_t length = 3;
    for (const char *at = valid; (at = strchr(at, '`')); at += strspn(at, "`"))
        length = MAX(length, strspn(at, "`") + 1);
    g_autofree char *fence = g_strnfill(length, '`');
    fprintf(out, "%s%s\n%s\n%s\n", fence, language, valid, fence);
}
