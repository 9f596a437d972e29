#include "triage/reproduce/runner.h"

#include "host/confined.h"
#include "host/files/tree.h"
#include "host/home.h"
#include "host/text/pattern.h"
#include "host/text/privacy.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

enum { COMPILING_MILLISECONDS = 120000 };

typedef struct interpreter {
    rk_python *python;
    GError *failure; /* a failed start is slow, so it is not tried again */
} interpreter;

struct rk_runner {
    const rk_target *target, *second;
    char *scratch, *folder, *output;
    bool is_c;
    interpreter pythons[2]; /* the second has Rankle's own checker */
};

rk_runner *rk_runner_new(const rk_target *target, const char *scratch) {
    rk_runner *runner = g_new0(rk_runner, 1);
    runner->target = target;
    runner->scratch = g_canonicalize_filename(scratch, NULL);
    runner->folder = g_build_filename(runner->scratch, "reproducer", NULL);
    runner->output = g_build_filename(runner->scratch, "reproducer.log", NULL);
    return runner;
}

void rk_runner_free(rk_runner *runner) {
    if (!runner)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(runner->pythons); i++) {
        rk_python_stop(runner->pythons[i].python);
        g_clear_error(&runner->pythons[i].failure);
    }
    rk_remove_tree(runner->folder);
    g_free(runner->scratch);
    g_free(runner->folder);
    g_free(runner->output);
    g_free(runner);
}

void rk_ending_clear(rk_ending *ending) {
    g_clear_pointer(&ending->output, g_free);
}

const rk_target *rk_runner_target(const rk_runner *runner) {
    return runner->target;
}

const char *rk_runner_python_version(const rk_runner *runner) {
    const rk_python *python = runner->pythons[!runner->pythons[0].python].python;
    return python ? rk_python_version(python) : NULL;
}

void rk_runner_pair(rk_runner *runner, const rk_target *second) {
    runner->second = second;
}

const char *rk_reproducer_name(GHashTable *files) {
    if (g_hash_table_contains(files, "repro.py"))
        return "repro.py";
    return g_hash_table_contains(files, "repro.c") ? "repro.c" : NULL;
}

#define SOMEWHERE "path/to/"

/* A new string. For a reader, the path is only a name. */
static char *place_of(const char *path, bool portable) {
    g_autofree char *name = g_path_get_basename(path);
    return portable ? g_strconcat(SOMEWHERE, name, NULL) : g_strdup(path);
}

static char *home_path(const char *relative, bool portable) {
    return portable ? g_strconcat(SOMEWHERE "rankle/", relative, NULL) : rk_home_path(relative);
}

/* The plug-in comes before the archives, so that the kernels that run are its own. */
static char **compiler_arguments(const rk_runner *runner, bool portable) {
    const rk_target *target = runner->target, *second = runner->second;
    g_autofree char *include = home_path("include", portable), *libraries = home_path("lib", portable),
                    *plugin = place_of(target->plugin, portable);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "clang", "-g", NULL);
    /* Where vm.mmap_rnd_bits is 32, clang 14's AddressSanitizer kills position-independent programs at
     * random. */
    if (target->sanitized || (second && second->sanitized))
        g_strv_builder_add_many(words, "-fsanitize=address,undefined", "-no-pie", NULL);
    g_strv_builder_add_many(words, "-I", include, "repro.c", second ? "-ldl" : plugin, "-L", libraries,
                            "-lrankle-plugin", "-lrankle-kernels", "-lm", "-o", "repro", NULL);
    return g_strv_builder_end(words);
}

static bool compile(rk_runner *runner, GError **error) {
    g_auto(GStrv) arguments = compiler_arguments(runner, false);
    rk_confinement confinement = {runner->folder, runner->output, .milliseconds = COMPILING_MILLISECONDS};
    int wait_status;
    /* clang takes every % in the path of a temporary file for a place to put a random digit. */
    if (!rk_confined_run(arguments, (char *[]){"TMPDIR=.", NULL}, &confinement, &wait_status, error))
        return false;
    if (wait_status == 0)
        return true;
    g_autofree char *output = rk_confined_output(runner->output), *last = rk_last_line(output);
    g_auto(GStrv) first = rk_pattern_groups("(?:error: |undefined reference).{0,200}", output);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "it does not compile: %s", first ? first[0] : last);
    return false;
}

bool rk_runner_prepare(rk_runner *runner, GHashTable *files, GError **error) {
    const char *name = rk_reproducer_name(files);
    if (!name) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "the plug-in wrote no repro.py or repro.c");
        return false;
    }
    runner->is_c = g_str_has_suffix(name, ".c");
    rk_remove_tree(runner->folder);
    return rk_make_folder(runner->folder, error) && rk_tree_write(runner->folder, files, error) &&
           (!runner->is_c || compile(runner, error));
}

G_GNUC_PRINTF(2, 3) static void add_setting(GStrvBuilder *settings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *setting = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(settings, setting);
}

/* The sanitizers' defaults suit a person, but for these. */
static void add_sanitizer_settings(GStrvBuilder *settings, const char *preload, const rk_launch *launch,
                                   bool running) {
    g_autoptr(GString) options = g_string_new(running ? ":symbolize=0:handle_abort=1:handle_sigill=1" : "");
    if (preload) {
        add_setting(settings, "LD_PRELOAD=%s", preload);
        g_string_append(options, ":detect_leaks=0"); /* Python has its own */
    }
    if (running || launch->shows_cap)
        g_string_append_printf(options, ":max_allocation_size_mb=%zu", MAX(launch->cap >> 20, 1));
    if (launch->poison)
        g_string_append_printf(options, ":malloc_fill_byte=%u:max_malloc_fill_size=65536",
                               0x70 + launch->poison);
    if (options->len)
        add_setting(settings, "ASAN_OPTIONS=%s", options->str + 1);
    if (running)
        add_setting(settings, "UBSAN_OPTIONS=symbolize=0:print_stacktrace=1:halt_on_error=1");
}

/* What a run needs beyond what its command shows keeps the machine safe, and the log quick to read. */
static char **settings_of(const rk_runner *runner, const rk_launch *launch, bool running) {
    const rk_target *target = runner->target;
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    g_strv_builder_addv(settings, (const char **)target->environment);
    if (target->sanitized) {
        add_sanitizer_settings(settings, runner->is_c ? NULL : target->preload, launch, running);
    } else if (launch->checker == RK_PERTURB) {
        add_setting(settings, "MALLOC_PERTURB_=%u", rk_checker_poison(RK_PERTURB, launch->poison));
    } else if (launch->checker == RK_OWN_CHECKER) {
        if (running || launch->shows_cap)
            add_setting(settings, "RANKLE_CAP=%zu", launch->cap);
        if (launch->poison)
            add_setting(settings, "RANKLE_POISON=%u", launch->poison);
        g_auto(GStrv) guard = rk_guard_settings(target->environment);
        g_strv_builder_addv(settings, (const char **)guard);
    }
    return g_strv_builder_end(settings);
}

/* The other installation's Python, with that target's settings in place of this one's. */
static void add_other_python(GStrvBuilder *words, const rk_runner *runner) {
    g_strv_builder_add(words, "env");
    for (char **setting = runner->target->environment; *setting; setting++)
        add_setting(words, "--unset=%.*s", (int)strcspn(*setting, "="), *setting);
    g_strv_builder_addv(words, (const char **)runner->second->environment);
    g_strv_builder_add(words, runner->second->python);
}

/* The program, or the script, and its arguments. */
static char **invocation(const rk_runner *runner, const char *program, bool portable) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const rk_target *second = runner->second;
    g_strv_builder_add(words, program);
    if (second && runner->is_c) {
        g_autofree char *own = place_of(runner->target->plugin, portable),
                        *other = place_of(second->plugin, portable);
        g_strv_builder_add_many(words, own, other, NULL);
    } else if (second && second != runner->target && portable) {
        add_setting(words, SOMEWHERE "%s/bin/python", second->label);
    } else if (second && second != runner->target) {
        add_other_python(words, runner);
    }
    return g_strv_builder_end(words);
}

static bool try_program(rk_runner *runner, const rk_launch *launch, int *wait_status, GError **error) {
    g_auto(GStrv) settings = settings_of(runner, launch, true);
    g_autofree char *program = g_build_filename(runner->folder, runner->is_c ? "repro" : "repro.py", NULL);
    rk_confinement confinement = {runner->folder, runner->output, .milliseconds = launch->milliseconds,
                                  .memory =
                                      runner->target->sanitized || launch->checker ? 0 : 2 * launch->cap};
    g_auto(GStrv) words = invocation(runner, program, false);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    if (!runner->is_c)
        g_strv_builder_add_many(command, runner->target->python, "-u", "-B", NULL);
    g_strv_builder_addv(command, (const char **)words);
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    return rk_confined_run(arguments, settings, &confinement, wait_status, error);
}

static bool try_script(rk_runner *runner, const rk_launch *launch, int *wait_status, GError **error) {
    bool own_checker = launch->checker == RK_OWN_CHECKER || runner->target->sanitized;
    interpreter *in = &runner->pythons[own_checker];
    if (!in->python && !in->failure)
        in->python = rk_python_start(runner->target, runner->scratch, own_checker, &in->failure);
    if (!in->python) {
        g_propagate_error(error, g_error_copy(in->failure));
        return false;
    }
    g_autofree char *path = g_build_filename(runner->folder, "repro.py", NULL);
    g_auto(GStrv) words = invocation(runner, path, false);
    rk_script script = {path,        runner->output,       launch->checker, launch->poison,
                        launch->cap, launch->milliseconds, words + 1};
    if (!rk_python_run(in->python, &script, wait_status, error))
        g_clear_pointer(&in->python, rk_python_stop);
    return in->python;
}

bool rk_runner_try(rk_runner *runner, const rk_launch *launch, rk_ending *ending, GError **error) {
    rk_ending_clear(ending);
    /* A sanitizer reads its options once, so it cannot serve from one Python. */
    bool is_program = runner->is_c || (runner->target->preload && runner->target->python);
    if (!(is_program ? try_program : try_script)(runner, launch, &ending->wait_status, error))
        return false;
    int number = WIFSIGNALED(ending->wait_status) ? WTERMSIG(ending->wait_status) : 0;
    ending->timed_out = number == SIGPROF || number == SIGALRM;
    ending->output = rk_confined_output(runner->output);
    return true;
}

static void append_words(GString *command, char **words, const char *end) {
    for (char **at = words; *at; at++) {
        g_autofree char *word = rk_shell_word(*at);
        g_string_append_printf(command, "%s%s", word, at[1] ? " " : end);
    }
}

static void append_settings(GString *command, const rk_runner *runner, const rk_launch *launch,
                            bool portable) {
    const rk_target *target = runner->target;
    g_auto(GStrv) settings = settings_of(runner, launch, false);
    for (char **setting = settings; *setting; setting++) {
        /* A target's paths are this machine's, and its other settings serve the checker. */
        bool is_targets = g_strv_contains((const char *const *)target->environment, *setting);
        if (portable && (is_targets ? !launch->checker || strchr(*setting, '/')
                                    : !target->sanitized && g_str_has_prefix(*setting, "LD_")))
            continue;
        int name = (int)strcspn(*setting, "=");
        g_autofree char *value = rk_shell_word(*setting + name + 1);
        g_string_append_printf(command, "%.*s=%s ", name, *setting, value);
    }
    if (portable && launch->checker == RK_OWN_CHECKER && !target->sanitized)
        g_string_append(command, "LD_PRELOAD=" SOMEWHERE "rankle/lib/rankle/librankle-guard.so ");
}

static void append_guard_py(GString *command, const rk_launch *launch) {
    g_string_append(command,
                    launch->checker == RK_GUARD_PY_TIGHT ? RK_GUARD_SCRIPT " --tight " : RK_GUARD_SCRIPT " ");
    if (launch->shows_poison || launch->poison)
        g_string_append_printf(command, "--fill %u ", rk_checker_poison(launch->checker, launch->poison));
    if (launch->shows_cap)
        g_string_append_printf(command, "--cap %zu ", launch->cap);
}

static void append_run(GString *command, const rk_runner *runner, const rk_launch *launch, bool portable) {
    const rk_target *target = runner->target;
    append_settings(command, runner, launch, portable);
    char *python = portable || !target->python ? "python" : target->python;
    if (!runner->is_c)
        append_words(command, (char *[]){python, NULL}, " ");
    if (launch->checker >= RK_GUARD_PY)
        append_guard_py(command, launch);
    g_auto(GStrv) words = invocation(runner, runner->is_c ? "./repro" : "repro.py", portable);
    append_words(command, words, "");
}

static char *command_of(const rk_runner *runner, const rk_launch *launch, bool portable) {
    GString *command = g_string_new(NULL);
    if (runner->is_c) {
        g_auto(GStrv) arguments = compiler_arguments(runner, portable);
        append_words(command, arguments, " && ");
    }
    append_run(command, runner, launch, portable);
    if (portable && launch->shows_poison) {
        rk_launch other = *launch;
        other.poison = launch->poison % 2 + 1;
        append_run(g_string_append_c(command, '\n'), runner, &other, portable);
    }
    return g_string_free(command, FALSE);
}

rk_commands rk_runner_commands(const rk_runner *runner, const rk_launch *launch) {
    return (rk_commands){command_of(runner, launch, false), command_of(runner, launch, true)};
}
