/* rankle run */
#include "case/formats/json.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/files/read.h"
#include "host/install/install.h"
#include "host/operators.h"
#include "triage/replay.h"

#include <stdio.h>

enum { SHOWN_CHARACTERS = 600 };

static void print_member(const char *key, const char *text) {
    if (!text || !*text)
        return;
    printf("\"%s\": ", key);
    rk_print_json_value(rk_json_text(text));
    fputs(", ", stdout);
}

/* What is expected of a derivative does not belong beside the call's outputs. */
static bool expects_outputs(const rk_replayed *replayed) {
    return replayed->run.wrong.expected.count && !replayed->run.wrong.second.item;
}

/* Member by member, since results may be far too large to hold as json-c's objects. */
static void print_as_json(const rk_replayed *replayed) {
    fputs("{ ", stdout);
    print_member("status", replayed->status);
    print_member("kind", rk_kinds[replayed->kind].name);
    print_member("signature", replayed->signature);
    print_member(replayed->kind ? "summary" : "message", replayed->summary);
    print_member("oracle", replayed->run.wrong.oracle);
    print_member("difference", replayed->run.wrong.difference);
    print_member("log", replayed->log);
    fputs("\"outputs\": ", stdout);
    rk_results_print_json(stdout, &replayed->run.outputs);
    printf(", \"compared\": %s", replayed->run.compared ? "true" : "false");
    if (expects_outputs(replayed)) {
        fputs(", \"expected\": ", stdout);
        rk_results_print_json(stdout, &replayed->run.wrong.expected);
    }
    puts(" }");
}

static void print_tensors(const char *title, const rk_arrays *arrays) {
    for (size_t i = 0; i < arrays->count; i++) {
        g_autofree char *text = rk_result_write_json(&arrays->items[i], SHOWN_CHARACTERS);
        printf("%s %zu: %.*s%s\n", title, i, SHOWN_CHARACTERS, text,
               strlen(text) > SHOWN_CHARACTERS ? " ... (--json has it all)" : "");
    }
}

static void print_as_text(const rk_replayed *replayed) {
    g_autofree char *summary = rk_printable(replayed->summary);
    printf("%s%s%s\n", replayed->kind ? rk_kinds[replayed->kind].name : replayed->status,
           *summary ? ": " : "", summary);
    if (replayed->run.died_in == RK_IN_ORACLES_CALL)
        puts("The Case itself returned. This is another call, which an oracle made to check it; `rankle "
             "triage` shows which.");
    if (replayed->kind) {
        g_autofree char *signature = rk_printable(replayed->signature);
        printf("signature: %s\n", signature);
    }
    print_tensors("output", &replayed->run.outputs);
    if (expects_outputs(replayed))
        print_tensors("expected", &replayed->run.wrong.expected);
    g_auto(GStrv) lines = g_strsplit(replayed->log, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *shown = rk_printable(*line);
        puts(shown);
    }
}

static bool replay(const char *path, const rk_target *target, const rk_target *against,
                   const rk_run_options *options, rk_arena *arena, rk_case *item, rk_replayed *replayed,
                   GError **error) {
    g_autoptr(rk_worker) worker = rk_worker_start(target, &(rk_worker_options){.against = against}, error);
    rk_operators operators;
    if (!worker || !rk_operators_list(worker, target, arena, &operators, error))
        return false;
    g_autoptr(GError) unknown = NULL;
    if (rk_operators_spell(&operators, item, &unknown))
        return rk_replay(worker, arena, item, options, replayed, error);
    /* A model's operators were not typed by hand. */
    if (!rk_is_model_path(path))
        return rk_refuse(error, "%s: %s", path, unknown->message), false;
    *replayed = (rk_replayed){
        .status = "unsupported", .summary = rk_arena_string(arena, unknown->message), .log = ""};
    return true;
}

static int exit_status(const char *path, const rk_replayed *replayed, bool expects) {
    if (replayed->kind)
        return RK_EXIT_FINDINGS;
    bool is_rejected = g_str_equal(replayed->status, "rejected");
    if (is_rejected && expects)
        return rk_complain("%s: the call was rejected, so nothing was compared with what it expects: %s",
                           path, replayed->summary);
    if (is_rejected || g_str_equal(replayed->status, "ok"))
        return RK_EXIT_CLEAN;
    return rk_complain("%s could not be tested: %s", path, replayed->summary);
}

static bool replay_nth(const char *path, size_t index, const char *spec, const char *second_spec,
                       char **files, const rk_run_options *options, rk_arena *arena, rk_case *item,
                       rk_replayed *replayed, GError **error) {
    g_autoptr(GError) unreadable = NULL;
    *item = (rk_case){0};
    if (rk_read_nth_case(arena, path, index, item, &unreadable)) {
        g_autoptr(rk_target) target = rk_target_resolve_with(spec, files, error);
        g_autoptr(rk_target) against =
            target && second_spec ? rk_target_resolve_with(second_spec, files, error) : NULL;
        return !*error && replay(path, target, against, options, arena, item, replayed, error);
    }
    if (!rk_is_model_path(path) || !g_error_matches(unreadable, RK_CASE_ERROR, RK_UNSUPPORTED))
        return rk_refuse(error, "%s", unreadable->message), false;
    const char *cause = unreadable->message + strlen(path) + strlen(": ");
    *replayed = (rk_replayed){.status = "unsupported", .summary = rk_arena_string(arena, cause), .log = ""};
    return true;
}

int rk_command_run(int argc, char **argv) {
    g_autofree char *spec = NULL, *second_spec = NULL, *oracles = NULL;
    gboolean json = FALSE;
    double timeout = RK_DEFAULT_TIMEOUT;
    int cap = RK_DEFAULT_CAP;
    g_auto(GStrv) files = NULL;
    const GOptionEntry entries[] = {RK_OPTION_TARGET(&spec),         RK_OPTION_LOAD(&files),
                                    RK_OPTION_AGAINST(&second_spec), RK_OPTION_ORACLES(&oracles),
                                    RK_OPTION_TIMEOUT(&timeout),     RK_OPTION_CAP(&cap),
                                    RK_OPTION_JSON(&json),           {0}};
    if (!rk_parse_options(&argc, &argv, "FILE", "Replays a Case (JSON or protobuf), or an ONNX model.",
                          entries))
        return RK_EXIT_FAULT;
    if (argc != 2)
        return rk_complain("run takes one file");
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) error = NULL;
    rk_run_options options = {0};
    if (!rk_parse_oracles(oracles, &options.oracles, &error) ||
        !rk_parse_limits(timeout, cap, &options.milliseconds, &options.cap, &error))
        return rk_complain_of(error);

    rk_case item;
    rk_replayed replayed;
    size_t count, index = 0;
    if (!rk_count_cases(argv[1], &count, &error))
        return rk_complain_of(error);
    /* Of a model's sets of test data, the first that is not fine is shown, or else the last. */
    do {
        rk_arena_reset(&arena);
        if (!replay_nth(argv[1], index, spec, second_spec, files, &options, &arena, &item, &replayed, &error))
            return rk_complain_of(error);
    } while (++index < count && g_str_equal(replayed.status, "ok"));
    (json ? print_as_json : print_as_text)(&replayed);
    if (!json && item.graph && g_str_equal(replayed.status, "ok") && !replayed.run.compared)
        puts("Not all of these results were compared. To check those of a graph, give it \"expected\".");
    return exit_status(argv[1], &replayed, item.expected.count && options.oracles & RK_ORACLE_EXPECTED);
}
