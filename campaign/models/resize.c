#include "campaign/models/resize.h"

#include "case/graph.h"
#include "triage/graphs/parts.h"
#include "triage/minimise/edits.h"

#include <rankle/names.h>

/* A longer list is data, and a greater number stands for "to the end". */
enum { LONGEST_LIST = 2 * RK_MAX_RANK, GREATEST_SIZE = 1 << 24 };

typedef struct inquiry {
    rk_worker *worker;
    rk_run_options limits;
    rk_validity validity;
    bool is_settled; /* by a node that gave no result */
} inquiry;

static rk_status ask(void *context, rk_arena *arena, G_GNUC_UNUSED const rk_node *node, const rk_case *call,
                     rk_arrays *outputs, G_GNUC_UNUSED rk_message *message) {
    inquiry *self = context;
    rk_status specified = rk_worker_reference(self->worker, arena, call).status;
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

static int64_t mapped(int64_t size, int64_t from, int64_t to) {
    return size > 0 && size <= GREATEST_SIZE && size % from == 0 ? size / from * to : size;
}

static bool is_list_of_sizes(const rk_array *array) {
    return rk_dtype_in(array->dtype, RK_INDICES) && array->shape.rank <= 1 &&
           rk_array_count(array) <= LONGEST_LIST;
}

static void resize_array(rk_arena *arena, rk_array *array, int64_t from, int64_t to) {
    bool is_list = is_list_of_sizes(array);
    rk_shape shape = array->shape;
    for (int axis = 0; axis < shape.rank && !is_list; axis++)
        shape.dims[axis] = mapped(shape.dims[axis], from, to);
    int64_t count = rk_shape_count(&shape);
    if (count >= 0 && count <= MAX(rk_array_count(array), GREATEST_SIZE) &&
        !rk_shape_equal(&shape, &array->shape))
        *array = rk_array_resized(arena, array, shape);
    if (!rk_dtype_in(array->dtype, RK_INDICES))
        return;
    *array = rk_array_unshared(arena, array);
    for (int64_t i = 0, end = rk_array_count(array); i < end; i++) {
        int64_t value = rk_array_int(array, i);
        bool is_index = value >= to && value < from && !(is_list && array->constant && array->shape.rank);
        rk_array_set(array, i,
                     rk_scalar_from_int(array->dtype, is_index  ? value % to
                                                      : is_list ? mapped(value, from, to)
                                                                : value));
    }
}

static rk_attr *resized_attrs(rk_arena *arena, const rk_attr *given, size_t count, int64_t from, int64_t to) {
    static const char no_sizes[] = "axes axis bits block_size dilations dtype kernel_shape output_datatype "
                                   "output_dtype pads perm stash_type strides to";
    rk_attr *attrs = rk_arena_copy(arena, given, count * sizeof *attrs);
    for (rk_attr *attr = attrs; attr < attrs + count; attr++) {
        if (attr->kind != RK_ATTR_INT || rk_name_in(no_sizes, attr->name))
            continue;
        int64_t *values = RK_NEW(arena, int64_t, attr->count);
        for (size_t i = 0; i < attr->count; i++)
            values[i] = mapped(attr->ints[i], from, to);
        attr->ints = values;
    }
    return attrs;
}

rk_case rk_resized(rk_arena *arena, const rk_case *item, int64_t from, int64_t to) {
    rk_case resized = rk_case_copy(arena, item);
    for (size_t i = 0; i < resized.input_count; i++)
        for (size_t k = 0; k < resized.inputs[i].count; k++)
            resize_array(arena, &resized.inputs[i].items[k], from, to);
    resized.attrs = resized_attrs(arena, item->attrs, item->attr_count, from, to);
    rk_node *nodes = NULL;
    for (size_t i = 0, count = item->graph ? rk_graph_unshare(arena, &resized, &nodes)->node_count : 0;
         i < count; i++)
        nodes[i].attrs = resized_attrs(arena, nodes[i].attrs, nodes[i].attr_count, from, to);
    return resized;
}

int64_t rk_size_below(const rk_case *item, int64_t limit) {
    rk_array *arrays[RK_MAX_INPUTS];
    int64_t greatest = 0;
    for (size_t i = 0, count = rk_case_arrays(item, arrays); i < count; i++) {
        bool is_list = is_list_of_sizes(arrays[i]);
        for (int64_t k = 0, end = is_list ? rk_array_count(arrays[i]) : arrays[i]->shape.rank; k < end; k++) {
            int64_t size = is_list ? rk_array_int(arrays[i], k) : arrays[i]->shape.dims[k];
            greatest = size < limit && size <= GREATEST_SIZE ? MAX(greatest, size) : greatest;
        }
    }
    return greatest;
}

/* It keeps as much of a size's factors of 2 as it can, since heads, groups and strides divide sizes. */
static int64_t small_size(int64_t size, int64_t largest) {
    int64_t power = size & -size;
    return power >= largest ? largest : MAX(largest / 2 / power, 1) * power + (power == 1);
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
        const int64_t choices[] = {small_size(size, largest), size % 2 ? 0 : size / 2};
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
