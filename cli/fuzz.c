/* rankle fuzz */
#include "campaign/campaign.h"
#include "cli/commands.h"
#include "cli/fuzz_models.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "host/install/install.h"
#include "probes/sandbox.h"

#include <math.h>

enum { DEFAULT_SECONDS = 30, MOST_JOBS = 256 };

typedef struct request {
    char *target, *against, *engine, *shard, *out, *oracles, *fail_on, *blocks_file, **suppressions, **files;
    double seconds, timeout;
    gint64 seed, runs;
    int jobs, cap, stop_after;
    gboolean no_seeds, no_coverage, unguided, byte_level, no_skips, with_private, described, graphs, json;
} request;

static void clear_request(request *asked) {
    char *strings[] = {asked->target, asked->against, asked->engine,  asked->shard,
                       asked->out,    asked->oracles, asked->fail_on, asked->blocks_file};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    g_strfreev(asked->suppressions);
    g_strfreev(asked->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request, clear_request)

static bool parse(request *asked, int *argc, char ***argv) {
    const GOptionEntry entries[] = {
        RK_OPTION_TARGET(&asked->target),
        RK_OPTION_LOAD(&asked->files),
        RK_OPTION_AGAINST(&asked->against),
        {"engine", 0, 0, G_OPTION_ARG_STRING, &asked->engine, "libfuzzer (the default) or afl", "E"},
        {"time", 0, 0, G_OPTION_ARG_DOUBLE, &asked->seconds,
         "In all, start-up and triage included (default 30)", "SECONDS"},
        {"runs", 0, 0, G_OPTION_ARG_INT64, &asked->runs,
         "Give each operator this many cases, however long they take", "N"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &asked->jobs,
         "Fuzz on this many cores (default 1); triage takes spare ones", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &asked->seed, "For the random choices (default: a new one)", "N"},
        {"no-seeds", 0, 0, G_OPTION_ARG_NONE, &asked->no_seeds, "Start from no shipped or imported corpus",
         NULL},
        {"shard", 0, 0, G_OPTION_ARG_STRING, &asked->shard,
         "Take the Ith of N shares of the operators, counting from 1", "I/N"},
        RK_OPTION_OUT(&asked->out),
        {"graphs", 0, 0, G_OPTION_ARG_NONE, &asked->graphs, "Fuzz graphs, around each OP if any is named",
         NULL},
        {"described", 0, 0, G_OPTION_ARG_NONE, &asked->described, "With no OP: only the described operators",
         NULL},
        {"private", 0, 0, G_OPTION_ARG_NONE, &asked->with_private,
         "With no OP: the library's private operators too", NULL},
        RK_OPTION_ORACLES(&asked->oracles),
        RK_OPTION_SUPPRESSIONS(&asked->suppressions),
        {"fail-on", 0, 0, G_OPTION_ARG_STRING, &asked->fail_on,
         "Which unsuppressed findings give status 1: any (the default), new or none", "WHICH"},
        {"stop-after", 0, 0, G_OPTION_ARG_INT, &asked->stop_after,
         "End once there are this many new findings", "N"},
        RK_OPTION_TIMEOUT(&asked->timeout),
        RK_OPTION_CAP(&asked->cap),
        {"no-coverage", 0, 0, G_OPTION_ARG_NONE, &asked->no_coverage, "Set no breakpoints in the library",
         NULL},
        {"unguided", 0, 0, G_OPTION_ARG_NONE, &asked->unguided,
         "Count blocks, but steer neither by them nor by the library's messages", NULL},
        {"no-mutator", 0, 0, G_OPTION_ARG_NONE, &asked->byte_level, "Mutate bytes, not Cases", NULL},
        {"no-skips", 0, 0, G_OPTION_ARG_NONE, &asked->no_skips,
         "Run the cases that known crashes would take too", NULL},
        {"list-blocks", 0, 0, G_OPTION_ARG_FILENAME, &asked->blocks_file,
         "At the end, write the blocks that the first job reached", "FILE"},
        RK_OPTION_JSON(&asked->json),
        {0},
    };
    return rk_parse_options(
        argc, argv, "[OP... | MODEL.onnx...]",
        "Fuzzes the operators, or with no OP all of them, and triages what fails.\n"
        "With models it fuzzes what they use, and with --against checks them for an upgrade.\n"
        "Running it again on the same folder resumes.",
        entries);
}

static bool is_word(const char *given, const char *word) {
    return given && g_ascii_strcasecmp(given, word) == 0;
}

static bool parse_shard(const request *asked, rk_campaign_options *options, GError **error) {
    g_auto(GStrv) parts = g_strsplit(asked->shard ? asked->shard : "1/1", "/", -1);
    return (g_strv_length(parts) == 2 &&
            g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXUINT32, &options->shard_count, NULL) &&
            g_ascii_string_to_unsigned(parts[0], 10, 1, options->shard_count, &options->shard_index, NULL)) ||
           rk_refuse(error, "--shard is \"%s\"; it must be I/N, with I from 1 to N", asked->shard);
}

static bool make_options(request *asked, rk_campaign_options *options, GError **error) {
    bool afl = is_word(asked->engine, "afl") || is_word(asked->engine, "afl++");
    g_autofree char *afl_fuzz = afl ? g_find_program_in_path("afl-fuzz") : NULL;
    if (asked->engine && !afl && !is_word(asked->engine, "libfuzzer"))
        return rk_refuse(error, "there is no engine \"%s\"; choose libfuzzer or afl", asked->engine);
    if (afl && !afl_fuzz)
        return rk_refuse(error, "afl-fuzz is not on PATH; on Debian it is in the package afl++");
    if (asked->fail_on && !is_word(asked->fail_on, "any") && !is_word(asked->fail_on, "new") &&
        !is_word(asked->fail_on, "none"))
        return rk_refuse(error, "--fail-on is \"%s\"; choose any, new or none", asked->fail_on);
    if (isnan(asked->seconds))
        asked->seconds = asked->runs ? RK_ENDLESS : DEFAULT_SECONDS;
    if (asked->seconds <= 0 || asked->runs < 0 || asked->stop_after < 0 || asked->seed < 0)
        return rk_refuse(error,
                         "--time must be above 0, and --runs, --seed and --stop-after must not be negative");
    if (asked->jobs < 1 || asked->jobs > MOST_JOBS)
        return rk_refuse(error, "--jobs is %d; it must be from 1 to %d", asked->jobs, MOST_JOBS);
    *options = (rk_campaign_options){.afl = afl,
                                     .no_seeds = asked->no_seeds,
                                     .no_coverage = asked->no_coverage,
                                     .unguided = asked->unguided,
                                     .byte_level = asked->byte_level,
                                     .no_skips = asked->no_skips,
                                     .blocks_file = asked->blocks_file,
                                     .seconds = MIN(asked->seconds, RK_ENDLESS),
                                     .runs = (uint64_t)asked->runs,
                                     .seed = (uint64_t)asked->seed,
                                     .stop_after = (size_t)asked->stop_after,
                                     .with_private = asked->with_private,
                                     .only_described = asked->described,
                                     .graphs = asked->graphs,
                                     .jobs = (unsigned)asked->jobs,
                                     .triage.suppression_files = (const char *const *)asked->suppressions};
    return parse_shard(asked, options, error) &&
           rk_parse_oracles(asked->oracles, &options->triage.oracles, error) &&
           rk_parse_limits(asked->timeout, asked->cap, &options->triage.milliseconds, &options->triage.cap,
                           error);
}

int rk_command_fuzz(int argc, char **argv) {
    g_auto(request) asked = {.seconds = NAN,
                             .timeout = RK_DEFAULT_TIMEOUT,
                             .cap = RK_DEFAULT_CAP,
                             .jobs = 1,
                             .seed = g_random_int_range(1, 1000000)};
    if (!parse(&asked, &argc, &argv))
        return RK_EXIT_FAULT;
    g_autoptr(GError) error = NULL;
    rk_progress progress = rk_progress_start();
    g_auto(rk_campaign) campaign = {.show = rk_progress_show, .display = &progress};
    g_autoptr(rk_target) target = make_options(&asked, &campaign.options, &error)
                                      ? rk_target_resolve_with(asked.target, asked.files, &error)
                                      : NULL;
    g_autoptr(rk_target) against =
        target && asked.against ? rk_target_resolve_with(asked.against, asked.files, &error) : NULL;
    campaign.options.triage.target = target;
    campaign.options.triage.against = against;
    campaign.options.names = argv + 1;
    bool of_models = rk_names_a_model(argv + 1);
    if (!target || error || (!of_models && !rk_campaign_plan(&campaign, &error)))
        return rk_complain_of(error);

    unsigned oracles = campaign.options.triage.oracles;
    if (!against && oracles && !(oracles & ~(unsigned)(RK_ORACLE_AGAINST | RK_ORACLE_EXPECTED)))
        return rk_complain(
            "no result would be judged: `against` needs --against, and generated cases have no `expected`");
    if (against && !(oracles & RK_ORACLE_AGAINST))
        return rk_complain("--against would not be used, since --oracles leaves `against` out");
    if (!rk_sandbox_confines_writes())
        rk_complain(
            "this kernel lacks Landlock, so code under test has no network, but can write wherever you can");
    asked.out = asked.out ? asked.out : rk_folder_default(target->label);
    if (of_models) {
        campaign.options.triage.folder = asked.out;
        return rk_command_fuzz_models(&campaign.options, asked.fail_on, asked.json);
    }
    g_autoptr(rk_folder) folder = rk_folder_open(asked.out, &error);
    if (!folder || !rk_campaign_run(&campaign, folder, &error))
        return rk_complain_of(error);
    rk_summary_print(&campaign, asked.out, asked.json);
    size_t failing = is_word(asked.fail_on, "new") ? campaign.tally.fresh_unsuppressed
                                                   : campaign.tally.findings - campaign.tally.suppressed;
    for (guint i = 0; i < campaign.untested->len; i++)
        rk_complain("not tested: %s", (char *)campaign.untested->pdata[i]);
    if (failing && !is_word(asked.fail_on, "none"))
        return RK_EXIT_FINDINGS;
    return campaign.untested->len ? RK_EXIT_FAULT : RK_EXIT_CLEAN;
}
