/* rankle verify */
#include "campaign/folder.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/verify_table.h"
#include "host/files/inputs.h"
#include "host/install/install.h"

/* What `git bisect run` takes for a commit that cannot be tested. */
enum { EXIT_SKIP = 125 };

static bool is_finding(const char *path) {
    g_autofree char *file = g_build_filename(path, "finding.json", NULL);
    return g_file_test(file, G_FILE_TEST_EXISTS);
}

static GPtrArray *load(const char *path, size_t *unreadable, GError **error) {
    if (!is_finding(path))
        return rk_findings_load(path, unreadable);
    rk_finding *finding = rk_finding_load(path, error);
    if (!finding)
        return NULL;
    GPtrArray *one = g_ptr_array_new_with_free_func((GDestroyNotify)rk_finding_free);
    g_ptr_array_add(one, finding);
    return one;
}

static int exit_status(const rk_verification *table, size_t unreadable, bool bisect) {
    size_t counts[RK_UNREADABLE + 1] = {[RK_UNREADABLE] = unreadable};
    for (guint i = 0; i < table->columns->len; i++) {
        const rk_column *column = table->columns->pdata[i];
        for (guint row = 0; row < table->findings->len; row++) {
            const rk_finding *finding = table->findings->pdata[row];
            const rk_recheck *cell = &column->cells[row];
            counts[cell->outcome] += !finding->suppressed;
            if (i == 0 && cell->outcome == RK_UNREADABLE)
                rk_complain("%s", cell->detail);
            if (cell->outcome == RK_UNTESTED)
                rk_complain("%s was not tested on %s: %s", finding->id, column->label, cell->detail);
        }
    }
    if (counts[RK_FAILS] || (counts[RK_DIFFERS] && !bisect))
        return RK_EXIT_FINDINGS;
    if (counts[RK_DIFFERS] || counts[RK_UNTESTED] || counts[RK_UNREADABLE])
        return bisect ? EXIT_SKIP : RK_EXIT_FAULT;
    return RK_EXIT_CLEAN;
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
    g_autofree char *second_spec = NULL;
    gboolean json = FALSE, bisect = FALSE, read_only = FALSE;
    double timeout = RK_DEFAULT_TIMEOUT;
    int cap = RK_DEFAULT_CAP;
    g_auto(GStrv) files = NULL;
    const GOptionEntry entries[] = {{"target", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &specs,
                                     "A target to try, kernels by default; more may follow it", "T"},
                                    RK_OPTION_LOAD(&files),
                                    RK_OPTION_AGAINST(&second_spec),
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
    rk_run_options options = {0};
    if (!rk_parse_limits(timeout, cap, &options.milliseconds, &options.cap, &error) ||
        (!is_finding(argv[1]) && !rk_check_campaign(argv[1], &error)))
        return rk_complain_of(error);
    bool recording = !read_only && !bisect;
    G_GNUC_UNUSED g_autoptr(rk_folder) folder = lock_for_recording(argv[1], &recording);
    size_t unreadable = 0;
    g_autoptr(GPtrArray) findings = load(argv[1], &unreadable, &error);
    if (!findings)
        return rk_complain_of(error);

    g_autoptr(rk_target) against = second_spec ? rk_target_resolve_with(second_spec, files, &error) : NULL;
    g_auto(rk_verification) table = rk_verification_of(findings);
    char **lists[] = {specs ? specs : (char *[]){"kernels", NULL}, argv + 2};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **spec = lists[i]; *spec; spec++) {
            g_autoptr(rk_target) target = error ? NULL : rk_target_resolve_with(*spec, files, &error);
            if (!target || !rk_verification_add(&table, target, against, &options, &error))
                return rk_complain_of(error), bisect ? EXIT_SKIP : RK_EXIT_FAULT;
        }
    if (findings->len || !unreadable || json)
        rk_verify_table_print(&table, json);
    if (recording && !rk_verification_record(&table, &error))
        return rk_complain_of(error);
    return exit_status(&table, unreadable, bisect);
}
