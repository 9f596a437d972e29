#include "triage/models/whole.h"

#include "case/onnx/external.h"
#include "host/files/read.h"
#include "host/text/messages.h"

#include <rankle/model_file.h>

enum { MOST_STORED = 4 << 20 };

const rk_onnx_draw rk_size_ranges[RK_SIZE_RANGES] = {
    {.least = 2, .most = 7, .batch = 3},
    {.least = 8, .most = 40, .batch = 4},
    {.least = 16, .most = 64, .batch = 2, .step = 16},
    {.least = 1, .most = 1, .batch = 1},
    {.least = 33, .most = 130, .batch = 2},
    {.least = 64, .most = 128, .batch = 1, .step = 64},
    {.least = 224, .most = 256, .batch = 1, .step = 32},
};

bool rk_runs_models(const rk_target *target) {
    g_autofree char *template = g_canonicalize_filename("../graph.py.in", target->plugin);
    return g_file_test(template, G_FILE_TEST_EXISTS);
}

static bool store_model(rk_whole_model *whole, const char *path, rk_onnx_model *model) {
    rk_bytes bytes;
    if (!rk_read_bytes(&whole->arena, path, &bytes, NULL) ||
        rk_onnx_self_contained(model, &bytes, NULL) != RK_OK || rk_may_name_files(bytes.data, bytes.size))
        return false;
    rk_tensor tensor = rk_tensor_dense(RK_UINT8, (rk_shape){1, {(int64_t)bytes.size}},
                                       rk_arena_copy(&whole->arena, bytes.data, bytes.size));
    whole->attrs[whole->attr_count++] =
        (rk_attr){.name = RK_MODEL_BYTES,
                  .kind = RK_ATTR_TENSOR,
                  .count = 1,
                  .tensor = rk_arena_copy(&whole->arena, &tensor, sizeof tensor)};
    return true;
}

static bool start_own_worker(rk_whole_model *whole, const char *scratch, const char *path, GError **error) {
    rk_target *target = whole->own_target = g_memdup2(whole->options->target, sizeof *target);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    target->environment = g_environ_setenv(g_strdupv(target->environment), RK_MODEL_VARIABLE, absolute, TRUE);
    whole->runner = rk_runner_new(target, scratch);
    whole->worker = rk_worker_start(target, &(rk_worker_options){0}, error);
    return whole->worker != NULL;
}

bool rk_whole_model_open(rk_whole_model *whole, const rk_graph_lab *shared, const char *scratch,
                         const char *path, rk_onnx_model *model, GError **error) {
    *whole = (rk_whole_model){shared->options, shared->worker, .runner = shared->runner};
    size_t size = 0;
    rk_message why;
    if (!rk_runs_models(shared->options->target))
        whole->why_not = g_strdup("the target loads no models");
    else if (rk_onnx_check_external(model, &size, &why) != RK_OK)
        whole->why_not = g_strdup(why.text);
    if (whole->why_not)
        return true;
    whole->attrs[whole->attr_count++] =
        (rk_attr){.name = RK_MODEL_SIZE,
                  .kind = RK_ATTR_INT,
                  .count = 1,
                  .ints = rk_arena_copy(&whole->arena, &(int64_t){(int64_t)size}, sizeof(int64_t))};
    return (size <= MOST_STORED && store_model(whole, path, model)) ||
           start_own_worker(whole, scratch, path, error);
}

void rk_whole_model_clear(rk_whole_model *whole) {
    if (whole->own_target) {
        g_clear_pointer(&whole->worker, rk_worker_stop);
        rk_runner_free(whole->runner);
        g_strfreev(whole->own_target->environment);
        g_free(whole->own_target);
    }
    g_free(whole->why_not);
    rk_arena_free(&whole->arena);
    *whole = (rk_whole_model){0};
}

static bool is_among(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (g_str_equal(names[i], name))
            return true;
    return false;
}

bool rk_whole_model_case(const rk_whole_model *whole, rk_onnx_model *model, rk_case *item, GError **error) {
    if (whole->why_not)
        return rk_refuse(error, "%s", whole->why_not);
    if (model->output_count > RK_MAX_OUTPUTS)
        return rk_refuse(error, "it has more than %d outputs", RK_MAX_OUTPUTS);
    rk_arena *arena = model->graph->arena;
    rk_message why;
    *item = (rk_case){.op = RK_GRAPH_OP, .inputs = RK_NEW(arena, rk_input, model->input_count)};
    const char **names = RK_NEW(arena, const char *, model->input_count);
    for (size_t i = 0; i < model->input_count; i++) {
        rk_input *input = &item->inputs[item->input_count];
        if (rk_onnx_input(model, i, input, &why) != RK_OK)
            return rk_refuse(error, "%s", why.text);
        if (input->name)
            names[item->input_count++] = input->name;
    }
    const char **results = RK_NEW(arena, const char *, model->output_count),
               **outputs = RK_NEW(arena, const char *, model->output_count);
    rk_node node = {
        .op = RK_MODEL_OP, .outputs = outputs, .attrs = whole->attrs, .attr_count = whole->attr_count};
    for (size_t i = 0; i < model->output_count; i++) {
        results[i] = rk_onnx_find(model->graph, NULL, model->graph->body->output[i]->name)->name;
        if (!is_among(names, item->input_count, results[i]))
            outputs[node.output_count++] = results[i];
    }
    rk_graph graph = {rk_arena_copy(arena, &node, sizeof node), 1, results, model->output_count};
    item->graph = rk_arena_copy(arena, &graph, sizeof graph);
    if (!model->output_count)
        return rk_refuse(error, "it has no output");
    return rk_case_check(item, &why) == RK_OK || rk_refuse(error, "%s", why.text);
}

bool rk_whole_model_run(const rk_whole_model *whole, rk_arena *arena, const rk_case *item, unsigned oracles,
                        size_t patience, rk_replayed *replayed, GError **error) {
    rk_run_options limits = rk_graph_limits(whole->options, item);
    limits.no_outputs = false;
    limits.oracles = oracles;
    limits.milliseconds =
        (unsigned)CLAMP(whole->options->milliseconds * patience, limits.milliseconds, G_MAXINT / 8);
    return rk_replay(whole->worker, arena, item, &limits, replayed, error);
}

bool rk_whole_model_takes(const rk_whole_model *whole, rk_onnx_model *model, rk_message *why) {
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) error = NULL;
    rk_case item;
    rk_replayed replayed;
    bool has_case = rk_whole_model_case(whole, model, &item, &error);
    item.options.unoptimized = true;
    if (!has_case || !rk_whole_model_run(whole, &arena, &item, 0, 1, &replayed, &error)) {
        rk_message_set(why, "%s", error->message);
        return false;
    }
    rk_message_set(why, "%s: %s", replayed.status, replayed.summary);
    return replayed.kind || g_str_equal(replayed.status, "ok");
}
