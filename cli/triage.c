/* rankle triage */
#include "campaign/folder.h"
#include "campaign/intake/triage_files.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/install/install.h"

static void print_result(const rk_given_result *result) {
    g_autoptr(GString) place = g_string_new(result->file);
    if (result->line)
        g_string_append_printf(place, ", line %u", result->line);
    if (result->test_data)
        g_string_append_printf(place, ", %s", result->test_data);
    if (result->node)
        g_string_append_printf(place, ", node \"%s\"", result->node);
    rk_say(stdout, "%s: %s%s%s: %s", place->str, rk_given_status_name(result->status), result->id ? " " : "",
           result->id ? result->id : "", result->message);
    fflush(stdout);
}

static json_object *result_to_json(const rk_given_result *result) {
    const char *members[][2] = {{"file", result->file}, {"test_data", result->test_data},
                                {"node", result->node}, {"status", rk_given_status_name(result->status)},
                                {"id", result->id},     {"message", result->message}};
    json_object *entry = json_object_new_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        if (members[i][1])
            json_object_object_add(entry, members[i][0], rk_json_text(members[i][1]));
    if (result->line)
        json_object_object_add(entry, "line", json_object_new_int64(result->line));
    return entry;
}

/* `list` is NULL without --json. */
static void take_result(void *list, const rk_given_result *result) {
    if (result->status == RK_GIVEN_UNREADABLE)
        rk_complain("%s", result->message);
    else if (!list)
        print_result(result);
    if (list)
        json_object_array_add(list, result_to_json(result));
}

static int triage(const rk_triage_options *options, const char *op, char **paths, bool json) {
    g_autoptr(GError) error = NULL;
    json_object *list = json ? json_object_new_array() : NULL;
    rk_triaged_files outcome;
    if (!rk_triage_files(options, op, paths, take_result, list, &outcome, &error)) {
        json_object_put(list);
        return rk_complain_of(error);
    }
    if (json)
        rk_print_json(list);
    else if (outcome.findings.findings)
        rk_say(stdout, "Findings in %s/findings: %zu, of which %zu new.", options->folder,
               outcome.findings.findings, outcome.findings.fresh);
    return outcome.fails ? RK_EXIT_FINDINGS : outcome.untested ? RK_EXIT_FAULT : RK_EXIT_CLEAN;
}

int rk_command_triage(int argc, char **argv) {
    g_autofree char *op = NULL, *spec = NULL, *second_spec = NULL, *out = NULL, *oracles = NULL;
    g_auto(GStrv) suppressions = NULL;
    gboolean json = FALSE;
    double timeout = RK_DEFAULT_TIMEOUT;
    int cap = RK_DEFAULT_CAP;
    g_auto(GStrv) files = NULL;
    const GOptionEntry entries[] = {
        {"op", 0, 0, G_OPTION_ARG_STRING, &op, "The operator whose harness wrote the crash files", "OP"},
        RK_OPTION_TARGET(&spec),
        RK_OPTION_LOAD(&files),
        RK_OPTION_AGAINST(&second_spec),
        RK_OPTION_OUT(&out),
        RK_OPTION_ORACLES(&oracles),
        RK_OPTION_SUPPRESSIONS(&suppressions),
        RK_OPTION_TIMEOUT(&timeout),
        RK_OPTION_CAP(&cap),
        RK_OPTION_JSON(&json),
        {0}};
    if (!rk_parse_options(&argc, &argv, "FILE_OR_DIR...",
                          "Turns Cases, ONNX models, Python scripts and the crash files of libFuzzer, AFL++ "
                          "and ClusterFuzz into findings.",
                          entries))
        return RK_EXIT_FAULT;
    if (argc < 2)
        return rk_complain("triage takes one or more files or folders");
    rk_triage_options options = {.suppression_files = (const char *const *)suppressions};
    g_autoptr(GError) error = NULL;
    if (!rk_parse_oracles(oracles, &options.oracles, &error) ||
        !rk_parse_limits(timeout, cap, &options.milliseconds, &options.cap, &error))
        return rk_complain_of(error);
    g_autoptr(rk_target) target = rk_target_resolve_with(spec, files, &error);
    g_autoptr(rk_target) against =
        target && second_spec ? rk_target_resolve_with(second_spec, files, &error) : NULL;
    if (!target || error)
        return rk_complain_of(error);
    out = out ? out : rk_folder_default(target->label);
    options.target = target;
    options.against = against;
    options.folder = out;
    return triage(&options, op, argv + 1, json);
}
