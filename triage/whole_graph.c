#include "triage/whole_graph.h"

#include "host/confined.h"
#include "host/files/read.h"
#include "host/files/tree.h"
#include "host/text/messages.h"
#include "host/text/template.h"
#include "triage/reproduce/runner.h"
#include "triage/signature/verdict.h"

#include <sys/wait.h>

/* The status with which a graph.py.in says that a result differs from the test data. */
enum { DIFFERS = 3 };

/* As the start of an item of a Python dictionary. The values go into a file of their own. */
static void write_item(FILE *list, const char *name, const char *end_of_key, const rk_array *array,
                       GHashTable *files) {
    RK_SCOPED_ARENA(arena);
    rk_array dense = rk_array_unshared(&arena, array);
    char *file = g_strdup_printf("values_%u", g_hash_table_size(files));
    g_hash_table_insert(
        files, file, g_bytes_new(dense.values, (size_t)rk_array_count(&dense) * rk_dtype_size(dense.dtype)));
    fputs("        ", list);
    rk_write_string(list, RK_PYTHON, name);
    fprintf(list, "%sload(\"%s\", \"%s\", [", end_of_key, file, rk_dtype_name(dense.dtype));
    rk_write_ints(list, RK_PYTHON, dense.shape.dims, (size_t)dense.shape.rank);
    fputs("])", list);
}

static bool add_inputs(rk_onnx_model *model, FILE *list, GHashTable *files, GError **error) {
    for (size_t i = 0; i < model->input_count; i++) {
        const char *name;
        const rk_array *array;
        rk_message why;
        if (rk_onnx_input(model, i, &name, &array, &why) != RK_OK)
            return rk_refuse(error, "%s", why.text);
        if (!array)
            continue;
        write_item(list, name, ": ", array, files);
        fputs(",\n", list);
    }
    return true;
}

/* An output that cannot be compared sets `uncompared`, and does not keep the model from being run. */
static void add_expected(rk_onnx_model *model, FILE *list, GHashTable *files, rk_message *uncompared) {
    for (size_t i = 0; i < model->output_count; i++) {
        rk_onnx_result result;
        if (rk_onnx_output(model, i, &result, uncompared) != RK_OK || !result.expected.dtype)
            continue;
        rk_closeness tolerance = rk_onnx_tolerance(result.expected.dtype);
        write_item(list, result.name, ": (", &result.expected, files);
        fprintf(list, ", %g, %g),\n", tolerance.relative, tolerance.absolute);
    }
}

static char *template_of(const rk_target *target) {
    return g_canonicalize_filename("../graph.py.in", target->plugin);
}

bool rk_runs_whole_graphs(const rk_target *target) {
    g_autofree char *template = template_of(target);
    return g_file_test(template, G_FILE_TEST_EXISTS);
}

static bool add_script(const rk_target *target, rk_onnx_model *model, bool compares, GHashTable *files,
                       rk_message *uncompared, GError **error) {
    g_autofree char *template = template_of(target);
    rk_form form = {0};
    bool fed = add_inputs(model, rk_form_field(&form, "inputs"), files, error);
    FILE *expected = rk_form_field(&form, "expected");
    if (compares)
        add_expected(model, expected, files, uncompared);
    char *text = rk_template_fill(&form, template, fed ? error : NULL);
    if (text)
        g_hash_table_insert(files, g_strdup("repro.py"), g_bytes_new_take(text, strlen(text)));
    return fed && text;
}

static bool read_ending(const rk_ending *ending, bool may_hang, char **failure, GError **error) {
    g_autoptr(rk_verdict) verdict = rk_verdict_read(ending->output, ending->wait_status, "the graph");
    g_autofree char *last = rk_last_line(ending->output);
    bool hangs = verdict ? verdict->kind == RK_HANG : ending->timed_out;
    if (hangs && !may_hang)
        return rk_refuse(error, "it ran out of time, and may well ask for that much work");
    if (verdict && verdict->after_refusal && verdict->kind == RK_ABORT)
        return rk_refuse(error, "it died for want of memory; --memory-cap gives it more");
    if (verdict || hangs)
        *failure = g_strdup(verdict ? verdict->summary : "It hangs.");
    else if (ending->wait_status == W_EXITCODE(DIFFERS, 0))
        *failure = g_strdup(last);
    return *failure || ending->wait_status == 0 || rk_refuse(error, "%s", last);
}

bool rk_run_whole_graph(rk_runner *runner, const char *path, rk_onnx_model *model,
                        const rk_run_options *options, bool may_hang, char **failure, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_bytes bytes;
    rk_message why, uncompared = {0};
    if (!rk_read_bytes(&arena, path, &bytes, error))
        return false;
    if (rk_onnx_self_contained(model, &bytes, &why) != RK_OK)
        return rk_refuse(error, "%s", why.text);
    g_autoptr(GHashTable) files = rk_tree_new_files();
    g_hash_table_insert(files, g_strdup("model.onnx"), g_bytes_new_static(bytes.data, bytes.size));
    bool compares = options->oracles & RK_ORACLE_EXPECTED && !model->lacks_input;
    rk_launch launch = {.checker = true, .cap = options->cap, .milliseconds = options->milliseconds};
    g_auto(rk_ending) ending = {0};
    return add_script(rk_runner_target(runner), model, compares, files, &uncompared, error) &&
           rk_runner_prepare(runner, files, error) && rk_runner_try(runner, &launch, &ending, error) &&
           read_ending(&ending, may_hang, failure, error) &&
           (*failure || !*uncompared.text || rk_refuse(error, "%s", uncompared.text));
}
