#include "campaign/intake/triage_files.h"

#include "campaign/intake/script.h"
#include "campaign/intake/session.h"
#include "case/formats/json.h"
#include "host/files/inputs.h"
#include "host/files/read.h"
#include "host/script.h"
#include "host/text/messages.h"
#include "triage/given_model.h"

/* A file that is not named as a Case may be an engine's, whose bytes mean something only for one operator. */
static bool read_case(rk_given *given, const char *chosen_op, rk_arena *arena, rk_case *item,
                      GError **error) {
    g_autofree char *lower = g_ascii_strdown(given->file, -1);
    if (g_str_has_suffix(lower, ".json") || g_str_has_suffix(lower, ".pb"))
        return rk_read_case(arena, given->file, item, error);
    rk_bytes bytes;
    if (!rk_read_bytes(arena, given->file, &bytes, error))
        return false;
    if (rk_case_read_json(arena, bytes, item, NULL) == RK_OK ||
        (rk_looks_like_case(bytes) && rk_case_unpack(arena, bytes, item, NULL) == RK_OK))
        return true;
    if (rk_is_script_path(given->file))
        return rk_refuse(error, "it is a script, which runs only when it is itself named");
    const char *other = rk_input_other_kind(given->file, bytes);
    if (other)
        return rk_refuse(
            error,
            "it is %s, and neither a Case nor an engine's input; if an engine did write it, name it "
            "crash-1 or the like, and its operator with --op",
            other);
    g_autofree char *op = chosen_op ? g_strdup(chosen_op) : rk_input_operator(given->file);
    const Rk__Pb__Operator *entry = op ? rk_operators_find(&given->operators, op, NULL) : NULL;
    return entry ? rk_worker_decode(given->worker, arena, entry->name, bytes, item, error)
                 : rk_refuse(error, "it is no Case; if an engine wrote it, name its operator with --op");
}

static bool triage_file(rk_given *given, const char *op, GError **error) {
    if (rk_is_model_path(given->file))
        return rk_given_model(given, error);
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) unreadable = NULL;
    rk_case item;
    if (read_case(given, op, &arena, &item, &unreadable) &&
        rk_operators_spell(&given->operators, &item, &unreadable))
        return rk_given_case(given, &item, false, error);
    g_autofree char *start = g_strconcat(given->file, ": ", NULL);
    rk_given_tell(given, RK_GIVEN_UNREADABLE, "%s%s",
                  g_str_has_prefix(unreadable->message, start) ? "" : start, unreadable->message);
    return true;
}

static bool triage_path(rk_given *given, const char *op, const char *path, GError **error) {
    given->file = path;
    if (rk_is_script_path(path))
        return rk_given_script(given, error);
    g_autoptr(GArray) inputs = rk_inputs_gather(path);
    if (!inputs->len)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "the folder has no Case, model or crash file");
    for (guint i = 0; i < inputs->len; i++) {
        const rk_input_path *input = &g_array_index(inputs, rk_input_path, i);
        given->file = input->path;
        if (input->fault)
            rk_given_tell(given, RK_GIVEN_UNREADABLE, "%s: %s", input->path, input->fault);
        else if (!triage_file(given, op, error))
            return false;
    }
    return true;
}

bool rk_triage_files(const rk_triage_options *options, const char *op, char **paths,
                     rk_given_listener *listen, void *context, rk_triaged_files *outcome, GError **error) {
    g_auto(rk_intake) intake = {0};
    if (!rk_intake_open(&intake, options, op, listen, context, error))
        return false;
    bool done = true;
    for (; done && *paths; paths++)
        done = triage_path(&intake.given, op, *paths, error);
    const size_t *counts = intake.given.counts;
    *outcome = (rk_triaged_files){counts[RK_GIVEN_NEW] || counts[RK_GIVEN_KNOWN],
                                  counts[RK_GIVEN_SKIPPED] + counts[RK_GIVEN_UNREADABLE],
                                  rk_triage_tally(intake.given.triage)};
    return done;
}
