/* rankle verify */
#include "campaign/folder.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/verify_table.h"
#include "findings/issue_parts.h"
#include "host/files/inputs.h"
#include "host/install/install.h"
#include "triage/replay.h"

/* What `git bisect run` takes for a commit that cannot be tested. */
enum { EXIT_SKIP = 125 };

static bool is_same_failure(const rk_finding *finding, const rk_replayed *replayed) {
    if (finding->oracle || replayed->run.wrong.kind)
        return finding->kind == replayed->kind;
    return rk_is_same_fault(finding->signature, replayed->signature);
}

static rk_cell cell_of(const rk_finding *finding, const rk_replayed *replayed) {
    if (replayed->kind)
        return (rk_cell){is_same_failure(finding, replayed) ? RK_FAILS : RK_DIFFERS,
                         g_strdup(replayed->signature)};
    if (replayed->run.status == RK_OK)
        return (rk_cell){RK_PASSES, NULL};
    return (rk_cell){replayed->run.status == RK_UNSUPPORTED ? RK_UNTESTED : RK_REJECTS,
                     g_strdup(replayed->summary)};
}

static bool verify(rk_worker *worker, const rk_finding *finding, rk_run_options options, rk_cell *cell,
                   GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_case item;
    rk_replayed replayed = {0};
    g_autoptr(GError) unreadable = NULL;
    if (!rk_finding_case(finding, NULL, "case.json", &arena, &item, &unreadable)) {
        *cell = (rk_cell){RK_UNREADABLE, g_strdup(unreadable->message)};
        return true;
    }
    /* The fault of a process that died is not hidden behind a wrong result that an oracle may find. */
    options.oracles = finding->oracle ? RK_ALL_ORACLES : 0;
    for (unsigned i = 0; i < rk_finding_attempts(finding) && !replayed.kind; i++)
        if (!rk_replay(worker, &arena, &item, &options, &replayed, error))
            return false;
    *cell = cell_of(finding, &replayed);
    return true;
}

static bool add_column(rk_verify_table *table, const char *spec, const rk_run_options *options,
                       GError **error) {
    g_autoptr(rk_target) target = rk_target_resolve(spec, error);
    g_autoptr(rk_worker) worker = target ? rk_worker_start(target, &(rk_worker_options){0}, error) : NULL;
    if (!worker)
        return false;
    rk_cell *cells = rk_verify_table_add(table, target, rk_worker_version(worker));
    for (guint i = 0; i < table->findings->len; i++)
        if (!verify(worker, table->findings->pdata[i], *options, &cells[i], error))
            return false;
    return true;
}

static bool record(const rk_verify_table *table, guint row, GError **error) {
    rk_finding *finding = table->findings->pdata[row];
    for (guint i = 0; i < table->columns->len; i++) {
        const rk_column *column = table->columns->pdata[i];
        char *sentence = rk_cell_sentence(&column->cells[row]);
        if (sentence)
            g_tree_insert(finding->releases, g_strdup(column->label), sentence);
    }
    return rk_finding_update(finding, NULL, error) && rk_issue_update(finding, NULL, error);
}

static bool is_finding(const char *path) {
    g_autofree char *file = g_build_filename(path, "finding.json", NULL);
    return g_file_test(file, G_FILE_TEST_EXISTS);
}

static GPtrArray *load(const char *path, size_t *unreadable, GError **error) {
    if (!is_finding(path))
        return rk_findings_load_counting(path, unreadable);
    rk_finding *finding = rk_finding_load(path, error);
    if (!finding)
        return NULL;
    GPtrArray *one = g_ptr_array_new_with_free_func((GDestroyNotify)rk_finding_free);
    g_ptr_array_add(one, finding);
    return one;
}

static int exit_status(const rk_verify_table *table, size_t unreadable, bool bisect) {
    size_t counts[RK_UNREADABLE + 1] = {[RK_UNREADABLE] = unreadable};
    for (guint i = 0; i < table->columns->len; i++) {
        const rk_cell *cells = ((const rk_column *)table->columns->pdata[i])->cells;
        for (guint row = 0; row < table->findings->len; row++) {
            counts[cells[row].outcome] += !((const rk_finding *)table->findings->pdata[row])->suppressed;
            if (i == 0 && cells[row].outcome == RK_UNREADABLE)
                rk_complain("%s", cells[row].detail);
        }
    }
    if (counts[RK_FAILS] || (counts[RK_DIFFERS] && !bisect))
        return RK_EXIT_FINDINGS;
    if (bisect)
        return counts[RK_DIFFERS] || counts[RK_UNTESTED] || counts[RK_UNREADABLE] ? EXIT_SKIP : RK_EXIT_CLEAN;
    if (counts[RK_UNTESTED] && !counts[RK_PASSES] && !counts[RK_REJECTS])
        return rk_complain("no finding can be run on these targets");
    return counts[RK_UNREADABLE] ? RK_EXIT_FAULT : RK_EXIT_CLEAN;
}

/* A running campaign would write its own finding.json over what is recorded. */
static rk_folder *lock_for_recording(const char *path, bool *recording) {
    g_autoptr(GError) error = NULL;
    rk_folder *folder = *recording && !is_finding(path) ? rk_folder_open(path, &error) : NULL;
    if (error) {
        rk_complain("the results are not recorded: %s", error->message);
        *recording = false;
    }
    return folder;
}

int rk_command_verify(int argc, char **argv) {
    g_auto(GStrv) specs = NULL;
    gboolean json = FALSE, bisect = FALSE, read_only = FALSE;
    double timeout = RK_DEFAULT_TIMEOUT;
    int cap = RK_DEFAULT_CAP;
    const GOptionEntry entries[] = {{"target", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &specs,
                                     "A target to try, kernels by default; more may follow it", "T"},
                                    {"no-record", 0, 0, G_OPTION_ARG_NONE, &read_only,
                                     "Leave finding.json and issue.md as they are", NULL},
                                    {"bisect", 0, 0, G_OPTION_ARG_NONE, &bisect,
                                     "For `git bisect run`: record nothing, and exit with 125 if in doubt",
                                     NULL},
                                    RK_OPTION_TIMEOUT(&timeout),
                                    RK_OPTION_CAP(&cap),
                                    RK_OPTION_JSON(&json),
                                    {0}};
    if (!rk_parse_options(&argc, &argv, "DIR --target T...",
                          "Says for each finding of a campaign, or for one finding's folder, whether it "
                          "fails on each target.",
                          entries))
        return RK_EXIT_FAULT;
    if (argc < 2 || (argc > 2 && !specs))
        return rk_complain("verify takes one folder, and then --target with one or more targets");
    g_autoptr(GError) error = NULL;
    rk_run_options options = {.fresh = true};
    if (!rk_parse_limits(timeout, cap, &options.milliseconds, &options.cap, &error) ||
        (!is_finding(argv[1]) && !rk_check_campaign(argv[1], &error)))
        return rk_complain_of(error);
    bool recording = !read_only && !bisect;
    G_GNUC_UNUSED g_autoptr(rk_folder) folder = lock_for_recording(argv[1], &recording);
    size_t unreadable = 0;
    g_autoptr(GPtrArray) findings = load(argv[1], &unreadable, &error);
    if (!findings)
        return rk_complain_of(error);

    g_auto(rk_verify_table) table = rk_verify_table_of(findings);
    char **lists[] = {specs ? specs : (char *[]){"kernels", NULL}, argv + 2};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **spec = lists[i]; *spec; spec++)
            if (!add_column(&table, *spec, &options, &error))
                return rk_complain_of(error), bisect ? EXIT_SKIP : RK_EXIT_FAULT;
    rk_verify_table_print(&table, json);
    for (guint row = 0; recording && row < findings->len; row++)
        if (!record(&table, row, &error))
            return rk_complain_of(error);
    return exit_status(&table, unreadable, bisect);
}
