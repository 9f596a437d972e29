#include "campaign/models/shrink.h"

#include "case/graph.h"
#include "triage/graphs/sizes.h"
#include "triage/minimise/edits.h"

typedef struct inquiry {
    rk_worker *worker;
    rk_run_options limits;
    rk_validity validity;
    bool is_settled; /* by a node that gave no result */
} inquiry;

/* As when a window no longer fits its input. Whether that is allowed is seldom written down. */
static bool comes_to_nothing(const rk_case *call, const rk_arrays *outputs) {
    const rk_array *input = rk_case_input(call, 0);
    return input && rk_array_count(input) && input->shape.rank > 2 && outputs->count &&
           outputs->items->dtype && !rk_array_count(outputs->items);
}

static rk_status ask(void *context, rk_arena *arena, G_GNUC_UNUSED const rk_node *node, const rk_case *call,
                     rk_arrays *outputs, G_GNUC_UNUSED rk_message *message) {
    inquiry *self = context;
    rk_run reference = rk_worker_reference(self->worker, arena, call);
    rk_status specified = comes_to_nothing(call, &reference.outputs) ? RK_INVALID : reference.status;
    rk_run run = {.status = RK_INVALID};
    if (specified != RK_INVALID && !rk_worker_run(self->worker, arena, call, &self->limits, &run, NULL))
        run.died = true;
    *outputs = run.outputs;
    if (!run.died && run.status == RK_OK)
        return RK_OK;
    self->is_settled = true;
    self->validity = run.died                   ? specified == RK_OK ? RK_VALID : RK_MAYBE_VALID
                     : run.status == RK_INVALID ? RK_NOT_VALID
                                                : RK_MAYBE_VALID;
    return RK_INVALID;
}

rk_validity rk_validity_of(rk_worker *worker, const rk_run_options *limits, const rk_case *item) {
    RK_SCOPED_ARENA(arena);
    if (rk_case_check(item, NULL) != RK_OK)
        return RK_NOT_VALID;
    inquiry self = {worker, {.milliseconds = limits->milliseconds, .cap = limits->cap}, .validity = RK_VALID};
    rk_status status = item->graph ? rk_graph_run(&arena, item, ask, &self, NULL, NULL)
                                   : ask(&self, &arena, NULL, item, &(rk_arrays){0}, NULL);
    return status == RK_OK || self.is_settled ? self.validity : RK_MAYBE_VALID;
}

rk_case rk_shrunk(rk_worker *worker, const rk_run_options *limits, rk_arena *arena, const rk_case *item,
                  int64_t largest, rk_validity least) {
    enum { MOST_ATTEMPTS = 32 };
    RK_SCOPED_ARENA(kept);
    rk_case best = *item;
    int attempts = 0;
    for (int64_t size = INT64_MAX;
         (size = rk_size_below(&best, size)) > largest && attempts < MOST_ATTEMPTS;) {
        /* Halving serves where the size is a product, as of heads and their width. */
        const int64_t choices[] = {rk_small_size(size, largest), size % 2 ? 0 : size / 2};
        for (size_t i = 0; i < G_N_ELEMENTS(choices) && choices[i]; i++, attempts++) {
            RK_SCOPED_ARENA(scratch);
            rk_case draft = rk_resized(&scratch, &best, size, choices[i]);
            if (rk_validity_of(worker, limits, &draft) < least)
                continue;
            rk_arena next = {0};
            best = rk_case_clone(&next, &draft);
            rk_arena_free(&kept);
            kept = next;
            break;
        }
    }
    return rk_case_check(&best, NULL) == RK_OK ? rk_case_clone(arena, &best) : best;
}
