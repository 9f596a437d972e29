#include "triage/signature/function_name.h"

#include "host/text/pattern.h"
#include "triage/signature/rules.h"

#include <stdlib.h>
#include <string.h>

/* The demangler gives up on long names, which Eigen's are. Their leading components are easy to read. */
static char *leading_components(const char *mangled) {
    const char *at = mangled + strspn(mangled, "_ZNKL");
    GString *name = g_string_new(NULL);
    if (g_str_has_prefix(at, "St")) {
        g_string_append(name, "std");
        at += 2;
    }
    while (g_ascii_isdigit(*at)) {
        char *text;
        size_t length = strtoul(at, &text, 10);
        length = strnlen(text, length);
        if (!g_str_has_prefix(text, "_GLOBAL__N"))
            g_string_append_printf(name, "%s%.*s", name->len ? "::" : "", (int)length, text);
        at = text + length;
    }
    char *valid = g_utf8_make_valid(name->str, -1);
    g_string_free(name, TRUE);
    return valid;
}

/* After this, every bracket is one of a pair, and a parenthesis that follows a name opens its arguments. */
static char *without_noise(const char *demangled) {
    g_autofree char *text =
        g_str_has_prefix(demangled, "_Z") ? leading_components(demangled) : g_strdup(demangled);
    g_autofree char *common = rk_pattern_replace(rk_rule_pattern(RK_RULE_VARIANT), text, "");
    return rk_pattern_replace("\\(anonymous namespace\\)::|\\[abi:\\w+\\]| \\[clone [^\\]]*\\]|"
                              "(?<=\\))(<<|<=?|>=)(?=\\()|"
                              "(?<=\\boperator)(\\(\\)|\\[\\]|[-+*/%&|^!=<>~]+ ?| (new|delete)(\\[\\])?)",
                              common, "");
}

typedef struct nesting {
    int round, angle;
} nesting;

/* Inside parentheses, an angle bracket may be a comparison. `direction` is -1 when reading backwards. */
static void pass(nesting *depth, char letter, int direction) {
    depth->round += direction * ((letter == '(') - (letter == ')'));
    if (depth->round == 0)
        depth->angle += direction * ((letter == '<') - (letter == '>'));
}

static bool is_outside(nesting depth) {
    return depth.round == 0 && depth.angle == 0;
}

static char *qualified_name(const char *text) {
    GString *name = g_string_new(NULL);
    nesting depth = {0};
    for (const char *at = text; *at; at++) {
        bool outside = is_outside(depth);
        if (outside && name->len && strchr("({$.", *at))
            break;
        pass(&depth, *at, 1);
        if (outside && *at == ' ')
            g_string_truncate(name, 0);
        else if (outside && is_outside(depth))
            g_string_append_c(name, *at);
    }
    if (g_str_has_suffix(name->str, "::"))
        g_string_truncate(name, name->len - 2);
    if (g_str_has_suffix(name->str, "::operator"))
        g_string_truncate(name, name->len - strlen("::operator"));
    return g_string_free(name, FALSE);
}

char *rk_function_name(const char *demangled) {
    g_autofree char *text = without_noise(demangled);
    return qualified_name(text);
}

static const char *start_of_argument(const char *text, const char *at) {
    for (nesting depth = {0}; at > text; at--) {
        pass(&depth, at[-1], -1);
        if (depth.round < 0 || depth.angle < 0 || (is_outside(depth) && at[-1] == ','))
            break;
    }
    return at;
}

/* GCC's demangler, LLVM's, and clang's own name for a lambda. */
static bool starts_lambda(const char *at) {
    return g_str_has_prefix(at, "::{lambda") || g_str_has_prefix(at, "::'lambda") ||
           g_str_has_prefix(at, "::$_");
}

char **rk_function_names(const char *demangled) {
    enum { MOST_NAMES = 32 };
    g_autofree char *text = without_noise(demangled);
    GPtrArray *names = g_ptr_array_new();
    g_ptr_array_add(names, qualified_name(text));
    for (const char *at = text; names->len < MOST_NAMES && (at = strstr(at, "::")); at += 2)
        if (starts_lambda(at))
            g_ptr_array_add(names, qualified_name(start_of_argument(text, at)));
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}
