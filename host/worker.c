#include "host/worker.h"

#include "harnesses/engines/channel.h"
#include "host/files/tree.h"
#include "host/home.h"
#include "probes/report.h"

#include <rankle/loaded.h>

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_LOG = 256 << 10 };

struct rk_worker {
    const rk_target *target;
    GPtrArray *arguments;
    GPid pid;
    int channel, board_file, log;
    rk_board *board;
    rk_worker *against;
    char *version, *coverage_note, *scratch;
    bool has_child, fuzzes;
};

static bool fail(GError **error, const rk_worker *worker, const char *why) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "%s: %s", worker->target->label, why);
    return false;
}

const char *rk_worker_log(const rk_worker *worker, rk_arena *arena) {
    off_t end = lseek(worker->log, 0, SEEK_END), length = MIN(MAX(end, 0), LONGEST_LOG);
    char *text = rk_arena_take(arena, (size_t)length + 1);
    ssize_t got = pread(worker->log, text, (size_t)length, end - length);
    for (ssize_t i = 0; i < got; i++)
        if (!text[i])
            text[i] = ' ';
    return text;
}

/* A group of its own keeps Ctrl-C from the worker, so that the command decides how it ends. */
static void detach(void *worker) {
    /* A library's coverage depends on addresses, as in a hash table of pointers, and would make a seed's run
     * differ each time. A container may refuse this. */
    if (((const rk_worker *)worker)->fuzzes)
        personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* The user's other options hold, such as suppressions. These would hide a report from triage. */
static char **with_readable_reports(char **environment) {
    static const char *const names[] = {"ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *given = g_environ_getenv(environment, names[i]);
        if (!given)
            continue;
        g_autofree char *options = g_strconcat(
            given, ":log_path=stderr:halt_on_error=1:abort_on_error=1:symbolize=0:color=never", NULL);
        environment = g_environ_setenv(environment, names[i], options, TRUE);
    }
    return environment;
}

static GPid spawn(const rk_worker *worker, GPtrArray *arguments, char **settings, int channel, int output,
                  GError **error) {
    g_auto(GStrv) environment = with_readable_reports(g_get_environ());
    environment = g_environ_unsetenv(environment, RK_LOAD_VARIABLE);
    char **lists[] = {worker->target->environment, worker->target->opinions, settings};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char **setting = lists[i]; setting && *setting; setting++) {
            g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
            environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
        }
    environment = g_environ_setenv(environment, "RANKLE_SCRATCH", worker->scratch, TRUE);
    const int sources[] = {channel, worker->board_file, worker->log,
                           worker->against ? worker->against->channel : -1};
    const int targets[] = {RK_CHANNEL_FD, RK_BOARD_FD, RK_LOG_FD, RK_AGAINST_FD};
    GPid pid = 0;
    g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)arguments->pdata, (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_STDIN_FROM_DEV_NULL, detach, (void *)worker,
        -1, output, output, sources, targets, worker->against ? 4 : 3, &pid, NULL, NULL, NULL, error);
    return pid;
}

static GPtrArray *arguments_for(const rk_target *target, const rk_worker_options *options) {
    GPtrArray *arguments = g_ptr_array_new_null_terminated(8, g_free, TRUE);
    g_autofree char *templates = rk_home_path("share/rankle/templates");
    g_ptr_array_add(arguments, rk_home_path(target->sanitized ? "lib/rankle/rankle-worker-sanitized"
                                                              : "lib/rankle/rankle-worker"));
    g_ptr_array_add(arguments, g_strconcat("-p", target->plugin, NULL));
    g_ptr_array_add(arguments, g_strconcat("-t", templates, NULL));
    if (options->folder)
        g_ptr_array_add(arguments, g_strconcat("-f", options->folder, NULL));
    if (options->coverage)
        g_ptr_array_add(arguments, g_strdup("-c"));
    if (options->against)
        g_ptr_array_add(arguments, g_strdup("-g"));
    return arguments;
}

static bool open_shared_files(rk_worker *worker, int *far_end) {
    int ends[2];
    worker->board_file = memfd_create("rankle-board", MFD_CLOEXEC);
    worker->log = memfd_create("rankle-log", MFD_CLOEXEC);
    if (ftruncate(worker->board_file, sizeof *worker->board) != 0 ||
        fcntl(worker->log, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    worker->channel = ends[0];
    *far_end = ends[1];
    void *board =
        mmap(NULL, sizeof *worker->board, PROT_READ | PROT_WRITE, MAP_SHARED, worker->board_file, 0);
    worker->board = board == MAP_FAILED ? NULL : board;
    return worker->board != NULL;
}

static bool fail_with_log(GError **error, const rk_worker *worker, const char *what) {
    RK_SCOPED_ARENA(arena);
    g_autofree char *log = g_utf8_make_valid(rk_worker_log(worker, &arena), -1);
    char *gave_up = strstr(log, RK_REPORT_PREFIX RK_REPORT_GAVE_UP);
    if (gave_up)
        return fail(error, worker, g_strdelimit(gave_up + strlen(RK_REPORT_PREFIX), "\n", '\0'));
    g_autofree char *why =
        g_strdup_printf("%s%s%.300s", what, *log ? ": " : "", g_strdelimit(g_strstrip(log), "\r\n", ' '));
    return fail(error, worker, why);
}

static bool has_room_for_sanitizer(void) {
    static const rlim_t needed = (rlim_t)21 << 40;
    struct rlimit space, data;
    return getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           MIN(space.rlim_cur, data.rlim_cur) >= needed;
}

static bool make_scratch(rk_worker *worker, GError **error) {
    g_autofree char *made = g_dir_make_tmp("rankle-worker-XXXXXX", NULL);
    if (!made)
        return fail(error, worker, "cannot make a temporary folder; TMPDIR chooses where");
    worker->scratch = g_canonicalize_filename(made, NULL);
    return true;
}

static bool launch(rk_worker *worker, GError **error) {
    if (worker->target->sanitized && !has_room_for_sanitizer())
        return fail(
            error, worker,
            "it is built with AddressSanitizer, which cannot run under `ulimit -v` or `ulimit -d`; lift "
            "the limit, or use a build without the sanitizer");
    if (!make_scratch(worker, error))
        return false;
    int far_end = -1;
    if (!open_shared_files(worker, &far_end))
        return fail(error, worker, g_strerror(errno));
    worker->pid = spawn(worker, worker->arguments, NULL, far_end, worker->log, error);
    close(far_end);
    if (!worker->pid)
        return false;
    RK_SCOPED_ARENA(arena);
    const Rk__Pb__Reply *greeting = rk_channel_receive(worker->channel, &arena, &rk__pb__reply__descriptor);
    if (!greeting)
        return fail_with_log(error, worker, "the library died while it was loading");
    if (greeting->status != RK_OK)
        return fail(error, worker, greeting->message);
    worker->version = g_utf8_make_valid(greeting->version, -1);
    worker->coverage_note = *greeting->message ? g_strdup(greeting->message) : NULL;
    return true;
}

rk_worker *rk_worker_start(const rk_target *target, const rk_worker_options *options, GError **error) {
    g_autoptr(rk_worker) worker = g_new(rk_worker, 1);
    *worker = (rk_worker){.target = target,
                          .arguments = arguments_for(target, options),
                          .channel = -1,
                          .board_file = -1,
                          .log = -1,
                          .fuzzes = options->coverage};
    if (options->against &&
        !(worker->against = rk_worker_start(options->against, &(rk_worker_options){0}, error)))
        return NULL;
    return launch(worker, error) ? g_steal_pointer(&worker) : NULL;
}

void rk_worker_stop(rk_worker *worker) {
    if (!worker)
        return;
    if (worker->pid) {
        kill(-worker->pid, SIGKILL);
        waitpid(worker->pid, NULL, 0);
    }
    rk_worker_stop(worker->against);
    if (worker->scratch)
        rk_remove_tree(worker->scratch);
    g_free(worker->scratch);
    if (worker->board)
        munmap(worker->board, sizeof *worker->board);
    close(worker->channel);
    close(worker->board_file);
    close(worker->log);
    g_ptr_array_unref(worker->arguments);
    g_free(worker->version);
    g_free(worker->coverage_note);
    g_free(worker);
}

const rk_target *rk_worker_target(const rk_worker *worker) {
    return worker->target;
}

const char *rk_worker_version(const rk_worker *worker) {
    return worker->version;
}

const char *rk_worker_coverage_note(const rk_worker *worker) {
    return worker->coverage_note;
}

rk_board *rk_worker_board(const rk_worker *worker) {
    return worker->board;
}

static const Rk__Pb__Reply *exchange(rk_worker *worker, rk_arena *arena, const Rk__Pb__Command *command,
                                     GError **error) {
    const Rk__Pb__Reply *reply = rk_channel_ask(worker->channel, arena, command);
    if (!reply)
        fail_with_log(error, worker, "the worker died");
    worker->has_child = reply && !reply->ended;
    return reply;
}

bool rk_worker_retire_child(rk_worker *worker, GError **error) {
    if (!worker->has_child)
        return true;
    RK_SCOPED_ARENA(arena);
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.kind = RK__PB__COMMAND__KIND__RETIRE;
    return exchange(worker, &arena, &command, error) != NULL;
}

const Rk__Pb__Reply *rk_worker_ask(rk_worker *worker, rk_arena *arena, const Rk__Pb__Command *command,
                                   GError **error) {
    bool fuzzes = command->kind == RK__PB__COMMAND__KIND__FUZZ;
    if (fuzzes && !rk_worker_retire_child(worker, error))
        return NULL;
    const Rk__Pb__Reply *reply = exchange(worker, arena, command, error);
    if (!reply || command->kind == RK__PB__COMMAND__KIND__RUN)
        return reply;
    if (reply->status != RK_OK)
        return fail(error, worker, reply->message), NULL;
    if (reply->ended && !fuzzes)
        return fail_with_log(error, worker, "the plug-in died"), NULL;
    return reply;
}

static Rk__Pb__Command command_for(Rk__Pb__Command__Kind kind, rk_bytes item) {
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.kind = kind;
    command.item = rk_binary_of(item);
    return command;
}

static rk_run death_of(const rk_worker *worker, rk_arena *arena, int wait_status) {
    rk_board *board = worker->board;
    rk_run run = {.died = true, .wait_status = wait_status, .log = rk_worker_log(worker, arena)};
    size_t size = board->judging ? board->oracle_call : 0;
    rk_case *call = RK_NEW(arena, rk_case, 1);
    run.died_in = size ? RK_IN_ORACLES_CALL : board->judging ? RK_IN_ORACLE : RK_IN_CASE;
    if (size && size <= sizeof board->current &&
        rk_case_unpack(arena, (rk_bytes){board->current, size}, call, NULL) == RK_OK)
        run.oracles_call = call;
    board->judging = false;
    board->oracle_call = 0;
    return run;
}

bool rk_worker_run(rk_worker *worker, rk_arena *arena, const rk_case *item, const rk_run_options *options,
                   rk_run *run, GError **error) {
    Rk__Pb__Command command = command_for(RK__PB__COMMAND__KIND__RUN, rk_case_pack(arena, item));
    command.trace = options->trace;
    command.trace_reads = options->trace_reads;
    command.no_outputs = options->no_outputs;
    command.quick = options->quick;
    command.oracles = options->oracles;
    command.milliseconds = options->milliseconds;
    command.cap = options->cap;
    command.reference_budget = options->reference_budget;
    if (options->fresh && !rk_worker_retire_child(worker, error))
        return false;
    const Rk__Pb__Reply *reply = rk_worker_ask(worker, arena, &command, error);
    if (!reply)
        return false;
    if (reply->ended)
        *run = death_of(worker, arena, reply->wait_status);
    else
        *run = (rk_run){.status = (rk_status)reply->status,
                        .message = reply->message,
                        .outputs = rk_unpack_arrays(arena, reply->item),
                        .compared = reply->compared,
                        .lenient = reply->lenient,
                        .second_silent = reply->second_silent,
                        .wrong = rk_unpack_wrong(arena, reply->wrong)};
    return true;
}

char *rk_worker_build(rk_worker *worker, GError **error) {
    RK_SCOPED_ARENA(arena);
    Rk__Pb__Command command = command_for(RK__PB__COMMAND__KIND__BUILD, (rk_bytes){0});
    /* A case may have loaded more. */
    const Rk__Pb__Reply *reply =
        rk_worker_retire_child(worker, error) ? rk_worker_ask(worker, &arena, &command, error) : NULL;
    return reply ? g_strdup_printf("%016" G_GINT64_MODIFIER "x", reply->build) : NULL;
}

rk_run rk_worker_reference(rk_worker *worker, rk_arena *arena, const rk_case *item) {
    Rk__Pb__Command command = command_for(RK__PB__COMMAND__KIND__REFERENCE, rk_case_pack(arena, item));
    const Rk__Pb__Reply *reply = exchange(worker, arena, &command, NULL);
    if (!reply || reply->ended)
        return (rk_run){.status = RK_UNSUPPORTED, .message = ""};
    return (rk_run){.status = (rk_status)reply->status,
                    .message = reply->message,
                    .outputs = rk_unpack_arrays(arena, reply->item),
                    .compared = reply->compared};
}

static bool ask_for_case(rk_worker *worker, rk_arena *arena, const Rk__Pb__Command *command, rk_case *item,
                         GError **error) {
    const Rk__Pb__Reply *reply = rk_worker_ask(worker, arena, command, error);
    rk_message why;
    return reply && (rk_case_unpack(arena, rk_bytes_of(reply->item), item, &why) == RK_OK ||
                     fail(error, worker, why.text));
}

bool rk_worker_decode(rk_worker *worker, rk_arena *arena, const char *name, rk_bytes bytes, rk_case *item,
                      GError **error) {
    Rk__Pb__Command command = command_for(RK__PB__COMMAND__KIND__DECODE, bytes);
    command.name = (char *)name;
    return ask_for_case(worker, arena, &command, item, error);
}

bool rk_worker_lower(rk_worker *worker, rk_arena *arena, const rk_case *item, rk_case *native,
                     GError **error) {
    Rk__Pb__Command command = command_for(RK__PB__COMMAND__KIND__LOWER, rk_case_pack(arena, item));
    return ask_for_case(worker, arena, &command, native, error);
}

GHashTable *rk_worker_reproduce(rk_worker *worker, const rk_case *item, const rk_wrong *wrong,
                                GError **error) {
    RK_SCOPED_ARENA(arena);
    Rk__Pb__Command command = command_for(RK__PB__COMMAND__KIND__REPRODUCE, rk_case_pack(&arena, item));
    command.wrong = rk_pack_wrong(&arena, wrong);
    const Rk__Pb__Reply *reply = rk_worker_ask(worker, &arena, &command, error);
    if (!reply)
        return NULL;
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < reply->n_files; i++)
        g_hash_table_insert(files, g_path_get_basename(reply->files[i]->name),
                            g_bytes_new(reply->files[i]->content.data, reply->files[i]->content.len));
    return files;
}

GPid rk_worker_spawn_afl(rk_worker *worker, char **arguments, char **settings, const char *command_file,
                         int log, GError **error) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_null_terminated(32, NULL, TRUE);
    for (char **argument = arguments; *argument; argument++)
        g_ptr_array_add(all, *argument);
    g_ptr_array_add(all, "--");
    g_ptr_array_extend(all, worker->arguments, NULL, NULL);
    g_ptr_array_add(all, "-a");
    g_ptr_array_add(all, (char *)command_file);
    /* This worker has no channel; the log stands in for one. */
    return spawn(worker, all, settings, worker->log, log, error);
}
