#include "harnesses/oracles/transformations.h"

#include "case/parts.h"
#include "harnesses/derivative.h"
#include "harnesses/oracles/hazards.h"

#include <string.h>

/* One transformation at work. */
typedef struct step {
    const rk_executor *executor;
    rk_arena *arena;
    rk_case *item;   /* a copy, to edit */
    rk_array *array; /* the tensor that the transformation names, counted with lists flattened; or NULL */
    unsigned traits;
    uint32_t choice;
    rk_arrays *results; /* to edit likewise; a count of 0 means none */
} step;

static bool is_written(const step *at) {
    size_t count;
    const rk_schema *schema = rk_catalog_find(&at->executor->catalog, at->item->op, &count);
    for (size_t i = 0; i < at->item->input_count; i++)
        for (size_t k = 0; k < at->item->inputs[i].count; k++)
            if (&at->item->inputs[i].items[k] == at->array)
                return rk_is_written(schema, i);
    return false;
}

/* A dense tensor with elements gets other strides or an offset. One that is written never overlaps itself. */
static bool restride(step *at) {
    rk_array *array = at->array;
    if (!array || array->has_strides || array->offset || !rk_array_count(array))
        return false;
    rk_choices choices = rk_choices_of_seed(at->choice);
    rk_draw_layout(&(rk_draft){.choices = &choices, .arena = at->arena, .item = at->item}, array);
    return (array->has_strides || array->offset) && !(rk_has_zero_stride(array) && is_written(at));
}

/* A run-time input becomes part of the model; with an odd choice, so do all after it. */
static bool make_constant(step *at) {
    if (!at->array || at->array->constant)
        return false;
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = rk_case_arrays(at->item, arrays); at->choice % 2 && arrays[k - 1] != at->array; k--)
        arrays[k - 1]->constant = true;
    return at->array->constant = true;
}

/* A model with open shapes declares them. */
static bool declare_shapes(step *at) {
    return at->item->options.static_shapes = !at->item->options.static_shapes;
}

/* A model that is optimised no longer is. */
static bool stop_optimizing(step *at) {
    return at->item->options.unoptimized = !at->item->options.unoptimized;
}

/* A call on one thread gets two to four. */
static bool add_threads(step *at) {
    bool single = at->item->options.threads <= 1;
    at->item->options.threads = 2 + (int)(at->choice % 3);
    return single;
}

static bool broadcast_shape(const rk_case *item, rk_shape *shape) {
    rk_array *arrays[RK_MAX_INPUTS];
    *shape = RK_SCALAR_SHAPE;
    for (size_t k = 0, count = rk_case_arrays(item, arrays); k < count; k++)
        if (!rk_shape_broadcast(shape, &arrays[k]->shape, shape))
            return false;
    return rk_shape_count(shape) >= 0 && rk_shape_count(shape) <= RK_DRAFT_ELEMENTS;
}

/* An input that an elementwise operator broadcasts is expanded beforehand. */
static bool expand(step *at) {
    rk_shape shape;
    if (!at->array || !broadcast_shape(at->item, &shape) || rk_shape_equal(&shape, &at->array->shape))
        return false;
    *at->array = rk_array_expanded(at->arena, at->array, shape);
    return true;
}

static bool take_rows(rk_array *array, int64_t rows, int64_t first, int64_t count) {
    if (array->dtype == RK_NO_DTYPE || array->shape.rank == 0 || array->shape.dims[0] != rows)
        return false;
    size_t row_bytes = (size_t)(rk_array_count(array) / rows) * rk_dtype_size(array->dtype);
    if (!array->is_fill)
        array->values = (char *)array->values + (size_t)first * row_bytes;
    array->shape.dims[0] = count;
    return true;
}

/* Of two or more independent items along axis 0, only a run is kept, in the inputs and in the results. */
static bool slice_batch(step *at) {
    rk_array *arrays[RK_MAX_INPUTS];
    size_t count = rk_case_arrays(at->item, arrays);
    bool elementwise = at->traits & RK_ELEMENTWISE;
    rk_shape shape = rk_case_input(at->item, 0) ? arrays[0]->shape : RK_SCALAR_SHAPE;
    if ((elementwise && !broadcast_shape(at->item, &shape)) || shape.rank == 0 || shape.dims[0] < 2)
        return false;
    int64_t rows = shape.dims[0], kept = 1 + at->choice % (rows - 1),
            first = (at->choice >> 16) % (rows - kept + 1);
    for (size_t k = 0; k < (elementwise ? count : 1); k++)
        if (arrays[k]->shape.rank == shape.rank)
            take_rows(arrays[k], rows, first, kept);
    for (size_t k = 0; k < at->results->count; k++)
        if (!take_rows(&at->results->items[k], rows, first, kept))
            at->results->items[k] = (rk_array){.dtype = RK_NO_DTYPE};
    return true;
}

static bool widen_array(rk_arena *arena, rk_array *array) {
    bool narrow = rk_dtype_in(array->dtype, RK_FLOATS & ~RK_ONLY(RK_FLOAT64));
    if (narrow)
        *array = rk_array_cast(arena, array, RK_FLOAT64);
    return narrow;
}

/* Where a float input is narrower than float64, all float inputs and results become float64. */
static bool widen(step *at) {
    rk_array *arrays[RK_MAX_INPUTS];
    bool changed = false;
    for (size_t k = 0, count = rk_case_arrays(at->item, arrays); k < count; k++)
        changed |= widen_array(at->arena, arrays[k]);
    for (size_t k = 0; changed && k < at->results->count; k++)
        widen_array(at->arena, &at->results->items[k]);
    return changed;
}

static const struct kind {
    const char *name;
    unsigned ability; /* that the plug-in needs */
    unsigned traits;  /* of which the operator needs one */
    unsigned weight;
    bool (*apply)(step *at); /* false where the precondition fails; its edits are then dropped */
} kinds[] = {
    {"strides", RK_TAKES_STRIDES, 0, 8, restride},
    {"constant", RK_HAS_MODELS, 0, 4, make_constant},
    {"static-shapes", RK_HAS_MODELS, 0, 2, declare_shapes},
    {"unoptimized", RK_HAS_MODELS, 0, 1, stop_optimizing},
    {"threads", RK_TAKES_THREADS, 0, 1, add_threads},
    {"expand", 0, RK_ELEMENTWISE, 2, expand},
    {"batch-slice", 0, RK_ELEMENTWISE | RK_BATCHED, 2, slice_batch},
    {"widen", 0, RK_WIDENS, 1, widen},
};

static const struct kind *kind_of(const rk_transformation *change) {
    for (size_t i = 0; i < RK_COUNT(kinds); i++)
        if (strcmp(kinds[i].name, change->name) == 0)
            return &kinds[i];
    return NULL;
}

bool rk_relies_on_traits(const rk_case *item) {
    for (size_t i = 0; i < item->transformation_count; i++) {
        const struct kind *kind = kind_of(&item->transformations[i]);
        if (kind && kind->traits)
            return true;
    }
    return false;
}

static unsigned traits_of(const rk_case *item) {
    const rk_operator *described = rk_operator_find(item->op);
    return described && (!item->opset || item->opset >= described->opsets[0]) ? described->traits : 0;
}

static bool suits(const struct kind *kind, const rk_executor *executor, unsigned traits) {
    return (executor->catalog.plugin->abilities & kind->ability) == kind->ability &&
           (!kind->traits || (kind->traits & traits));
}

static bool apply(const rk_executor *executor, rk_arena *arena, const rk_transformation *change,
                  rk_case *item, rk_arrays *results) {
    const struct kind *kind = kind_of(change);
    unsigned traits = traits_of(item);
    if (!kind || !suits(kind, executor, traits))
        return false;
    rk_case changed = rk_case_copy(arena, item);
    rk_arrays followed = {rk_arena_copy(arena, results->items, results->count * sizeof(rk_array)),
                          results->count};
    rk_array *arrays[RK_MAX_INPUTS];
    rk_array *named = change->input < rk_case_arrays(&changed, arrays) ? arrays[change->input] : NULL;
    if (!kind->apply(&(step){executor, arena, &changed, named, traits, change->choice, &followed}) ||
        rk_case_check(&changed, NULL) != RK_OK)
        return false;
    *item = changed;
    *results = followed;
    return true;
}

static bool apply_all(const rk_executor *executor, rk_arena *arena, rk_case *item, rk_arrays *results) {
    const rk_transformation *changes = item->transformations;
    size_t count = item->transformation_count;
    bool applied = false;
    item->transformation_count = 0;
    for (size_t i = 0; i < count; i++)
        applied |= apply(executor, arena, &changes[i], item, results);
    return applied;
}

rk_case rk_transformed(const rk_executor *executor, rk_arena *arena, const rk_case *item) {
    rk_case changed = *item;
    apply_all(executor, arena, &changed, &(rk_arrays){0});
    rk_derivative derivative = rk_derivative_of(item);
    return derivative.mode && executor->catalog.plugin->abilities & RK_TAKES_DERIVATIVES
               ? rk_with_derivative(arena, &changed, derivative)
               : changed;
}

bool rk_follow_transformations(const rk_executor *executor, rk_arena *arena, const rk_case *item,
                               rk_arrays *results) {
    rk_case changed = *item;
    return apply_all(executor, arena, &changed, results);
}

bool rk_add_transformation(const rk_executor *executor, rk_arena *arena, rk_case *item, rk_choices *choices) {
    enum { ATTEMPTS = 8 };
    if (!rk_case_is_dense(item))
        return false;
    rk_case current = rk_transformed(executor, arena, item);
    rk_array *arrays[RK_MAX_INPUTS];
    size_t array_count = rk_case_arrays(&current, arrays), count = item->transformation_count;
    unsigned traits = traits_of(item), ends[RK_COUNT(kinds)], total = 0;
    for (size_t i = 0; i < RK_COUNT(kinds); i++)
        ends[i] = total += suits(&kinds[i], executor, traits) ? kinds[i].weight : 0;
    for (int attempt = 0; attempt < ATTEMPTS && total && count < RK_MAX_TRANSFORMATIONS; attempt++) {
        size_t chosen = 0;
        for (uint64_t ticket = rk_choose(choices, total); ticket >= ends[chosen];)
            chosen++;
        rk_transformation change = {.name = kinds[chosen].name,
                                    .input = (uint32_t)rk_choose(choices, array_count)};
        change.choice = (uint32_t)rk_choose(choices, 1 << 24);
        if (!apply(executor, arena, &change, &current, &(rk_arrays){0}))
            continue;
        rk_transformation *changes = RK_NEW(arena, rk_transformation, count + 1);
        for (size_t i = 0; i < count; i++)
            changes[i] = item->transformations[i];
        changes[item->transformation_count++] = change;
        item->transformations = changes;
        return true;
    }
    return false;
}
