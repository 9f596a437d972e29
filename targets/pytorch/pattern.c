#include "pattern.h"

#include <string.h>

static bool matches_first(const char *pattern, const char *word) {
    const char *star = NULL, *retry = NULL;
    while (*word && *word != '.') {
        if (*pattern == '*') {
            star = ++pattern;
            retry = word;
        } else if (*pattern == *word) {
            pattern++;
            word++;
        } else if (star) {
            pattern = star;
            word = ++retry;
        } else {
            return false;
        }
    }
    pattern += *pattern == '*';
    return !*pattern || *pattern == ' ';
}

bool rk_torch_matches(const char *patterns, const char *word) {
    while (!matches_first(patterns, word)) {
        patterns = strchr(patterns, ' ');
        if (!patterns++)
            return false;
    }
    return true;
}
