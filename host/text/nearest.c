#include "host/text/nearest.h"

#include <glib.h>
#include <string.h>

/* Levenshtein's distance, keeping one row of the table. */
static size_t distance(const char *from, const char *to) {
    size_t length = strlen(to);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*from) != g_ascii_tolower(to[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *rk_nearest(const char *word, const char *const *names) {
    const char *nearest = NULL;
    size_t least = strlen(word) / 2 + 2;
    for (; *names; names++) {
        size_t edits = distance(word, *names);
        if (edits < least) {
            least = edits;
            nearest = *names;
        }
    }
    return nearest;
}

bool rk_is_slip(const char *word, const char *name) {
    return distance(word, name) <= MIN(strlen(name) / 2, 2);
}
