#include "campaign/models/pieces.h"

#include "campaign/models/shrink.h"
#include "case/parts.h"
#include "triage/graphs/fault.h"
#include "triage/graphs/sizes.h"

#include <math.h>

enum {
    MOST_NODES = 12,
    VARIANTS = 8,
    LARGEST_SIZE = 8,
    MOST_ELEMENTS = 1 << 13,
    MOST_UNSHRUNK = 1 << 18,
    MOST_TRIAGED = 4
};

void rk_pieces_clear(rk_pieces *pieces) {
    g_clear_pointer(&pieces->seen, g_hash_table_unref);
}

static int64_t below(const rk_pieces *self, int64_t end) {
    return g_rand_int_range(self->random, 0, (gint32)MIN(end, G_MAXINT32));
}

/* Vector widths and the sizes beside them are where kernels go wrong. */
static void vary_size(const rk_pieces *self, rk_arena *arena, rk_case *item) {
    static const int64_t sizes[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65};
    int64_t from = rk_size_below(item, 3 + below(self, rk_size_below(item, INT64_MAX) + LARGEST_SIZE));
    if (from < 2)
        return;
    rk_case resized = rk_resized(arena, item, from, sizes[below(self, G_N_ELEMENTS(sizes))]);
    if (rk_case_elements(&resized) <= MAX(MOST_ELEMENTS, rk_case_elements(item)))
        *item = resized;
}

/* Values stay finite, and keep their sign where all have one, since that may be what makes them valid. A lone
 * constant is an epsilon, an exponent or a scale, and part of what the model is. */
static void vary_values(const rk_pieces *self, rk_arena *arena, rk_array *array) {
    static const double scales[] = {1, 1, 1, 0.01, 10, 100};
    int64_t count = rk_array_count(array);
    if (!count || (array->constant && (count == 1 || rk_dtype_in(array->dtype, RK_INDICES))) ||
        rk_dtype_in(array->dtype, RK_COMPLEX) ||
        (rk_dtype_in(array->dtype, RK_INDICES) && array->shape.rank < 2))
        return;
    double low = INFINITY, high = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        double value = rk_array_real(array, i);
        low = isfinite(value) ? fmin(low, value) : low;
        high = isfinite(value) ? fmax(high, value) : high;
    }
    rk_array varied = rk_array_unshared(arena, array);
    bool draws = rk_dtype_in(array->dtype, RK_FLOATS) && low < high && below(self, 3);
    double scale =
        array->constant || rk_dtype_size(array->dtype) < 4 ? 1 : scales[below(self, G_N_ELEMENTS(scales))];
    for (int64_t i = 0; i < count; i++) {
        double share = g_rand_double(self->random), value = scale * (low * (1 - share) + high * share);
        rk_array_set(&varied, i,
                     draws && fabs(value) < 1e30 ? rk_scalar_from_real(array->dtype, value)
                                                 : rk_array_get(array, below(self, count)));
    }
    *array = varied;
}

static rk_case variant_of(const rk_pieces *self, rk_arena *arena, const rk_case *piece) {
    rk_case item = rk_case_copy(arena, piece);
    for (int64_t changes = below(self, 3); changes > 0; changes--)
        vary_size(self, arena, &item);
    for (size_t i = 0; i < item.input_count; i++)
        if (below(self, 2))
            vary_values(self, arena, item.inputs[i].items);
    int64_t form = below(self, 4);
    item.options = (rk_call_options){.static_shapes = form > 0,
                                     .open_axes.symbolic = form == 1 ? (uint32_t)(1 + below(self, 3)) : 0};
    return item;
}

static bool try_variant(rk_pieces *self, const rk_case *item, GError **error) {
    rk_given *given = self->given;
    RK_SCOPED_ARENA(arena);
    rk_run_options limits = rk_graph_limits(given->options, item);
    rk_replayed replayed;
    if (rk_validity_of(given->worker, &limits, item) != RK_VALID)
        return true;
    if (!rk_replay_once(given->worker, &arena, item, &limits, &replayed, error))
        return false;
    self->valid++;
    self->compared += replayed.run.compared;
    if (!replayed.kind)
        return true;
    if (!self->seen)
        self->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!g_hash_table_contains(self->seen, replayed.signature))
        g_hash_table_insert(self->seen, g_strdup(replayed.signature), g_new0(unsigned, 1));
    unsigned *times = g_hash_table_lookup(self->seen, replayed.signature);
    return (*times)++ >= MOST_TRIAGED || rk_given_case(given, item, true, error);
}

bool rk_fuzz_piece(rk_pieces *pieces, const rk_model_trace *trace, GError **error) {
    const rk_triage_options *options = pieces->given->options;
    RK_SCOPED_ARENA(arena);
    size_t first = pieces->next++ % trace->flat.graph->node_count;
    rk_case cut;
    if (!rk_trace_part(&arena, trace, first, (size_t)(1 + below(pieces, MOST_NODES)), &cut) ||
        !rk_case_is_dense(&cut))
        return true;
    rk_run_options limits = rk_graph_limits(options, &cut);
    rk_case piece = rk_shrunk(pieces->given->worker, &limits, &arena, &cut, LARGEST_SIZE, RK_VALID);
    for (int i = 0;
         i < VARIANTS && rk_case_elements(&piece) <= MOST_UNSHRUNK && !options->hurry(options->context);
         i++) {
        RK_SCOPED_ARENA(scratch);
        rk_case item = variant_of(pieces, &scratch, &piece);
        if (!try_variant(pieces, &item, error))
            return false;
    }
    return true;
}
