/* The worker program. It loads a target once, and forks a child for each command: a child that fuzzes ends
 * with its burst, and any other serves commands until it is retired or dies. */
#include "harnesses/engines/engines.h"
#include "harnesses/engines/opinion.h"
#include "harnesses/engines/service.h"

#include <err.h>
#include <unistd.h>

static rk_host host;
static rk_arena arena;
static const Rk__Pb__Command *command; /* in hand; it lives in the arena */

static bool next_command(void) {
    rk_arena_reset(&arena);
    command = rk_channel_receive(RK_CHANNEL_FD, &arena, &rk__pb__command__descriptor);
    return command != NULL;
}

static _Noreturn void serve_in_child(void) {
    while (command->kind != RK__PB__COMMAND__KIND__RETIRE) {
        Rk__Pb__Reply reply = RK__PB__REPLY__INIT;
        rk_serve(&host, &arena, command, &reply);
        if (!rk_channel_send(RK_CHANNEL_FD, &arena, &reply.base) || !next_command())
            break;
    }
    _exit(0);
}

/* Carries out the command in hand and all that follow. It returns only in a child that is to fuzz. */
static rk_loop *serve(void) {
    static rk_loop loop;
    static bool inside_libfuzzer;
    do {
        bool fuzzes = command->kind == RK__PB__COMMAND__KIND__FUZZ;
        if (fuzzes && !inside_libfuzzer) {
            inside_libfuzzer = true;
            rk_start_libfuzzer(serve);
        }
        rk_message message = {0};
        Rk__Pb__Reply reply = RK__PB__REPLY__INIT;
        reply.ended = true;
        reply.message = message.text;
        reply.status = fuzzes ? rk_loop_open(&loop, &host, &arena, command, &message) : RK_OK;
        if (reply.status == RK_OK && command->kind != RK__PB__COMMAND__KIND__RETIRE) {
            rk_opinions_hurry(fuzzes && !command->burst->runs);
            pid_t child = rk_host_fork(&host);
            if (child == 0 && fuzzes)
                return &loop;
            if (child == 0)
                serve_in_child();
            reply.wait_status = rk_host_wait(child);
            if (fuzzes && reply.wait_status && !host.board->size)
                host.board->counts.strays++;
            if (fuzzes)
                rk_loop_note_end(&loop);
        }
        rk_channel_send(RK_CHANNEL_FD, &arena, &reply.base);
    } while (next_command());
    /* Libraries' destructors are slow, and some crash. */
    _exit(0);
}

int main(int argc, char **argv) {
    rk_host_options options = {0};
    const char *afl_command = NULL;
    for (int option; (option = getopt(argc, argv, "p:t:f:cga:")) != -1;) {
        options.plugin = option == 'p' ? optarg : options.plugin;
        options.templates = option == 't' ? optarg : options.templates;
        options.folder = option == 'f' ? optarg : options.folder;
        options.coverage |= option == 'c';
        options.against |= option == 'g';
        afl_command = option == 'a' ? optarg : afl_command;
    }
    if (!options.plugin)
        errx(2, "a worker is started by the rankle command, not by hand");

    rk_message message = {0};
    Rk__Pb__Reply reply = RK__PB__REPLY__INIT;
    reply.status = rk_host_open(&host, &options, &message);
    rk_opinions_hurry(afl_command);
    if (afl_command && (reply.status != RK_OK || rk_serve_afl(&host, afl_command, &message) != RK_OK))
        warnx("%s", message.text);
    if (afl_command)
        _exit(0);
    reply.message = message.text;
    if (reply.status == RK_OK && host.executor.catalog.plugin->version)
        reply.version = (char *)host.executor.catalog.plugin->version();
    if (!rk_channel_send(RK_CHANNEL_FD, &arena, &reply.base) || reply.status != RK_OK)
        _exit(2);
    if (next_command())
        serve();
    _exit(0);
}
