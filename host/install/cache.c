#include "host/install/cache.h"

#include "host/confined.h"
#include "host/files/tree.h"
#include "host/install/seal.h"
#include "host/text/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

static char *cache_path(const char *kind) {
    const char *chosen = g_getenv("RANKLE_CACHE");
    g_autofree char *path = chosen && *chosen
                                ? g_build_filename(chosen, kind, NULL)
                                : g_build_filename(g_get_user_cache_dir(), "rankle", kind, NULL);
    return g_canonicalize_filename(path, NULL);
}

static int take_lock(const char *parent, const char *folder, GError **error) {
    g_autofree char *path = g_strconcat(folder, ".lock", NULL);
    int lock = g_mkdir_with_parents(parent, 0777) == 0 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    if (lock >= 0 && errno == EWOULDBLOCK) {
        rk_say(stderr, "Waiting for another process to finish %s", folder);
        if (flock(lock, LOCK_EX) == 0)
            return lock;
    }
    rk_refuse(error, "cannot write to the cache %s: %s; RANKLE_CACHE chooses another", parent,
              g_strerror(errno));
    if (lock >= 0)
        close(lock);
    return -1;
}

/* A conda environment cannot be moved, so a folder is made in place, and sealed last. */
char *rk_cache_folder(const char *kind, const char *name, const char *sample, rk_cache_maker *make,
                      const void *context, GError **error) {
    g_autofree char *parent = cache_path(kind);
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    if (rk_seal_check(folder, sample) == RK_SEAL_WHOLE)
        return g_steal_pointer(&folder);
    int lock = take_lock(parent, folder, error);
    if (lock < 0)
        return NULL;
    rk_seal_state state = rk_seal_check(folder, sample);
    if (state == RK_SEAL_BROKEN)
        rk_complain("%s is damaged, and is made again", folder);
    bool whole = state == RK_SEAL_WHOLE;
    if (!whole) {
        rk_remove_tree(folder);
        whole = make(folder, context, error) && rk_seal_write(folder, sample, error);
    }
    if (!whole)
        rk_remove_tree(folder);
    close(lock);
    return whole ? g_steal_pointer(&folder) : NULL;
}

/* A program that outlived its lock would write into the next attempt's folder. */
static void die_with_parent(gpointer unused) {
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* The line of a log that best says what went wrong, or NULL. */
static char *complaint(const char *log) {
    static const char *const patterns[] = {"\\w.*(does not exist|nothing provides|undefined reference).*",
                                           "\\w.*error.*", "\\w.*(?=\\s*\\z)"};
    g_autofree char *bytes = NULL;
    if (!g_file_get_contents(log, &bytes, NULL, NULL))
        return NULL;
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GRegex) regex = g_regex_new(patterns[i], G_REGEX_CASELESS, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex, text, 0, &match))
            return g_match_info_fetch(match, 0);
    }
    return NULL;
}

static bool finish(GSubprocess *child, GError **cause, const char *log, const char *failure, GError **error) {
    if (!child)
        return rk_refuse(error, "%s: %s", failure, (*cause)->message);
    if (g_subprocess_wait_check(child, NULL, cause))
        return true;
    g_autofree char *line = complaint(log);
    return rk_refuse(error, "%s: %.300s (see %s)", failure, line ? line : (*cause)->message, log);
}

bool rk_cache_run(const char *folder, char **argv, const char *failure, GError **error) {
    g_autofree char *log = g_strconcat(folder, ".log", NULL);
    remove(log);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_stdout_file_path(launcher, log);
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, NULL, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GSubprocess) child = g_subprocess_launcher_spawnv(launcher, (const char *const *)argv, &cause);
    return finish(child, &cause, log, failure, error);
}

bool rk_cache_run_confined(const char *folder, char **argv, char **settings, const char *failure,
                           GError **error) {
    g_autofree char *log = g_strconcat(folder, ".log", NULL);
    g_autofree char *temporary = g_build_filename(folder, ".temporary", NULL);
    if (!rk_make_folder(temporary, error))
        return false;
    g_auto(GStrv) all = g_environ_setenv(g_strdupv(settings), "TMPDIR", temporary, TRUE);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GSubprocess) child =
        rk_confined_start(argv, all, &(rk_confinement){.folder = folder, .output = log}, &cause);
    bool succeeded = finish(child, &cause, log, failure, error);
    rk_remove_tree(temporary);
    return succeeded;
}
