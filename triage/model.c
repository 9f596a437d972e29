#include "triage/model.h"

#include "host/text/messages.h"

bool rk_model_read(rk_arena *arena, const char *path, rk_onnx_model *model, GError **error) {
    rk_message message;
    return rk_onnx_read(arena, path, model, &message) == RK_OK ||
           rk_refuse(error, "%s: %s", path, message.text);
}

bool rk_model_walk(rk_onnx_model *model, rk_worker *worker, const rk_run_options *options,
                   rk_node_visitor *visit, void *context, GError **error) {
    for (size_t i = 0; i < model->node_count; i++) {
        RK_SCOPED_ARENA(arena);
        rk_case item;
        rk_message why;
        rk_replayed replayed;
        rk_visited_node node = {.name = model->nodes[i].name};
        if (rk_onnx_node_case(model, i, &item, &why) == RK_OK)
            node.item = &item;
        else
            node.why_skipped = why.text;
        if (node.item && worker) {
            if (!rk_replay_once(worker, &arena, &item, options, &replayed, error))
                return false;
            node.replayed = &replayed;
            rk_onnx_set_results(model, i, &replayed.run.outputs);
        }
        if (!visit(context, &node, error))
            return false;
    }
    return true;
}
