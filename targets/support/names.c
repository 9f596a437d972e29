#include <rankle/names.h>

#include <string.h>

/* The pattern ends at a space, and the name at `end`. Only the last star ever needs to take more. */
static bool matches(const char *pattern, const char *name, const char *end) {
    const char *after_star = NULL, *retry = NULL;
    while (name < end) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name && *pattern != ' ') {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    pattern += strspn(pattern, "*");
    return !*pattern || *pattern == ' ';
}

static bool is_listed(const char *list, const char *name, size_t length) {
    bool listed = false;
    for (const char *at = list; at && *(at += strspn(at, " ")); at += strcspn(at, " ")) {
        bool takes_out = *at == '!';
        if (takes_out == listed && matches(at + takes_out, name, name + length))
            listed = !takes_out;
    }
    return listed;
}

bool rk_name_in(const char *list, const char *name) {
    return is_listed(list, name, strlen(name));
}

bool rk_operator_in(const char *list, const char *op) {
    const char *colon = strrchr(op, ':'), *name = colon ? colon + 1 : op;
    return is_listed(list, name, strcspn(name, "."));
}
