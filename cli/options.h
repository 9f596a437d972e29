/* What the subcommands share of reading options. */
#ifndef RK_CLI_OPTIONS_H
#define RK_CLI_OPTIONS_H

#include "host/text/messages.h"
#include "host/worker.h"

/* Leaves the operands in argv[1] to argv[*argc - 1]. `--help` prints `operands`, `summary` and the entries,
 * and exits. False after complaining. */
bool rk_parse_options(int *argc, char ***argv, const char *operands, const char *summary,
                      const GOptionEntry *entries);

/* The entries that several commands have. Each string is NULL until its option is given, and is the caller's.
 */
#define RK_OPTION_TARGET(spec)                                                                               \
    {                                                                                                        \
        "target", 't', 0, G_OPTION_ARG_FILENAME, spec,                                                       \
            "kernels (the default), NAME@VERSION, NAME@system, NAME@PATH or a plug-in", "T"                  \
    }
#define RK_OPTION_LOAD(files)                                                                                \
    {                                                                                                        \
        "load", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, files, "A library of custom operators; may be repeated",  \
            "FILE"                                                                                           \
    }
#define RK_OPTION_AGAINST(spec)                                                                              \
    { "against", 0, 0, G_OPTION_ARG_FILENAME, spec, "Compare results with those of a second target", "T2" }
#define RK_OPTION_JSON(flag)                                                                                 \
    { "json", 0, 0, G_OPTION_ARG_NONE, flag, "Print one JSON document and nothing else", NULL }
#define RK_OPTION_ORACLES(list)                                                                              \
    { "oracles", 0, 0, G_OPTION_ARG_STRING, list, rk_oracles_help(), "LIST" }
#define RK_OPTION_TIMEOUT(seconds)                                                                           \
    {                                                                                                        \
        "timeout", 0, 0, G_OPTION_ARG_DOUBLE, seconds,                                                       \
            "A replay that computes for longer hangs (default 5)", "SECONDS"                                 \
    }
#define RK_OPTION_CAP(mebibytes)                                                                             \
    {                                                                                                        \
        "memory-cap", 0, 0, G_OPTION_ARG_INT, mebibytes,                                                     \
            "The most that a replay may allocate (default 1024)", "MIB"                                      \
    }

#define RK_OPTION_OUT(folder)                                                                                \
    {                                                                                                        \
        "out", 'o', 0, G_OPTION_ARG_FILENAME, folder, "The campaign's folder (default campaigns/TARGET)",    \
            "DIR"                                                                                            \
    }
#define RK_OPTION_SUPPRESSIONS(files)                                                                        \
    {                                                                                                        \
        "suppressions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, files, "Known bugs to skip; may be repeated",     \
            "FILE"                                                                                           \
    }

const char *rk_oracles_help(void);
/* From --oracles to RK_ORACLE_ bits; NULL gives all. */
bool rk_parse_oracles(const char *list, unsigned *oracles, GError **error);
/* From --timeout and --memory-cap to milliseconds and bytes. */
bool rk_parse_limits(double seconds, int mebibytes, unsigned *milliseconds, size_t *cap, GError **error);

#endif
