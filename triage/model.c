#include "triage/model.h"

typedef struct walk {
    rk_worker *worker;
    const rk_run_options *options;
    rk_node_visitor *visit;
    void *context;
    GError **error;
} walk;

static bool run_node(void *context, rk_arena *scratch, const rk_onnx_step *node, rk_arrays *results) {
    const walk *self = context;
    if (!node->item || !self->worker)
        return self->visit(self->context, node, NULL, self->error);
    rk_replayed replayed;
    if (!rk_replay_once(self->worker, scratch, node->item, self->options, &replayed, self->error))
        return false;
    *results = replayed.run.outputs;
    return self->visit(self->context, node, &replayed, self->error);
}

bool rk_model_walk(rk_onnx_model *model, rk_worker *worker, const rk_run_options *options,
                   rk_node_visitor *visit, void *context, GError **error) {
    return rk_onnx_walk(model, run_node, &(walk){worker, options, visit, context, error});
}

bool rk_model_each_set(const char *path, rk_set_visitor *visit, void *context, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_onnx_model model;
    rk_message why;
    const char **sets;
    if (rk_onnx_read_with(&arena, path, NULL, &model, &why) != RK_OK ||
        rk_onnx_test_sets(&arena, path, &sets, &why) != RK_OK)
        return visit(context, NULL, NULL, why.text, error);
    if (!*sets)
        return visit(context, NULL, &model, NULL, error);
    for (const char **set = sets; *set; set++) {
        RK_SCOPED_ARENA(scratch);
        rk_onnx_model run;
        bool is_read = rk_onnx_read_again(&scratch, &model, *set, &run, &why) == RK_OK;
        if (!visit(context, *set, is_read ? &run : NULL, is_read ? NULL : why.text, error))
            return false;
    }
    return true;
}
