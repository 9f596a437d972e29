#include "harnesses/engines/host.h"

#include "harnesses/engines/opinion.h"
#include "harnesses/engines/scratch.h"
#include "harnesses/engines/watched.h"
#include "harnesses/oracles/references/worker/function_call.h"
#include "probes/comparisons.h"
#include "probes/coverage.h"
#include "probes/report.h"
#include "probes/sandbox.h"
#include "probes/watchdog.h"

#include <rankle/loaded.h>

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WARM_UP_MILLISECONDS = 30000, AGAINST_MILLISECONDS = 1000 };

static void begin_case(const rk_checker_settings *settings) {
    rk_checker_begin(settings);
    rk_watchdog_enter();
}

static rk_checker_usage end_case(void) {
    rk_watchdog_leave();
    rk_checker_usage usage = rk_checker_end();
    /* Such a case has not passed. If earlier ones took the slots, it gets them in the next child. */
    if (rk_checker_missed_a_block())
        _exit(1);
    return usage;
}

static bool run_against(void *context, rk_arena *arena, const rk_case *item, rk_arrays *outputs) {
    const rk_host *host = context;
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.item = rk_binary_of(rk_case_pack(arena, item));
    command.cap = host->executor.settings.cap;
    command.milliseconds = AGAINST_MILLISECONDS;
    command.quick = true;
    const Rk__Pb__Reply *reply = rk_channel_ask(RK_AGAINST_FD, arena, &command);
    if (!reply || reply->ended || reply->status != RK_OK)
        return false;
    *outputs = rk_unpack_arrays(arena, reply->item);
    return true;
}

/* Most libraries finish starting up in their first call. `min` is an operator that they all have; operands of
 * unequal `extent` take the path of a rejection. */
static void warm_up(const rk_host *host, int64_t extent) {
    RK_SCOPED_ARENA(arena);
    rk_case item = {.op = "onnx::Min", .opset = 13};
    rk_array left = rk_array_new(&arena, RK_FLOAT32, RK_SHAPE(2)),
             right = rk_array_new(&arena, RK_FLOAT32, RK_SHAPE(extent));
    rk_case_add_input(&arena, &item, &left);
    rk_case_add_input(&arena, &item, &right);
    rk_outcome outcome;
    rk_watchdog_start(WARM_UP_MILLISECONDS);
    rk_execute(&host->executor, &arena, &item, &outcome);
}

pid_t rk_host_fork(rk_host *host) {
    pid_t parent = getpid();
    rk_coverage_catch_up();
    rk_host_clear_log();
    rk_scratch_sweep();
    pid_t child = fork();
    if (child < 0)
        err(2, "fork");
    if (child > 0)
        return child;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(2);
    if (host->warms)
        warm_up(host, 2);
    return 0;
}

int rk_host_wait(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == W_EXITCODE(2, 0) && rk_host_log_has(RK_REPORT_PREFIX RK_REPORT_GAVE_UP))
        _exit(2);
    return status;
}

bool rk_host_log_has(const char *mark) {
    char tail[16384];
    off_t end = lseek(RK_LOG_FD, 0, SEEK_END), length = end < (off_t)sizeof tail ? end : (off_t)sizeof tail;
    ssize_t got = pread(RK_LOG_FD, tail, (size_t)length, end - length);
    return got > 0 && memmem(tail, (size_t)got, mark, strlen(mark));
}

void rk_host_clear_log(void) {
    if (ftruncate(RK_LOG_FD, 0) != 0)
        err(2, "cannot empty the log");
}

/* It also takes the start-up code's blocks out of every input's merit. */
static bool survives_warm_up(rk_host *host) {
    pid_t child = rk_host_fork(host);
    if (child == 0) {
        warm_up(host, 2);
        warm_up(host, 3);
        _exit(0);
    }
    return rk_host_wait(child) == 0;
}

static rk_status load(const char *path, const char *folder, const rk_plugin **plugin, rk_message *message) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return RK_FAIL(message, RK_INVALID, "%s", dlerror());
    const rk_plugin *(*entry)(void) = (const rk_plugin *(*)(void))dlsym(library, "rk_plugin_entry");
    *plugin = entry ? entry() : NULL;
    if (!*plugin || !(*plugin)->run || !(*plugin)->schemas || !(*plugin)->name)
        return RK_FAIL(message, RK_INVALID,
                       "%s is no plug-in: it needs rk_plugin_entry, with name, schemas and run", path);
    _Static_assert(RK_PLUGIN_ABI == 3 && sizeof **plugin == 112, "a plug-in that grows needs a new ABI");
    if ((*plugin)->abi != RK_PLUGIN_ABI)
        return RK_FAIL(message, RK_UNSUPPORTED,
                       "%s was built for plug-in ABI %d, and this Rankle has %d: rebuild it", path,
                       (*plugin)->abi, RK_PLUGIN_ABI);
    if (*rk_loaded_files() && !((*plugin)->abilities & RK_TAKES_FILES))
        return RK_FAIL(message, RK_UNSUPPORTED,
                       "it takes no custom operators; give --load the --target that the file was built for");
    return (*plugin)->load ? (*plugin)->load(folder, message) : RK_OK;
}

/* The module lies beside the worker. */
static rk_status load_functions(const rk_plugin *plugin, rk_message *message) {
    char program[PATH_MAX], path[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return RK_FAIL(message, RK_INVALID, "cannot find the worker's own folder: %s", strerror(errno));
    snprintf(path, sizeof path, "%s/librankle-functions.so", dirname(program));
    return rk_load_functions(plugin, path, message);
}

/* A library that found no room for a thread or a buffer would seem to have a bug. */
static rk_status check_room(rk_message *message) {
    size_t size = RK_REPLAY_CAP + RK_REPLAY_CAP / 2;
    void *room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return RK_FAIL(
            message, RK_NO_MEMORY,
            "cases need %zu MiB of address space beside the library; raise `ulimit -v` or `ulimit -d`",
            size >> 20);
    munmap(room, size);
    return RK_OK;
}

rk_status rk_host_open(rk_host *host, const rk_host_options *options, rk_message *message) {
    static const rk_probes probes = {begin_case, end_case, rk_checker_loading};
    static rk_arena lasting;
    *host = (rk_host){.plugin_folder = dirname(rk_arena_string(&lasting, options->plugin)),
                      .templates = options->templates};
    host->board = mmap(NULL, sizeof *host->board, PROT_READ | PROT_WRITE, MAP_SHARED, RK_BOARD_FD, 0);
    if (host->board == MAP_FAILED || dup2(RK_LOG_FD, STDOUT_FILENO) < 0 || dup2(RK_LOG_FD, STDERR_FILENO) < 0)
        return RK_FAIL(message, RK_INVALID, "a worker is started by the rankle command, not by hand");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    const char *scratch = rk_scratch_open();
    if (!scratch)
        return RK_FAIL(message, RK_INVALID, "cannot make a temporary folder: %s", strerror(errno));
    RK_TRY(rk_sandbox_enter((const char *[]){scratch, options->folder, NULL}, message));
    rk_checker_install();

    const rk_plugin *plugin;
    RK_TRY(load(options->plugin, host->plugin_folder, &plugin, message));
    host->executor = (rk_executor){
        .catalog = rk_catalog_open(&lasting, plugin), .probes = &probes, .budget = RK_MAX_BYTES};
    host->judge = (rk_judge){
        .executor = &host->executor, .against = options->against ? run_against : NULL, .context = host};
    if (!options->coverage ||
        rk_coverage_start(rk_watched_libraries(&lasting, plugin, options->plugin), message) == RK_OK)
        message->text[0] = '\0';
    RK_TRY(load_functions(plugin, message));
    RK_TRY(check_room(message));
    rk_opinions_open();
    rk_scratch_keep();
    fflush(NULL);
    host->warms = survives_warm_up(host);
    rk_comparisons_ignore_known();
    return RK_OK;
}
