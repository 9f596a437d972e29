#include "triage/graphs/reduce.h"

#include "harnesses/operator.h"
#include "triage/graphs/parts.h"
#include "triage/graphs/sizes.h"
#include "triage/minimise/edits.h"

#include <string.h>

enum { MOST_INPUTS = 3 };

typedef struct reducer {
    const rk_reduction *reduction;
    rk_case best;
    rk_arena kept, scratch; /* of the best graph, and of a draft */
    unsigned adopted;
    GError *error;
} reducer;

static bool is_over(const reducer *self) {
    return self->error || rk_attempts_spent(self->reduction->attempts);
}

static bool take_values(reducer *self, const rk_case *draft) {
    const rk_reduction *reduction = self->reduction;
    rk_run_options options = *reduction->limits;
    options.oracles = 0;
    g_auto(rk_node_values) values = {0};
    if (!rk_run_nodes(reduction->worker, draft, &options, NULL, NULL, &values, &self->error) ||
        values.are_valid < reduction->values->are_valid)
        return false;
    rk_node_values former = *reduction->values;
    *reduction->values = values;
    values = former;
    return true;
}

/* True if the draft, which is NULL where there is none, is now the best graph. Either way the draft's life
 * ends.
 */
static bool offer(reducer *self, const rk_case *draft, bool changes_values) {
    bool fails = draft && !is_over(self) && rk_try(self->reduction->attempts, draft) == RK_FAILS_ALIKE;
    rk_arena kept = {0};
    rk_case clone = fails ? rk_case_clone(&kept, draft) : (rk_case){0};
    rk_arena_reset(&self->scratch);
    if (!fails || (changes_values && !take_values(self, &clone))) {
        rk_arena_free(&kept);
        return false;
    }
    rk_arena_free(&self->kept);
    self->kept = kept;
    self->best = clone;
    self->adopted++;
    return true;
}

static bool drop_run(reducer *self, size_t first, size_t end, bool all_constant) {
    size_t count = self->best.graph->node_count;
    bool *kept = RK_NEW(&self->scratch, bool, count);
    for (size_t i = 0; i < count; i++)
        kept[i] = i < first || i >= end;
    rk_cut cut = {kept, self->reduction->values->arrays, all_constant};
    rk_case draft;
    return offer(self, rk_graph_part(&self->scratch, &self->best, &cut, &draft) ? &draft : NULL, false);
}

/* From the end, since what follows a fault is never needed for it. */
static void drop_nodes(reducer *self) {
    for (size_t run = self->best.graph->node_count; run > 1 && !is_over(self);) {
        run = (MIN(run, self->best.graph->node_count) + 1) / 2;
        for (size_t end = self->best.graph->node_count, first; end > 0 && !is_over(self); end = first) {
            first = end - MIN(run, end);
            if (!drop_run(self, first, end, false) && run == 1)
                drop_run(self, first, end, true);
        }
    }
}

static void bypass_nodes(reducer *self) {
    for (size_t node = self->best.graph->node_count; node-- > 0 && !is_over(self);)
        for (size_t input = 0; input < MIN(self->best.graph->nodes[node].input_count, MOST_INPUTS); input++) {
            rk_case draft;
            if (offer(self, rk_graph_bypass(&self->scratch, &self->best, node, input, &draft) ? &draft : NULL,
                      true))
                break;
        }
}

/* A pass may only need some node to give or take a value. One fault would then show once for each operator.
 */
static void replace_bystanders(reducer *self) {
    const char *plain = rk_operator_find("abs")->op;
    for (size_t node = 0; self->best.graph->node_count > 1 && node < self->best.graph->node_count; node++)
        for (size_t input = 0; input < MIN(self->best.graph->nodes[node].input_count, MOST_INPUTS) &&
                               !g_str_equal(self->best.graph->nodes[node].op, plain) && !is_over(self);
             input++) {
            rk_case draft = self->best;
            rk_node *nodes;
            rk_graph_unshare(&self->scratch, &draft, &nodes);
            nodes[node] = (rk_node){.op = plain,
                                    .inputs = nodes[node].inputs + input,
                                    .input_count = 1,
                                    .outputs = nodes[node].outputs,
                                    .output_count = MIN(nodes[node].output_count, 1)};
            rk_graph_drop_unused(&self->scratch, &draft);
            offer(self, &draft, true);
        }
}

static void drop_results(reducer *self) {
    for (size_t i = self->best.graph->result_count; i-- > 0 && self->best.graph->result_count > 1;) {
        rk_case draft = self->best;
        rk_graph *graph = rk_graph_unshare(&self->scratch, &draft, &(rk_node *){0});
        const char **results = (const char **)graph->results;
        memmove(results + i, results + i + 1, (--graph->result_count - i) * sizeof *results);
        rk_graph_drop_unused(&self->scratch, &draft);
        offer(self, &draft, false);
    }
}

static bool drop_last_input(reducer *self, size_t node) {
    rk_case draft = self->best;
    rk_node *nodes;
    rk_graph_unshare(&self->scratch, &draft, &nodes);
    nodes[node].input_count--;
    rk_graph_drop_unused(&self->scratch, &draft);
    return offer(self, &draft, true);
}

static void drop_arguments(reducer *self) {
    for (size_t node = 0; node < self->best.graph->node_count && !is_over(self); node++) {
        for (size_t i = self->best.graph->nodes[node].attr_count; i-- > 0;) {
            rk_case draft = self->best;
            rk_node *nodes;
            rk_graph_unshare(&self->scratch, &draft, &nodes);
            rk_attr *attrs =
                rk_arena_copy(&self->scratch, nodes[node].attrs, nodes[node].attr_count * sizeof *attrs);
            memmove(attrs + i, attrs + i + 1, (--nodes[node].attr_count - i) * sizeof *attrs);
            nodes[node].attrs = attrs;
            offer(self, &draft, true);
        }
        while (self->best.graph->nodes[node].input_count > 1 && drop_last_input(self, node))
            continue;
    }
}

/* A real model's weights would make every other attempt slow. */
static void shrink_large_sizes(reducer *self) {
    enum { LARGEST = 16, FEW_ELEMENTS = 1 << 12 };
    for (int64_t size = INT64_MAX; rk_case_elements(&self->best) > FEW_ELEMENTS && !is_over(self) &&
                                   (size = rk_size_below(&self->best, size)) > LARGEST;) {
        rk_case draft = rk_resized(&self->scratch, &self->best, size, rk_small_size(size, LARGEST));
        offer(self, &draft, true);
    }
}

static void drop_options(reducer *self) {
    rk_case draft = self->best;
    draft.options.disabled_passes = NULL;
    offer(self, self->best.options.disabled_passes ? &draft : NULL, false);
    draft = self->best;
    draft.options.open_axes = (rk_open_axes){0};
    offer(self, self->best.options.open_axes.symbolic || self->best.options.open_axes.unknown ? &draft : NULL,
          false);
}

bool rk_reduce_graph(const rk_reduction *reduction, rk_arena *arena, const rk_case *item, rk_case *reduced,
                     GError **error) {
    reducer self = {reduction, .best = *item};
    self.best.expected = (rk_arrays){0};
    self.best.tolerance = (rk_closeness){0};
    for (unsigned before = UINT_MAX; before != self.adopted && !is_over(&self);) {
        shrink_large_sizes(&self);
        drop_nodes(&self);
        shrink_large_sizes(&self);
        before = self.adopted;
        drop_options(&self);
        drop_results(&self);
        bypass_nodes(&self);
        drop_arguments(&self);
        if (before == self.adopted)
            replace_bystanders(&self);
    }
    *reduced = rk_case_clone(arena, &self.best);
    rk_arena_free(&self.kept);
    rk_arena_free(&self.scratch);
    if (self.error)
        g_propagate_error(error, self.error);
    return !self.error;
}
