/* A turn under AFL++: afl-fuzz drives a worker of its own, while this thread triages what that reports. */
#include "campaign/turn.h"
#include "host/files/read.h"
#include "host/home.h"
#include "host/text/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 20000, PATIENCE_POLLS = 250 };

static bool write_command(rk_turn *turn, const char *path, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_bytes packed = rk_wire_pack(&arena, &rk_turn_command(turn, &arena)->base);
    return g_file_set_contents_full(path, (const char *)packed.data, (gssize)packed.size,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

/* afl-fuzz needs one input that does not crash, so a few streams of choices stand beside the corpus. */
static bool write_inputs(rk_turn *turn, const char *folder, GError **error) {
    if (!rk_make_folder(folder, error))
        return false;
    for (int i = 0; i < 8; i++) {
        uint8_t bytes[256] = {0};
        size_t size = i ? rk_random_choices(&turn->job->choices, bytes, sizeof bytes) : 1;
        g_autofree char *path = g_strdup_printf("%s/choices-%d", folder, i);
        if (!g_file_set_contents_full(path, (const char *)bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666,
                                      error))
            return false;
    }
    g_auto(GStrv) names = rk_list_folder(turn->corpus);
    for (char **name = names; *name; name++) {
        g_autofree char *from = g_build_filename(turn->corpus, *name, NULL),
                        *to = g_build_filename(folder, *name, NULL);
        g_autofree char *bytes = NULL;
        gsize size;
        if (g_file_get_contents(from, &bytes, &size, NULL) &&
            !g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, error))
            return false;
    }
    return true;
}

static GPid start(rk_turn *turn, const char *command_file, const char *log_path, GError **error) {
    const rk_campaign_options *plan = &turn->job->campaign->options;
    g_autofree char *inputs = g_build_filename(turn->folder, "in", NULL),
                    *outputs = g_build_filename(turn->folder, "afl", NULL);
    g_autofree char *seed = g_strdup_printf("%u", (unsigned)rk_choose(&turn->job->choices, INT32_MAX));
    g_autofree char *library = rk_home_path("lib/rankle/librankle-mutator.so");
    g_autofree char *mutator = g_strconcat("AFL_CUSTOM_MUTATOR_LIBRARY=", library, NULL);
    g_autofree char *operator= g_strconcat("RANKLE_OPERATOR=", turn->name, NULL);
    /* Our watchdog ends a slow case long before afl-fuzz would. It insists on the sanitizers' settings. */
    char *arguments[] = {"afl-fuzz", "-i", inputs,  "-o", outputs, "-s",
                         seed,       "-t", "60000", "-m", "none",  NULL};
    char *settings[] = {"AFL_NO_UI=1",
                        "AFL_QUIET=1",
                        "AFL_NO_AFFINITY=1",
                        "AFL_SKIP_CPUFREQ=1",
                        "AFL_SKIP_BIN_CHECK=1",
                        "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
                        "AFL_FORKSRV_INIT_TMOUT=300000",
                        "AFL_DISABLE_TRIM=1",
                        "AFL_FAST_CAL=1",
                        "AFL_MAP_SIZE=65536",
                        "ASAN_OPTIONS=abort_on_error=1:symbolize=0",
                        "UBSAN_OPTIONS=symbolize=0",
                        "LSAN_OPTIONS=symbolize=0",
                        operator,
                        "RANKLE_BOARD=1",
                        plan->byte_level ? NULL : mutator,
                        "AFL_CUSTOM_MUTATOR_ONLY=1",
                        NULL};
    if (!write_inputs(turn, inputs, error) || !write_command(turn, command_file, error))
        return 0;
    int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return rk_refuse(error, "%s: %s", log_path, g_strerror(errno));
    GPid pid = rk_worker_spawn_afl(turn->job->worker, arguments, settings, command_file, log, error);
    close(log);
    return pid;
}

static void stop(GPid pid) {
    kill(pid, SIGTERM);
    for (int polls = 0; waitpid(pid, NULL, WNOHANG) == 0; polls++) {
        if (polls == PATIENCE_POLLS)
            kill(pid, SIGKILL);
        g_usleep(POLL_MICROSECONDS);
    }
}

static bool explain_end(const rk_turn *turn, const char *log_path, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autofree char *log = NULL;
    const char *abort = g_file_get_contents(log_path, &log, NULL, NULL) ? strstr(log, "[-]") : NULL;
    return rk_refuse(error, "afl-fuzz ended early on %s: %.400s %.300s", turn->name, abort ? abort : "",
                     rk_worker_log(turn->job->worker, &arena));
}

bool rk_turn_with_afl(rk_turn *turn, GError **error) {
    g_autofree char *command_file = g_build_filename(turn->folder, "command.pb", NULL);
    g_autofree char *log_path = g_build_filename(turn->folder, "afl.log", NULL);
    GPid pid = start(turn, command_file, log_path, error);
    bool fine = pid != 0;
    while (fine && !rk_turn_is_over(turn)) {
        gint64 before = g_get_monotonic_time();
        g_usleep(POLL_MICROSECONDS);
        if (waitpid(pid, NULL, WNOHANG) != 0)
            return explain_end(turn, log_path, error);
        size_t triaged = 0;
        fine = rk_turn_harvest(turn, error) && rk_turn_triage(turn, &triaged, error) &&
               (!triaged || write_command(turn, command_file, error));
        rk_turn_book(turn, (double)(g_get_monotonic_time() - before) / G_USEC_PER_SEC);
    }
    if (pid)
        stop(pid);
    return fine && rk_turn_harvest(turn, error) && rk_turn_triage(turn, NULL, error);
}
