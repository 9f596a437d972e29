#include "harnesses/engines/opinion.h"

#include <rankle/names.h>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { MOST_OPINIONS = 8, MOST_STARTS = 3, LONGEST_MESSAGE = 192 << 10, MOST_OUTPUTS = 256 };
/* Milliseconds. The process has limits of its own, so these matter only if it is stuck as a whole. */
enum { PATIENCE = 600000, HURRIED_PATIENCE = 1000, LIFE_CHECK = 250 };
/* In a hurry they get one part in so many of the time, and may save it up for so many milliseconds. */
enum { TIME_SHARE = 8, SAVINGS = 2000 };
/* The descriptors that the process gets. */
enum { QUESTIONS_FD = 0, LOCK_FD = 3 };

/* What the worker's children hand on to the next. */
typedef struct progress {
    unsigned starts;
    uint64_t asked;  /* the number of the last question. A start is one too */
    bool is_awaited; /* its reply has not been read */
    double due;      /* when it may next be asked in a hurry */
} progress;

struct rk_opinion {
    const char *name;
    int near, far; /* packets, so that a child that dies leaves no half of a message */
    int file;      /* holds `state`, and is locked while the process lives */
    progress *state;
};

static rk_opinion opinions[MOST_OPINIONS];
static size_t opinion_count;
static bool is_hurried;

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void open_opinion(const char *name) {
    int ends[2], file = memfd_create("rankle-opinion", MFD_CLOEXEC);
    progress *state = ftruncate(file, sizeof *state) == 0
                          ? mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                          : MAP_FAILED;
    if (state != MAP_FAILED && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0)
        opinions[opinion_count++] = (rk_opinion){name, ends[0], ends[1], file, state};
}

void rk_opinions_open(void) {
    static char names[256];
    const char *declared = getenv("RANKLE_OPINIONS");
    snprintf(names, sizeof names, "%s", declared ? declared : "");
    for (char *rest = names, *name; opinion_count < MOST_OPINIONS && (name = strtok_r(rest, " ", &rest));)
        open_opinion(name);
}

void rk_opinions_hurry(bool hurried) {
    is_hurried = hurried;
}

rk_opinion *rk_opinion_named(const char *name) {
    for (size_t i = 0; i < opinion_count; i++)
        if (strcmp(opinions[i].name, name) == 0)
            return &opinions[i];
    return NULL;
}

const char *rk_opinion_setting(const rk_opinion *opinion, const char *key) {
    char variable[128];
    snprintf(variable, sizeof variable, "RANKLE_OPINION_%s_%s", opinion->name, key);
    return getenv(variable);
}

const char *rk_opinion_why_not(const rk_opinion *opinion, const char *op) {
    if (!rk_opinion_setting(opinion, "python"))
        return "the installation has no Python";
    if (opinion->state->starts > MOST_STARTS)
        return "its process does not start";
    const char *operators = rk_opinion_setting(opinion, "operators");
    return !operators || rk_name_in(operators, op) ? NULL : "it does not have the operator";
}

/* A descriptor that holds the lock, or -1 while the process does. */
static int take_lock(const rk_opinion *opinion) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", opinion->file);
    int lock = open(path, O_RDONLY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    close(lock);
    return -1;
}

static bool is_alive(const rk_opinion *opinion) {
    int lock = take_lock(opinion);
    if (lock >= 0)
        close(lock);
    return lock < 0;
}

/* It outlives this child, and ends when the worker's end of the socket closes. What it prints stays out of
 * the log, which is about the library under test. */
static void start(rk_opinion *opinion, int lock) {
    char number[32];
    snprintf(number, sizeof number, "%llu", (unsigned long long)++opinion->state->asked);
    const char *arguments[] = {rk_opinion_setting(opinion, "python"),
                               "-B",
                               rk_opinion_setting(opinion, "server"),
                               opinion->name,
                               number,
                               NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, opinion->far, QUESTIONS_FD);
    posix_spawn_file_actions_adddup2(&actions, lock, LOCK_FD);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    opinion->state->is_awaited = true;
    posix_spawn(&(pid_t){0}, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
}

typedef struct reader {
    const uint8_t *at, *end;
} reader;

static const void *take(reader *from, size_t size) {
    if (size > (size_t)(from->end - from->at))
        return NULL;
    from->at += size;
    return from->at - size;
}

static int64_t take_number(reader *from) {
    int64_t number = -1;
    const void *bytes = take(from, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return number;
}

/* Waits for the reply to the last question, which lasts until the next call. */
static bool await(rk_opinion *opinion, int patience, reader *reply) {
    static uint8_t message[LONGEST_MESSAGE];
    for (double end = milliseconds() + patience;;) {
        ssize_t size = recv(opinion->near, message, sizeof message, MSG_DONTWAIT);
        *reply = (reader){message, message + (size > 0 ? size : 0)};
        if (take_number(reply) == (int64_t)opinion->state->asked) {
            opinion->state->is_awaited = false;
            return true;
        }
        if (size > 0)
            continue;
        if (milliseconds() >= end || !is_alive(opinion))
            return false;
        poll(&(struct pollfd){.fd = opinion->near, .events = POLLIN}, 1, LIFE_CHECK);
    }
}

bool rk_opinion_is_ready(rk_opinion *opinion) {
    progress *state = opinion->state;
    if (is_hurried && milliseconds() < state->due)
        return false;
    int lock = take_lock(opinion);
    if (lock >= 0) {
        if (++state->starts <= MOST_STARTS)
            start(opinion, lock);
        close(lock);
    }
    return state->starts <= MOST_STARTS &&
           (!state->is_awaited || await(opinion, is_hurried ? 0 : PATIENCE, &(reader){0}));
}

static bool take_values(reader *from, rk_arena *arena, rk_dtype dtype, rk_shape shape, rk_array *array) {
    size_t size = (size_t)rk_shape_count(&shape) * rk_dtype_size(dtype);
    const void *values = take(from, size);
    if (values)
        *array = (rk_array){.dtype = dtype, .shape = shape, .values = rk_arena_copy(arena, values, size)};
    return values;
}

static bool take_output(reader *from, rk_arena *arena, rk_array *output, rk_array *doubts) {
    static const rk_dtype dtypes[] = {RK_NO_DTYPE, RK_FLOAT64, RK_COMPLEX128, RK_INT64, RK_UINT64};
    int64_t kind = take_number(from);
    if (kind == 0)
        return true;
    int64_t rank = take_number(from);
    if (kind < 0 || kind >= (int64_t)(sizeof dtypes / sizeof *dtypes) || rank < 0 || rank > RK_MAX_RANK)
        return false;
    rk_shape shape = {.rank = (int)rank};
    for (int axis = 0; axis < shape.rank; axis++)
        if ((shape.dims[axis] = take_number(from)) < 0)
            return false;
    int64_t count = rk_shape_count(&shape);
    return count >= 0 && count <= LONGEST_MESSAGE && take_values(from, arena, dtypes[kind], shape, output) &&
           take_values(from, arena, RK_FLOAT64, shape, doubts);
}

static bool take_answer(reader *from, rk_arena *arena, rk_opinion_answer *answer) {
    enum { REFUSAL = -1 };
    int64_t count = take_number(from);
    size_t left = (size_t)(from->end - from->at);
    if (count == REFUSAL && left >= sizeof count) {
        answer->refusal = memcpy(rk_arena_take(arena, left + 1), from->at, left);
        return true;
    }
    if (count <= 0 || count > MOST_OUTPUTS)
        return false;
    answer->outputs = (rk_arrays){RK_NEW(arena, rk_array, count), (size_t)count};
    answer->doubts = (rk_arrays){RK_NEW(arena, rk_array, count), (size_t)count};
    for (int64_t i = 0; i < count; i++)
        if (!take_output(from, arena, &answer->outputs.items[i], &answer->doubts.items[i]))
            return false;
    return true;
}

static void charge(progress *state, double began) {
    double earliest = began - SAVINGS;
    state->due = (state->due > earliest ? state->due : earliest) +
                 (milliseconds() - began) * TIME_SHARE * (double)opinion_count;
}

bool rk_opinion_ask(rk_opinion *opinion, rk_arena *arena, const char *op, const char *script,
                    rk_opinion_answer *answer) {
    progress *state = opinion->state;
    double began = milliseconds();
    uint64_t number = ++state->asked;
    struct iovec parts[] = {
        {&number, sizeof number}, {(char *)op, strlen(op) + 1}, {(char *)script, strlen(script)}};
    struct msghdr question = {.msg_iov = parts, .msg_iovlen = sizeof parts / sizeof *parts};
    if (parts[0].iov_len + parts[1].iov_len + parts[2].iov_len > LONGEST_MESSAGE ||
        sendmsg(opinion->near, &question, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
        return false;
    state->is_awaited = true;
    reader reply;
    bool replied = await(opinion, is_hurried ? HURRIED_PATIENCE : PATIENCE, &reply);
    if (is_hurried)
        charge(state, began);
    return replied && take_answer(&reply, arena, answer);
}
