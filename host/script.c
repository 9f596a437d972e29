#include "host/script.h"

#include "host/confined.h"
#include "host/files/tree.h"
#include "host/home.h"
#include "host/text/messages.h"
#include "host/text/pattern.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#define MOST_MEMORY ((size_t)8 << 30)

bool rk_is_script_path(const char *path) {
    size_t length = strlen(path);
    return length > 3 && g_ascii_strcasecmp(path + length - 3, ".py") == 0 &&
           !g_file_test(path, G_FILE_TEST_IS_DIR);
}

static char *failure_of(int wait_status, const char *log, unsigned seconds) {
    g_autofree char *output = rk_confined_output(log), *last = rk_last_line(output);
    g_auto(GStrv) exception = rk_pattern_groups("(?ms)\\A.*^Traceback .*?^(\\w[^\\n]{0,300})", output);
    int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    if (number == SIGPROF || number == SIGALRM)
        return g_strdup_printf("did not end within %u s", seconds);
    if (number)
        return g_strdup_printf("was killed by SIG%s", sigabbrev_np(number));
    return wait_status ? g_strdup_printf("ended with status %d: %s", WEXITSTATUS(wait_status),
                                         exception ? exception[1] : last)
                       : NULL;
}

/* `recorder` is empty for a plain run. */
static bool run(const rk_target *target, const char *script, const char *recorder, unsigned seconds,
                rk_recording *recording, GError **error) {
    g_autofree char *driver = rk_home_path("share/rankle/scripts/record_calls.py"),
                    *here = g_get_current_dir(), *path = g_canonicalize_filename(script, NULL),
                    *beside = g_path_get_dirname(path),
                    *calls = g_build_filename(recording->scratch, "calls", NULL),
                    *work = g_build_filename(recording->scratch, "work", NULL),
                    *log = g_build_filename(recording->scratch, "log", NULL);
    rk_remove_tree(work);
    if (!rk_make_folder(calls, error) || !rk_make_folder(work, error))
        return false;
    g_auto(GStrv) settings = g_strdupv(target->environment);
    if (target->preload) {
        settings = g_environ_setenv(settings, "LD_PRELOAD", target->preload, TRUE);
        settings = g_environ_setenv(settings, "ASAN_OPTIONS", "detect_leaks=0", TRUE);
    }
    rk_confinement confinement = {recording->scratch, log, .milliseconds = 1000 * seconds,
                                  .memory = target->preload ? 0 : MOST_MEMORY};
    int wait_status;
    if (!rk_confined_run(
            (char *[]){target->python, "-u", "-B", driver, (char *)recorder, path, here, beside, NULL},
            settings, &confinement, &wait_status, error))
        return false;
    recording->failure = failure_of(wait_status, log, seconds);
    g_autofree char *mark = g_build_filename(calls, "cannot-start", NULL);
    return !g_file_test(mark, G_FILE_TEST_EXISTS) ||
           rk_refuse(error, "it cannot run in the Python of %s: it %s", target->label, recording->failure);
}

bool rk_script_record(const rk_target *target, const char *script, unsigned seconds, rk_recording *recording,
                      GError **error) {
    if (!target->recorder)
        return rk_refuse(error, "%s is not called from Python; name the script's library with --target",
                         target->label);
    if (!target->python)
        return rk_refuse(error, "%s has no Python that imports it", target->label);
    if (!g_file_test(script, G_FILE_TEST_IS_REGULAR))
        return rk_refuse(error, "there is no such file");
    g_autofree char *made = g_dir_make_tmp("rankle-script-XXXXXX", error);
    recording->scratch = made ? g_canonicalize_filename(made, NULL) : NULL;
    if (!made || !run(target, script, target->recorder, seconds, recording, error))
        return false;
    recording->paths = rk_paths_matching(recording->scratch, "calls/[0-9]*-[0-9]*");
    for (char **path = recording->paths; *path; path++) {
        g_autofree char *folder = g_str_has_suffix(*path, ".json") ? NULL : *path;
        *path = folder ? g_build_filename(folder, "model.onnx", NULL) : *path;
    }
    g_autofree char *notes = g_build_filename(recording->scratch, "calls", "unrecorded.txt", NULL),
                    *text = rk_confined_output(notes);
    recording->unrecorded = g_strsplit(g_strchomp(text), "\n", -1);
    return true;
}

bool rk_script_run_plainly(const rk_target *target, const char *script, unsigned seconds,
                           rk_recording *recording, GError **error) {
    g_clear_pointer(&recording->failure, g_free);
    return run(target, script, "", seconds, recording, error);
}

unsigned rk_recorded_line(const char *path) {
    return (unsigned)g_ascii_strtoull(strrchr(path, '-') + 1, NULL, 10);
}

void rk_recording_clear(rk_recording *recording) {
    if (recording->scratch)
        rk_remove_tree(recording->scratch);
    g_free(recording->scratch);
    g_strfreev(recording->paths);
    g_strfreev(recording->unrecorded);
    g_free(recording->failure);
}
