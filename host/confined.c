#include "host/confined.h"

#include "host/home.h"
#include "probes/sandbox.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>

enum { LONGEST_LINE = 300 };

typedef struct child {
    const rk_confinement *confinement;
    pid_t parent;
} child;

static struct itimerval timer_of(int64_t milliseconds) {
    return (struct itimerval){.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
}

static void confine(void *context) {
    const child *self = context;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != self->parent)
        _exit(127);
    /* Ctrl-C asks Rankle to finish the finding in hand, which needs this process. */
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (self->confinement->memory)
        setrlimit(RLIMIT_DATA, &(struct rlimit){self->confinement->memory, self->confinement->memory});
    rk_message message;
    if (rk_sandbox_enter((const char *[]){self->confinement->folder, NULL}, &message) != RK_OK) {
        dprintf(STDERR_FILENO, "%s\n", message.text);
        _exit(127);
    }
    int64_t limit = self->confinement->milliseconds;
    struct itimerval working = timer_of(limit), waiting = timer_of(limit * RK_PATIENCE);
    setitimer(ITIMER_PROF, &working, NULL);
    setitimer(ITIMER_REAL, &waiting, NULL);
}

static void append_to_list(GSubprocessLauncher *launcher, const char *name, const char *item) {
    const char *others = g_subprocess_launcher_getenv(launcher, name);
    g_autofree char *value = others && *others ? g_strconcat(others, ":", item, NULL) : g_strdup(item);
    g_subprocess_launcher_setenv(launcher, name, value, TRUE);
}

GSubprocess *rk_confined_start(char **arguments, char **settings, const rk_confinement *confinement,
                               GError **error) {
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        confinement->piped ? G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE
                           : G_SUBPROCESS_FLAGS_STDERR_MERGE);
    /* GLib does not truncate the file. */
    unlink(confinement->output);
    if (confinement->piped)
        g_subprocess_launcher_set_stderr_file_path(launcher, confinement->output);
    else
        g_subprocess_launcher_set_stdout_file_path(launcher, confinement->output);
    g_subprocess_launcher_set_cwd(launcher, confinement->folder);
    g_subprocess_launcher_setenv(launcher, "TMPDIR", confinement->folder, TRUE);
    for (char **setting = settings; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        g_subprocess_launcher_setenv(launcher, parts[0], parts[1], TRUE);
    }
    /* The loader splits LD_PRELOAD at spaces, but not its search path. */
    g_autofree char *libraries = rk_home_path("lib/rankle");
    append_to_list(launcher, "LD_LIBRARY_PATH", libraries);
    append_to_list(launcher, "LD_PRELOAD", "librankle-temporary.so");
    child self = {confinement, getpid()};
    g_subprocess_launcher_set_child_setup(launcher, confine, &self, NULL);
    return g_subprocess_launcher_spawnv(launcher, (const char *const *)arguments, error);
}

bool rk_confined_run(char **arguments, char **settings, const rk_confinement *confinement, int *wait_status,
                     GError **error) {
    g_autoptr(GSubprocess) process = rk_confined_start(arguments, settings, confinement, error);
    if (!process || !g_subprocess_wait(process, NULL, error))
        return false;
    *wait_status = g_subprocess_get_status(process);
    return true;
}

char *rk_confined_output(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0, kept = MIN(size, RK_LONGEST_OUTPUT);
    return g_utf8_make_valid(size ? g_mapped_file_get_contents(file) + size - kept : "", (gssize)kept);
}

char *rk_last_line(const char *output) {
    g_autofree char *text = g_strchomp(g_strdup(output));
    const char *line = strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
    return g_utf8_make_valid(line, (gssize)MIN(strlen(line), LONGEST_LINE));
}
