/* The worker program. It loads a target once, and forks a child for each command: a child that fuzzes ends with
 * its burst, and any other serves commands until it is retired or dies. */
#include "harnesses/engines/engines.h"
#include "harnesses/engines/service.h"

#include <err.h>
#include <unistd.h>

static const Rk__Pb__Command *next_command(rk_arena *arena) {
    rk_arena_reset(arena);
    return rk_channel_receive(RK_CHANNEL_FD, arena, &rk__pb__command__descriptor);
}

static _Noreturn void serve_in_child(rk_host *host, rk_arena *arena, const Rk__Pb__Command *command) {
    for (; command && command->kind != RK__PB__COMMAND__KIND__RETIRE; command = next_command(arena)) {
        Rk__Pb__Reply reply = RK__PB__REPLY__INIT;
        rk_serve(host, arena, command, &reply);
        rk_channel_send(RK_CHANNEL_FD, arena, &reply.base);
    }
    _exit(0);
}

static rk_status carry_out(rk_host *host, rk_arena *arena, const Rk__Pb__Command *command, int *wait_status, rk_message *message) {
    bool fuzzes = command->kind == RK__PB__COMMAND__KIND__FUZZ;
    rk_loop loop;
    if (command->kind == RK__PB__COMMAND__KIND__RETIRE)
        return RK_OK;
    if (fuzzes)
        RK_TRY(rk_loop_open(&loop, host, arena, command, message));
    pid_t child = rk_host_fork(host);
    if (child == 0 && fuzzes)
        rk_fuzz_with_libfuzzer(&loop);
    if (child == 0)
        serve_in_child(host, arena, command);
    *wait_status = rk_host_wait(child, false);
    if (fuzzes)
        rk_loop_note_end(&loop);
    return RK_OK;
}

int main(int argc, char **argv) {
    static rk_host host;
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

    rk_arena arena = {0};
    rk_message message = {0};
    Rk__Pb__Reply reply = RK__PB__REPLY__INIT;
    reply.status = rk_host_open(&host, &options, &message);
    if (afl_command && (reply.status != RK_OK || rk_serve_afl(&host, afl_command, &message) != RK_OK))
        warnx("%s", message.text);
    if (afl_command)
        _exit(0);
    reply.message = message.text;
    if (reply.status == RK_OK && host.executor.catalog.plugin->version)
        reply.version = (char *)host.executor.catalog.plugin->version();
    if (!rk_channel_send(RK_CHANNEL_FD, &arena, &reply.base) || reply.status != RK_OK)
        _exit(2);

    reply.ended = true;
    for (const Rk__Pb__Command *command; (command = next_command(&arena));) {
        reply.wait_status = 0;
        reply.status = carry_out(&host, &arena, command, &reply.wait_status, &message);
        rk_channel_send(RK_CHANNEL_FD, &arena, &reply.base);
    }
    /* Libraries' destructors are slow, and some crash. */
    _exit(0);
}
