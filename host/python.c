#include "host/python.h"

#include "host/confined.h"
#include "host/home.h"
#include "probes/poison.h"

#include <json-c/json.h>
#include <signal.h>
#include <string.h>

struct rk_python {
    GSubprocess *process;
    GDataInputStream *replies;
    char *version, *log;
};

unsigned rk_checker_poison(rk_script_checker checker, unsigned poison) {
    uint8_t fresh = rk_poison_fresh((uint8_t)(poison % 2));
    if (checker == RK_PERTURB)
        return fresh ^ 0xffU;
    return checker >= RK_GUARD_PY ? fresh : poison;
}

char **rk_guard_settings(char **environment) {
    g_autofree char *folder = rk_home_path("lib/rankle");
    if (!strchr(folder, ' ')) {
        g_autofree char *preload = g_strdup_printf("LD_PRELOAD=%s/librankle-guard.so", folder);
        return g_strdupv((char *[]){preload, NULL});
    }
    /* The loader splits LD_PRELOAD at spaces, but not its search path. */
    const char *others = g_environ_getenv(environment, "LD_LIBRARY_PATH");
    others = others ? others : g_getenv("LD_LIBRARY_PATH");
    g_autofree char *search = g_strconcat("LD_LIBRARY_PATH=", folder, others ? ":" : NULL, others, NULL);
    return g_strdupv((char *[]){search, "LD_PRELOAD=librankle-guard.so", NULL});
}

static char *read_reply(rk_python *python, GError **error) {
    char *line = g_data_input_stream_read_line(python->replies, NULL, NULL, NULL);
    if (!line) {
        g_autofree char *log = rk_confined_output(python->log), *last = rk_last_line(log);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "the target's Python stopped%s%s",
                    *last ? ": " : "", last);
    }
    return line;
}

rk_python *rk_python_start(const rk_target *target, const char *folder, bool own_checker, GError **error) {
    if (!target->python) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s has no Python that imports it",
                    target->label);
        return NULL;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) guard = rk_guard_settings(target->environment);
    g_strv_builder_addv(builder, (const char **)target->environment);
    if (own_checker && !target->sanitized)
        g_strv_builder_addv(builder, (const char **)guard);
    g_auto(GStrv) settings = g_strv_builder_end(builder);
    g_autofree char *server = rk_home_path("share/rankle/scripts/serve_reproducers.py");
    rk_python *python = g_new0(rk_python, 1);
    python->log = g_build_filename(folder, own_checker ? "checked-python.log" : "python.log", NULL);
    python->process = rk_confined_start(
        (char *[]){target->python, "-u", "-B", server, own_checker ? "own" : "standalone", target->module,
                   NULL},
        settings, &(rk_confinement){.folder = folder, .output = python->log, .piped = true}, error);
    if (python->process) {
        python->replies = g_data_input_stream_new(g_subprocess_get_stdout_pipe(python->process));
        python->version = read_reply(python, error);
    }
    if (!python->version)
        g_clear_pointer(&python, rk_python_stop);
    return python;
}

void rk_python_stop(rk_python *python) {
    if (!python)
        return;
    if (python->process) {
        g_subprocess_force_exit(python->process);
        g_subprocess_wait(python->process, NULL, NULL);
        g_object_unref(python->replies);
        g_object_unref(python->process);
    }
    g_free(python->version);
    g_free(python->log);
    g_free(python);
}

const char *rk_python_version(const rk_python *python) {
    return python->version;
}

bool rk_python_run(rk_python *python, const rk_script *script, int *wait_status, GError **error) {
    static const char *const checkers[] = {"none", "own", "perturb", "guard.py", "guard.py"};
    json_object *request = json_object_new_object();
    json_object_object_add(request, "path", json_object_new_string(script->path));
    json_object_object_add(request, "output", json_object_new_string(script->output));
    json_object_object_add(request, "checker", json_object_new_string(checkers[script->checker]));
    json_object_object_add(request, "tight", json_object_new_boolean(script->checker == RK_GUARD_PY_TIGHT));
    json_object_object_add(request, "poison",
                           json_object_new_int64(rk_checker_poison(script->checker, script->poison)));
    json_object_object_add(request, "cap", json_object_new_uint64(script->cap));
    json_object_object_add(request, "seconds", json_object_new_double(script->milliseconds / 1e3));
    json_object_object_add(request, "patience", json_object_new_int(RK_PATIENCE));
    json_object *arguments = json_object_new_array();
    for (char **argument = script->arguments; argument && *argument; argument++)
        json_object_array_add(arguments, json_object_new_string(*argument));
    json_object_object_add(request, "arguments", arguments);
    /* If the interpreter is gone, the read below says why. */
    signal(SIGPIPE, SIG_IGN);
    g_output_stream_printf(g_subprocess_get_stdin_pipe(python->process), NULL, NULL, NULL, "%s\n",
                           json_object_to_json_string_ext(request, JSON_C_TO_STRING_PLAIN));
    json_object_put(request);
    g_autofree char *reply = read_reply(python, error);
    if (reply)
        *wait_status = (int)g_ascii_strtoll(reply, NULL, 10);
    return reply;
}
