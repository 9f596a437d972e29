#include "harnesses/agreement.h"

#include "harnesses/oracles/transformations.h"
#include "targets/support/c_call.h"

#include <rankle/source.h>

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* One call, on its way to becoming a function of the reproducer. */
typedef struct call {
    rk_files files; /* first, so that a callback finds the rest */
    const char *name;
    const rk_case *native;
    int64_t element;
    FILE *out;
    rk_files *others; /* takes the files that the plug-in adds beside its programs; or NULL */
    bool has_script;
} call;

static void write_indented(FILE *out, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if ((i == 0 || text[i - 1] == '\n') && text[i] != '\n')
            fputs("    ", out);
        fputc(text[i], out);
    }
}

static void take_file(rk_files *files, const char *name, const void *bytes, size_t size) {
    call *self = (call *)files;
    if (strcmp(name, "repro.py") == 0) {
        write_indented(self->out, bytes, size);
        self->has_script = true;
    } else if (self->others && strncmp(name, "repro", strlen("repro")) != 0) {
        self->others->add(self->others, name, bytes, size);
    }
}

static rk_status write_python_call(const rk_executor *executor, rk_arena *arena, call *self, size_t output,
                                   rk_message *message) {
    fprintf(self->out, "def %s():\n", self->name);
    RK_TRY(rk_execute_reproduce(executor, arena, self->native, NULL, &self->files, message));
    if (!self->has_script)
        return RK_FAIL(message, RK_UNSUPPORTED, "the plug-in has an element.py.in, but wrote no repro.py");
    rk_form form = {0};
    fprintf(rk_form_field(&form, "output"), "%zu", output);
    fprintf(rk_form_field(&form, "element"), "%" PRId64, self->element < 0 ? 0 : self->element);
    return rk_form_add_from(&form, self->files.folder, "element.py", "repro.py", &self->files, message);
}

static rk_status write_function(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                                rk_message *message) {
    (void)expectation;
    const call *self = (call *)files;
    return rk_write_plugin_call(self->out, files->templates, self->name, request, message);
}

static rk_status write_c_call(const rk_executor *executor, rk_arena *arena, call *self, rk_message *message) {
    rk_plugin plugin = *executor->catalog.plugin;
    plugin.reproduce = write_function;
    rk_executor writer = *executor;
    writer.catalog.plugin = &plugin;
    return rk_execute_reproduce(&writer, arena, self->native, NULL, &self->files, message);
}

static rk_status add_script(rk_form *form, const call *first, const call *second, const rk_wrong *wrong,
                            rk_files *files, rk_message *message) {
    rk_write_scalar(rk_form_field(form, "tolerance"), RK_PYTHON, RK_FLOAT64,
                    (rk_scalar){.real = wrong->tolerance});
    fputs(wrong->element < 0 ? "one[:2] != other[:2]"
                             : "not (one[2] and other[2] and agree(one[2][0], other[2][0]))",
          rk_form_field(form, "differs"));
    if (wrong->second.opinion) {
        fprintf(rk_form_field(form, "apart"), "%s\n\n", wrong->second.opinion);
        fputs("second_opinion(first)", rk_form_field(form, "other"));
        return rk_form_add_from(form, files->templates, "pair.py", "repro.py", files, message);
    }
    bool elsewhere = wrong->second.on_other_target;
    /* A library may keep the number of threads that it first had. */
    if (!elsewhere && first->native->options.threads == second->native->options.threads) {
        fputs("second()", rk_form_field(form, "other"));
        return rk_form_add_from(form, files->templates, "pair.py", "repro.py", files, message);
    }
    rk_form apart = {0};
    fputs(second->name, rk_form_field(&apart, "second"));
    if (elsewhere) {
        fputs("# Usage: python repro.py OTHER_PYTHON, which has the other build of the library.",
              rk_form_field(form, "usage"));
        fputs("if len(sys.argv) < 2:\n    print(\"usage: python repro.py OTHER_PYTHON\")\n    raise "
              "SystemExit(2)",
              rk_form_field(&apart, "needs_argument"));
    }
    fputs("import pickle\nimport subprocess\nimport sys", rk_form_field(form, "imports"));
    fprintf(rk_form_field(form, "other"), "in_own_process(%s)",
            elsewhere ? "sys.argv[1:]" : "[sys.executable]");
    RK_TRY(rk_form_write_from(&apart, files->templates, "apart.py", rk_form_field(form, "apart"), message));
    return rk_form_add_from(form, files->templates, "pair.py", "repro.py", files, message);
}

static rk_status add_program(rk_form *form, const call *first, const call *second, const rk_wrong *wrong,
                             rk_files *files, rk_message *message) {
    rk_write_scalar(rk_form_field(form, "tolerance"), RK_C, RK_FLOAT64,
                    (rk_scalar){.real = wrong->tolerance});
    fprintf(rk_form_field(form, "first_element"), "%" PRId64, first->element);
    fprintf(rk_form_field(form, "second_element"), "%" PRId64, second->element);
    fputs(second->name, rk_form_field(form, "second"));
    RK_TRY(rk_write_plugin_host(
        form, files->templates, NULL,
        "#include <err.h>\n#include <sys/mman.h>\n#include <sys/wait.h>\n#include <unistd.h>", message));
    return rk_form_add_from(form, files->templates, "plugin_pair.c", "repro.c", files, message);
}

static bool has_element_template(const rk_files *files) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/element.py.in", files->folder);
    return access(path, R_OK) == 0;
}

static rk_status add_reproducer(const rk_executor *executor, rk_arena *arena, rk_form *form, call calls[2],
                                const rk_wrong *wrong, rk_files *files, rk_message *message) {
    bool python = !wrong->second.through_plugins && has_element_template(files);
    size_t count = strcmp(calls[0].name, calls[1].name) == 0 ? 1 : 2;
    for (call *self = calls; self < calls + count; self++) {
        self->files = *files;
        self->files.add = take_file;
        self->out = rk_form_field(form, "calls");
        fputs(self == calls ? "" : python ? "\n\n" : "\n", self->out);
        RK_TRY(python ? write_python_call(executor, arena, self, wrong->output, message)
                      : write_c_call(executor, arena, self, message));
    }
    fprintf(rk_form_field(form, "output"), "%zu", wrong->output);
    return (python ? add_script : add_program)(form, &calls[0], &calls[1], wrong, files, message);
}

rk_status rk_reproduce_agreement(const rk_executor *executor, rk_arena *arena, const rk_case *native,
                                 const rk_wrong *wrong, rk_files *files, rk_message *message) {
    /* Another target or a second opinion gets the very same call, so one function serves for both. */
    call calls[] = {{.name = "first", .native = native, .element = wrong->element, .others = files},
                    {.name = "first", .native = native, .element = wrong->second.element}};
    rk_lowered lowered;
    if (!wrong->second.on_other_target && !wrong->second.opinion) {
        rk_case second = rk_transformed(executor, arena, wrong->second.item);
        RK_TRY(rk_catalog_lower(&executor->catalog, arena, &second, &lowered, message));
        calls[1].name = "second";
        calls[1].native = &lowered.native;
    }
    rk_form form = {0};
    rk_status status = add_reproducer(executor, arena, &form, calls, wrong, files, message);
    rk_form_discard(&form);
    return status;
}
