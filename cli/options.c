#include "cli/options.h"

#include "harnesses/oracles/oracle.h"

bool rk_parse_options(int *argc, char ***argv, const char *operands, const char *summary,
                      const GOptionEntry *entries) {
    g_autofree char *name = g_strconcat("rankle ", (*argv)[0], NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(operands);
    g_autoptr(GError) error = NULL;
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, argc, argv, &error)) {
        rk_complain("%s; see `%s --help`", error->message, name);
        return false;
    }
    if (*argc > 1 && g_str_equal((*argv)[1], "--"))
        --*argc, ++*argv;
    return true;
}

const char *rk_oracles_help(void) {
    g_autofree char *help = g_strconcat("all (the default), none, or some of ", rk_oracle_names, NULL);
    return g_intern_string(help);
}

bool rk_parse_oracles(const char *list, unsigned *oracles, GError **error) {
    g_auto(GStrv) words = g_strsplit(list ? list : "all", ",", -1);
    *oracles = 0;
    for (char **word = words; *word; word++) {
        unsigned named =
            g_ascii_strcasecmp(g_strstrip(*word), "all") == 0 ? RK_ALL_ORACLES : rk_oracle_named(*word);
        if (!named && g_ascii_strcasecmp(*word, "none") != 0)
            return rk_refuse(error, "there is no oracle \"%s\"; choose %s", *word, rk_oracles_help());
        *oracles |= named;
    }
    return true;
}

bool rk_parse_limits(double seconds, int mebibytes, unsigned *milliseconds, size_t *cap, GError **error) {
    if (!(seconds >= 0.1 && seconds <= 86400))
        return rk_refuse(error, "--timeout is %g; it must be from 0.1 to 86400 seconds", seconds);
    if (mebibytes < 32)
        return rk_refuse(error, "--memory-cap is %d; it must be at least 32 MiB", mebibytes);
    *milliseconds = (unsigned)(seconds * 1000);
    *cap = (size_t)mebibytes << 20;
    return true;
}
