#include "cli/commands.h"
#include "host/text/messages.h"
#include "host/text/nearest.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"fuzz", rk_command_fuzz, "fuzz operators, and triage what fails"},
    {"run", rk_command_run, "replay a Case or an ONNX model"},
    {"convert", rk_command_convert, "write a Case as JSON, protobuf or an ONNX model"},
    {"ops", rk_command_ops, "list a target's operators, or show one's schema and a Case"},
    {"install", rk_command_install, "install a library and build its adapter"},
    {"triage", rk_command_triage, "turn Cases, models, scripts or an engine's crash files into findings"},
    {"verify", rk_command_verify, "say which findings still fail on which targets"},
    {"import", rk_command_import, "add ONNX models to a campaign's corpus"},
    {"merge", rk_command_merge, "join campaigns"},
    {"report", rk_command_report, "write a campaign's report.html and report.sarif"},
    {"coverage", rk_command_coverage, "list the code that a campaign's corpus reaches"},
};

static void print_usage(FILE *out) {
    fputs("Rankle fuzzes tensor operators, and turns each failure into a checked report.\n\n"
          "Usage: rankle COMMAND [OPTION...]\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\n`rankle COMMAND --help` lists a command's options.\n"
          "Exit status: 0 tested and clean, 1 findings, 2 not tested, or a fault in Rankle or its input.\n",
          out);
}

/* Otherwise the next file to be opened would take a closed stream's number, and with it the stream's text. */
static bool open_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) != stream)
            return false;
    return true;
}

static void set_signals(void) {
    /* Blocked and ignored signals are inherited, and would turn off time limits and hide how a child ended.
     */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    signal(SIGPROF, SIG_DFL);
    /* A file that grows past its limit, or a pipe with no reader, is an error to report, as a full disk is.
     */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

/* It runs at exit, since GLib exits by itself after --help. */
static void check_output(void) {
    if (fflush(stdout) != 0)
        _exit(rk_complain("cannot write to standard output: %s", g_strerror(errno)));
    if (ferror(stdout))
        _exit(rk_complain("cannot write to standard output"));
}

int main(int argc, char **argv) {
    if (!open_closed_streams())
        return rk_complain("/dev/null: %s", g_strerror(errno));
    set_signals();
    atexit(check_output);
    /* Numbers are read and written the same way everywhere, so only the character set follows the user. */
    setlocale(LC_CTYPE, "");
    if (argc < 2 || g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(argc < 2 ? stderr : stdout);
        return argc < 2 ? RK_EXIT_FAULT : RK_EXIT_CLEAN;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("rankle " RANKLE_VERSION);
        return RK_EXIT_CLEAN;
    }
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        names[i] = commands[i].name;
        if (g_str_equal(argv[1], names[i]))
            return commands[i].run(argc - 1, argv + 1);
    }
    const char *nearest = rk_nearest(argv[1], names);
    if (nearest)
        return rk_complain("there is no command \"%s\"; did you mean %s?", argv[1], nearest);
    return rk_complain("there is no command \"%s\"; `rankle --help` lists them", argv[1]);
}
