#include "triage/whole_graph.h"

#include "host/confined.h"
#include "host/files/read.h"
#include "host/files/tree.h"
#include "host/text/messages.h"
#include "host/text/template.h"
#include "triage/reproduce/runner.h"
#include "triage/signature/verdict.h"

static bool add_inputs(rk_onnx_model *model, FILE *list, GHashTable *files, GError **error) {
    for (size_t i = 0; i < model->input_count; i++) {
        RK_SCOPED_ARENA(arena);
        const char *name;
        rk_array array;
        rk_message why;
        if (rk_onnx_input(model, i, &name, &array, &why) != RK_OK)
            return rk_refuse(error, "%s", why.text);
        if (array.constant)
            continue;
        array = rk_array_unshared(&arena, &array);
        g_hash_table_insert(
            files, g_strdup_printf("input_%zu", i),
            g_bytes_new(array.values, (size_t)rk_array_count(&array) * rk_dtype_size(array.dtype)));
        fputs("    ", list);
        rk_write_string(list, RK_PYTHON, name);
        fprintf(list, ": np.fromfile(\"input_%zu\", \"%s\").reshape([", i, rk_dtype_name(array.dtype));
        rk_write_ints(list, RK_PYTHON, array.shape.dims, (size_t)array.shape.rank);
        fputs("]),\n", list);
    }
    return true;
}

static bool add_script(const char *template, rk_onnx_model *model, GHashTable *files, GError **error) {
    rk_form form = {0};
    bool fed = add_inputs(model, rk_form_field(&form, "inputs"), files, error);
    char *text = rk_template_fill(&form, template, fed ? error : NULL);
    if (text)
        g_hash_table_insert(files, g_strdup("repro.py"), g_bytes_new_take(text, strlen(text)));
    return fed && text;
}

bool rk_run_whole_graph(rk_runner *runner, const char *path, rk_onnx_model *model,
                        const rk_run_options *options, char **failure, GError **error) {
    const rk_target *target = rk_runner_target(runner);
    g_autofree char *template = g_canonicalize_filename("../graph.py.in", target->plugin);
    if (!g_file_test(template, G_FILE_TEST_EXISTS))
        return rk_refuse(error, "%s runs no models", target->label);
    RK_SCOPED_ARENA(arena);
    rk_bytes bytes;
    g_autoptr(GHashTable) files = rk_tree_new_files();
    if (!rk_read_bytes(&arena, path, &bytes, error) || !add_script(template, model, files, error))
        return false;
    g_hash_table_insert(files, g_strdup("model.onnx"), g_bytes_new_static(bytes.data, bytes.size));
    uint64_t limit = (uint64_t)options->milliseconds * (model->node_count + 1);
    rk_launch launch = {.checker = true, .cap = options->cap, .milliseconds = (unsigned)MIN(limit, G_MAXINT)};
    g_auto(rk_ending) ending = {0};
    if (!rk_runner_prepare(runner, files, error) || !rk_runner_try(runner, &launch, &ending, error))
        return false;
    g_autoptr(rk_verdict) verdict = rk_verdict_read(ending.output, ending.wait_status, "the graph");
    g_autofree char *last = rk_last_line(ending.output);
    *failure = verdict ? g_strdup(verdict->summary) : ending.timed_out ? g_strdup("It hangs.") : NULL;
    return *failure || ending.wait_status == 0 || rk_refuse(error, "%s", last);
}
