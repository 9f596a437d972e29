/* AFL++'s fork server protocol, in persistent mode. We speak it ourselves because the server must outlive
 * crashes with the library loaded and its coverage kept, and because the map is ours to fill. The child
 * answers afl-fuzz itself, and the server only steps in when it has died: that halves the switches between
 * processes, which cost more than most cases. */
#include "harnesses/engines/engines.h"
#include "harnesses/engines/graph_loop.h"
#include "harnesses/search/features.h"
#include "probes/coverage.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FROM_AFL = 198, TO_AFL = 199, COUNTER_BYTES = 1 << 14, MAP_BYTES = COUNTER_BYTES + RK_FEATURE_BYTES };
/* The greeting's bits: there are options, and one of them is the map's size. */
static const uint32_t GREETING = 0x80000001 | 0x40000000 | (MAP_BYTES - 1) << 1;

static void step(rk_loop *loop, rk_bytes input) {
    if (loop->subject.is_graph) {
        rk_graph_loop_step(loop, input);
        return;
    }
    rk_arena_reset(&loop->arena);
    rk_case item = rk_decode(&loop->arena, &loop->subject, input);
    rk_loop_step(loop, input, &item, false);
}

/* The way through afl-fuzz takes as long as several cases, so siblings get as much time. The first calls
 * have none: afl-fuzz gives up if all of its inputs seem to crash. */
static void run_siblings(rk_loop *loop, uint64_t time_away) {
    enum { FIRST_CASES = 256, LONGEST_AWAY = 200000 };
    static uint8_t unseen[COUNTER_BYTES];
    if (loop->search.steps < FIRST_CASES || loop->subject.is_graph)
        return;
    rk_siblings_earn(&loop->siblings, time_away < LONGEST_AWAY ? time_away : LONGEST_AWAY);
    for (rk_case item; rk_arena_reset(&loop->arena), rk_siblings_next(&loop->siblings, &loop->search, &item);)
        rk_loop_step(loop, rk_case_pack(&loop->arena, &item), &item, false);
    rk_coverage_collect(unseen, sizeof unseen);
}

static bool tell(uint32_t word) {
    return write(TO_AFL, &word, sizeof word) == sizeof word;
}

static bool is_asked(void) {
    uint32_t word;
    return read(FROM_AFL, &word, sizeof word) == sizeof word;
}

/* What afl-fuzz waits for. For each case it gets the id of a process, and then its status. */
typedef enum debt { NOTHING, PROCESS_ID, STATUS } debt;

/* afl-fuzz has asked for the first case. */
static _Noreturn void run_cases(rk_loop *loop, uint8_t *map, volatile debt *owed) {
    static uint8_t input[RK_LONGEST_INPUT];
    uint32_t self = (uint32_t)getpid();
    rk_loop_enter(loop);
    if (loop->subject.is_graph)
        rk_graph_loop_enter(loop);
    rk_coverage_collect(map, COUNTER_BYTES);
    for (uint64_t left = rk_nanoseconds(); tell(self);) {
        *owed = STATUS;
        uint64_t time_away = rk_nanoseconds() - left;
        ssize_t size = pread(STDIN_FILENO, input, sizeof input, 0);
        rk_bytes bytes = {input, size > 0 ? (size_t)size : 0};
        memset(rk_features, 0, sizeof rk_features);
        memset(map, 0, COUNTER_BYTES);
        step(loop, bytes);
        rk_coverage_collect(map, COUNTER_BYTES);
        memcpy(map + COUNTER_BYTES, rk_features, sizeof rk_features);
        /* AFL++ refuses an empty map, which a skipped case would leave. */
        map[0] = 1;
        run_siblings(loop, time_away);
        left = rk_nanoseconds();
        *owed = NOTHING;
        /* To afl-fuzz, a child that goes on has stopped itself. */
        if (!tell(W_STOPCODE(SIGSTOP)) || !is_asked())
            break;
        *owed = PROCESS_ID;
    }
    _exit(0);
}

static rk_status open_loop(rk_loop *loop, rk_host *host, rk_arena *arena, const char *command_file,
                           rk_message *message) {
    enum { LONGEST_COMMAND = 1 << 20 };
    rk_arena_reset(arena);
    uint8_t *bytes = rk_arena_take(arena, LONGEST_COMMAND);
    int file = open(command_file, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, bytes, LONGEST_COMMAND);
    if (file >= 0)
        close(file);
    const Rk__Pb__Command *command =
        size < 0 ? NULL
                 : rk_wire_unpack(arena, &rk__pb__command__descriptor, (rk_bytes){bytes, (size_t)size});
    if (!command || !command->burst)
        return RK_FAIL(message, RK_INVALID, "%s holds no command", command_file);
    return rk_loop_open(loop, host, arena, command, message);
}

rk_status rk_serve_afl(rk_host *host, const char *command_file, rk_message *message) {
    const char *id = getenv("__AFL_SHM_ID");
    uint8_t *map = id ? shmat((int)strtol(id, NULL, 10), NULL, 0) : NULL;
    if (!map || (intptr_t)map == -1 || !tell(GREETING))
        return RK_FAIL(message, RK_INVALID, "afl-fuzz is not there");
    volatile debt *owed = mmap(NULL, sizeof *owed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (owed == MAP_FAILED)
        return RK_FAIL(message, RK_NO_MEMORY, "no memory to share with a child");
    fcntl(FROM_AFL, F_SETFD, FD_CLOEXEC);
    fcntl(TO_AFL, F_SETFD, FD_CLOEXEC);
    RK_SCOPED_ARENA(arena);
    rk_loop loop;
    while (is_asked()) {
        RK_TRY(open_loop(&loop, host, &arena, command_file, message));
        *owed = PROCESS_ID;
        pid_t child = rk_host_fork(host);
        if (child == 0)
            run_cases(&loop, map, owed);
        int status = rk_host_wait(child);
        /* afl-fuzz kills the child when it ends; the case in hand is not to blame. */
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
            host->board->size = 0;
        rk_loop_note_end(&loop);
        if (*owed == PROCESS_ID && !tell((uint32_t)child))
            break;
        /* A sanitizer exits, but to AFL++ only a signal is a crash. */
        if (*owed != NOTHING && !tell(WIFEXITED(status) ? SIGABRT : (uint32_t)status))
            break;
    }
    return RK_OK;
}
