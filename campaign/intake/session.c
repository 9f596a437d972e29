#include "campaign/intake/session.h"

#include "host/files/tree.h"

bool rk_intake_open(rk_intake *intake, const rk_triage_options *options, const char *op,
                    rk_given_listener *listen, void *context, GError **error) {
    rk_given *given = &intake->given;
    *given = (rk_given){options, .listen = listen, .context = context};
    given->worker =
        rk_worker_start(options->target, &(rk_worker_options){.against = options->against}, error);
    if (!given->worker ||
        !rk_operators_list(given->worker, options->target, &intake->arena, &given->operators, error) ||
        (op && !rk_operators_find(&given->operators, op, error)))
        return false;
    intake->folder = rk_folder_open(options->folder, error);
    given->triage = intake->folder ? rk_triage_open(options, error) : NULL;
    if (!given->triage)
        return false;
    given->scratch = intake->scratch = g_build_filename(intake->folder->path, ".triage", NULL);
    g_autofree char *cases = g_build_filename(intake->scratch, "cases", NULL),
                    *graphs = g_build_filename(intake->scratch, "graphs", NULL);
    given->runner = rk_runner_new(options->target, graphs);
    given->triager = rk_triager_new(given->triage, cases);
    return true;
}

void rk_intake_close(rk_intake *intake) {
    rk_triager_free(intake->given.triager);
    rk_runner_free(intake->given.runner);
    g_clear_pointer(&intake->given.triage, rk_triage_close);
    if (intake->scratch)
        rk_remove_tree(intake->scratch);
    g_free(intake->scratch);
    g_clear_pointer(&intake->folder, rk_folder_close);
    g_clear_pointer(&intake->given.worker, rk_worker_stop);
    rk_arena_free(&intake->arena);
}
