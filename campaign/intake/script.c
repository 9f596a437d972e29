#include "campaign/intake/script.h"

#include "host/files/read.h"
#include "host/script.h"
#include "triage/given_model.h"

enum { TIMEOUTS_FOR_A_SCRIPT = 24, MOST_REASONS = 3 };

/* Stands between the calls and the caller's listener. */
typedef struct digest {
    const rk_given *outer;
    unsigned line;
    size_t clean;
    GHashTable *ids;
    GPtrArray *untested;
} digest;

static void note_untested(digest *self, const char *reason) {
    if (!g_ptr_array_find_with_equal_func(self->untested, reason, g_str_equal, NULL))
        g_ptr_array_add(self->untested, g_strdup(reason));
}

static void hear(void *context, const rk_given_result *result) {
    digest *self = context;
    if (result->status == RK_GIVEN_CLEAN) {
        self->clean++;
    } else if (!result->id) {
        const char *after_path = strstr(result->message, result->file);
        note_untested(self, after_path ? after_path + strlen(result->file) +
                                             strspn(after_path + strlen(result->file), ": ")
                                       : result->message);
    } else if (g_hash_table_add(self->ids, g_strdup(result->id))) {
        rk_given_result told = {result->status,    result->message,      result->id,
                                self->outer->file, .node = result->node, .line = self->line};
        self->outer->listen(self->outer->context, &told);
    }
}

static bool triage_call(rk_given *given, GError **error) {
    if (rk_is_model_path(given->file))
        return rk_given_model(given, error);
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) unreadable = NULL;
    rk_case item;
    if (rk_read_case(&arena, given->file, &item, &unreadable) &&
        rk_operators_spell(&given->operators, &item, &unreadable))
        return rk_given_case(given, &item, false, error);
    rk_given_tell(given, RK_GIVEN_SKIPPED, "%s", unreadable->message);
    return true;
}

static bool triage_calls(rk_given *given, const rk_recording *recording, digest *self, GError **error) {
    const rk_given outer = *given;
    self->outer = &outer;
    given->listen = hear;
    given->context = self;
    bool done = true;
    for (char **path = recording->paths; done && *path; path++) {
        given->file = *path;
        self->line = rk_recorded_line(*path);
        done = triage_call(given, error);
    }
    for (char **reason = recording->unrecorded; *reason; reason++)
        note_untested(self, *reason);
    given->listen = outer.listen;
    given->context = outer.context;
    given->file = outer.file;
    self->outer = NULL;
    return done;
}

static void tell_untested(rk_given *given, const GPtrArray *reasons) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(reasons->len, MOST_REASONS); i++)
        g_string_append_printf(list, "%s%s", i ? "; " : "", (char *)reasons->pdata[i]);
    if (reasons->len > MOST_REASONS)
        g_string_append_printf(list, "; and %u more", reasons->len - MOST_REASONS);
    if (reasons->len)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "some calls were not tested: %s", list->str);
}

bool rk_given_script(rk_given *given, GError **error) {
    const rk_target *target = given->options->target;
    unsigned seconds = MAX(given->options->milliseconds / 1000, RK_DEFAULT_TIMEOUT) * TIMEOUTS_FOR_A_SCRIPT;
    g_auto(rk_recording) recording = {0};
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) untested = g_ptr_array_new_with_free_func(g_free);
    digest self = {.ids = ids, .untested = untested};
    if (rk_script_record(target, given->file, seconds, &recording, &refusal) &&
        !triage_calls(given, &recording, &self, error))
        return false;
    bool has_finding = g_hash_table_size(ids) > 0;
    g_autofree char *while_recorded = g_strdup(recording.failure);
    if (refusal ||
        (!has_finding && !rk_script_run_plainly(target, given->file, seconds, &recording, &refusal))) {
        rk_given_tell(given, RK_GIVEN_UNREADABLE, "%s: %s", given->file, refusal->message);
        return true;
    }
    tell_untested(given, untested);
    if (has_finding)
        return true;
    if (recording.failure)
        rk_given_tell(given, RK_GIVEN_SKIPPED,
                      "no single call fails, of %zu that were tested, but the script %s", self.clean,
                      recording.failure);
    else if (while_recorded)
        rk_given_tell(given, RK_GIVEN_SKIPPED,
                      "the script ends well by itself, but while its calls were recorded it %s",
                      while_recorded);
    else if (self.clean)
        rk_given_tell(given, RK_GIVEN_CLEAN, "the script ends well, and so do the %zu calls that were tested",
                      self.clean);
    else if (!untested->len)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "the script makes no call to %s", target->label);
    return true;
}
