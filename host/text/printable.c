#include "host/text/printable.h"

#include <glib.h>
#include <string.h>

char *rk_printable(const char *text) {
    char *line = g_utf8_make_valid(text, -1);
    for (char *at = line, *next; *at; at = next) {
        next = g_utf8_next_char(at);
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            memset(at, ' ', (size_t)(next - at));
    }
    return g_strchomp(line);
}
