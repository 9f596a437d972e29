#include "triage/signature/rules.h"

#include "host/files/tree.h"
#include "host/home.h"
#include "host/text/messages.h"

#include <stdlib.h>

/* A pattern is `before`, then `general` and the values of the libraries' `group` as alternatives, then
 * `after`. */
static const struct form {
    const char *group, *before, *general, *after;
} forms[RK_RULE_END] = {
    [RK_RULE_HELPER] = {"helpers", "^(?:",
                        /* the C and C++ runtimes, and the sanitizers */
                        "__|_Unwind|_mm\\d*_|std::|gsl::|absl::|google::|operator$|"
                        "(abort|raise|gsignal|pthread_kill|free|(m|c|re|aligned_)alloc|(posix_)?memalign|"
                        "mem(cpy|move|set|cmp)|str(len|cpy|cmp|dup))$|"
                        /* where a C library's asserts end */
                        "\\w+_(abort|assert(ion)?(_fail(ed|ure)?)?|panic|fatal(_error)?|die)$|"
                        /* Rankle's kernels */
                        "rk_(load|store|get|put|move|walk|offset|scalar|output|scratch|report|checker)(_|$)|"
                        /* arithmetic that serves any kernel */
                        "Eigen::|mkl_|Sleef_|cblas_|[sdcz]gemm_",
                        ")"},
    [RK_RULE_HELPER_MODULE] =
        {"helper-modules", "(?:^|/)(?:",
         "librankle-(guard|temporary)|"
         "libc|libm|libpthread|libgcc_s|libstdc\\+\\+|libc\\+\\+(abi)?|ld-linux|linux-vdso|"
         "lib[gi]?omp5?|libclang_rt|lib[alu]b?san|libabsl\\w*|libmkl\\w*|lib(open|c)?blas\\w*|liblapack|"
         "libsleef",
         ")[-.][^/]*$"},
    [RK_RULE_ENTRANCE] = {"entrances", "^(?:", "main$|rk_invoke$|LLVMFuzzer|fuzzer::|_?Py|pybind11::", ")"},
    [RK_RULE_HOST_MODULE] = {"host-modules", "(?:^|/)(?:", "(lib)?python[\\d.]*", ")(?:\\.so[\\d.]*)?$"},
    [RK_RULE_REGISTRAR] = {"registrars", "^(?:", "(*FAIL)", ")$"},
    [RK_RULE_VARIANT] = {"variant-namespaces", "\\b(?:", "(*FAIL)", ")::"},
    [RK_RULE_LOADING_STEP] = {"loading-steps", "^(?<name>", "(*FAIL)", ")"},
    [RK_RULE_FATAL_LINE] = {"fatal-prefixes", "^(?:",
                            "(F\\d{4} [:.\\d]+ +\\d+|\\[libprotobuf FATAL) \\S+:\\d+\\]", ") (?<text>.*)"},
    [RK_RULE_FAILED_CHECK] = {"check-words", "^(?:", "(Check|CHECK) failed", "): (?<condition>.*)"},
    [RK_RULE_THROWN_ASSERT] = {"after-assertion", "^ +what\\(\\): +(?<text>(?<condition>.*?) ?(?:", "(*FAIL)",
                               ").*)"},
};

/* Each label of [relatives], and then its GRegex. */
static GPtrArray *relatives;

static bool add_group(GKeyFile *file, const char *group, GString **alternatives, GError **error) {
    rk_rule rule = 0;
    while (rule < RK_RULE_END && !g_str_equal(forms[rule].group, group))
        rule++;
    if (rule == RK_RULE_END && !g_str_equal(group, "relatives"))
        return rk_refuse(error, "[%s] is no known group", group);
    g_auto(GStrv) labels = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **label = labels; *label; label++) {
        g_autofree char *value = g_key_file_get_value(file, group, *label, NULL);
        g_autoptr(GRegex) regex = g_regex_new(value, 0, 0, error);
        if (!regex)
            return false;
        if (g_regex_match(regex, "", 0, NULL))
            return rk_refuse(error, "'%s' in [%s] matches everything", *label, group);
        if (rule < RK_RULE_END) {
            g_string_append_printf(alternatives[rule], "|%s", value);
        } else {
            g_ptr_array_add(relatives, g_strdup(*label));
            g_ptr_array_add(relatives, g_steal_pointer(&regex));
        }
    }
    return true;
}

static bool add_file(const char *path, GString **alternatives, GError **error) {
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error))
        return false;
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++)
        if (!add_group(file, *group, alternatives, error))
            return false;
    return true;
}

static void *read_patterns(void *patterns) {
    GString *alternatives[RK_RULE_END];
    relatives = g_ptr_array_new();
    for (rk_rule rule = 0; rule < RK_RULE_END; rule++)
        alternatives[rule] = g_string_new(forms[rule].general);
    g_autofree char *folder = rk_home_path("share/rankle/targets");
    g_auto(GStrv) paths = rk_paths_matching(folder, "*/signatures.ini");
    if (!*paths)
        exit(rk_complain("%s has no signatures.ini; install Rankle again", folder));
    for (char **path = paths; *path; path++) {
        g_autoptr(GError) error = NULL;
        if (!add_file(*path, alternatives, &error))
            exit(rk_complain("%s: %s", *path, error->message));
    }
    /* With (?n) only named groups capture, so a library's parentheses shift no group's number. */
    for (rk_rule rule = 0; rule < RK_RULE_END; rule++) {
        ((char **)patterns)[rule] =
            g_strconcat("(?n)", forms[rule].before, alternatives[rule]->str, forms[rule].after, NULL);
        g_string_free(alternatives[rule], TRUE);
    }
    return patterns;
}

const char *rk_rule_pattern(rk_rule rule) {
    static char *patterns[RK_RULE_END];
    static GOnce once = G_ONCE_INIT;
    return ((char **)g_once(&once, read_patterns, (void *)patterns))[rule];
}

char *rk_relatives_of(const char *op) {
    rk_rule_pattern(RK_RULE_HELPER);
    for (guint i = 0; i < relatives->len; i += 2) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(relatives->pdata[i + 1], op, 0, &match))
            continue;
        char *name = g_match_info_fetch_named(match, "name");
        return name ? name : g_strdup(relatives->pdata[i]);
    }
    return NULL;
}
