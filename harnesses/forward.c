#include "harnesses/forward.h"

#include <rankle/names.h>

#include <stdio.h>
#include <string.h>

static const char SUFFIX[] = "_backward", DATA[] = "self input", GRADIENT[] = "grad grad_*",
                  RESULT[] = "output result", SIZES[] = "input_size input_sizes self_sizes sizes";

typedef struct pairing {
    rk_arena *arena;
    const rk_case *backward;
    const rk_schema *schema, *forward_schema;
    uint64_t shared; /* the backward call's inputs that the forward call takes too, as bits */
    rk_case forward;
} pairing;

static const rk_schema *schema_of(const rk_catalog *catalog, const char *op) {
    size_t count;
    const rk_schema *schema = rk_catalog_find(catalog, op, &count);
    return schema && !schema->left_out && schema->input_count <= 64 ? schema : NULL;
}

/* X_forward, where there is one, also returns what the backward call needs. */
static const rk_schema *forward_of(const rk_catalog *catalog, const char *op) {
    const char *suffix = strstr(op, SUFFIX), *end = suffix ? suffix + strlen(SUFFIX) : NULL;
    const rk_schema *schema = NULL;
    for (int plain = 0; suffix && (!*end || *end == '.') && !schema && plain < 2; plain++) {
        char name[256];
        snprintf(name, sizeof name, "%.*s%s", (int)(suffix - op), op, plain ? "" : "_forward");
        schema = schema_of(catalog, name);
    }
    return schema;
}

/* The first input that has one of these names, and is not an `out=` tensor; SIZE_MAX if none does. */
static size_t position_of(const pairing *pair, const char *names) {
    for (size_t i = 0; i < pair->schema->input_count; i++)
        if (!(pair->schema->inputs[i].flags & RK_RESULT) && rk_name_in(names, pair->schema->inputs[i].name))
            return i;
    return SIZE_MAX;
}

static const rk_attr *attr_named(const pairing *pair, const char *names) {
    for (size_t i = 0; i < pair->backward->attr_count; i++)
        if (rk_name_in(names, pair->backward->attrs[i].name))
            return &pair->backward->attrs[i];
    return NULL;
}

/* A backward call that does not take the data has its sizes, or else a result of the same shape. */
static bool add_stand_in(pairing *pair, const rk_array *gradient) {
    const rk_attr *sizes = attr_named(pair, SIZES);
    if (!sizes) {
        size_t result = position_of(pair, RESULT);
        const rk_array *array = rk_case_input(pair->backward, result);
        if (!array || !rk_shape_equal(&array->shape, &gradient->shape) || array->dtype != gradient->dtype)
            return false;
        pair->shared |= (uint64_t)1 << result;
        return rk_case_add_input(pair->arena, &pair->forward, array);
    }
    if (sizes->kind != RK_ATTR_INT || !sizes->is_list || sizes->count > RK_MAX_RANK)
        return false;
    rk_array zeros = rk_array_new(pair->arena, gradient->dtype, (rk_shape){0});
    zeros.is_fill = true;
    zeros.shape.rank = (int)sizes->count;
    for (size_t i = 0; i < sizes->count; i++)
        zeros.shape.dims[i] = sizes->ints[i];
    return rk_case_add_input(pair->arena, &pair->forward, &zeros);
}

static bool add_inputs(pairing *pair, const rk_array *gradient) {
    for (size_t i = 0; i < pair->forward_schema->input_count; i++) {
        const rk_input_schema *wanted = &pair->forward_schema->inputs[i];
        size_t position = position_of(pair, i == 0 && rk_name_in(DATA, wanted->name) ? DATA : wanted->name);
        const rk_array *given = rk_case_input(pair->backward, position);
        if (position != SIZE_MAX)
            pair->shared |= (uint64_t)1 << position;
        if (given || (wanted->flags & RK_OPTIONAL))
            rk_case_add_input(pair->arena, &pair->forward, given);
        else if (i > 0 || position != SIZE_MAX || !add_stand_in(pair, gradient))
            return false;
    }
    return true;
}

static bool add_attrs(pairing *pair, const rk_shape *gradient) {
    static const double usual_epsilon = 1e-5;
    for (size_t i = 0; i < pair->forward_schema->attr_count; i++) {
        const rk_attr_schema *wanted = &pair->forward_schema->attrs[i];
        const rk_attr *given = rk_case_attr(pair->backward, wanted->name);
        if (given)
            rk_case_set(pair->arena, &pair->forward, *given);
        else if (strcmp(wanted->name, "output_size") == 0 && wanted->length &&
                 wanted->length <= (size_t)gradient->rank)
            rk_case_set_ints(pair->arena, &pair->forward, wanted->name,
                             gradient->dims + gradient->rank - wanted->length, wanted->length);
        else if (strcmp(wanted->name, "eps") == 0 && !(wanted->flags & RK_OPTIONAL))
            rk_case_set_real(pair->arena, &pair->forward, wanted->name, usual_epsilon);
        else if (!(wanted->flags & RK_OPTIONAL))
            return false;
    }
    return true;
}

static bool run_forward(const rk_executor *executor, pairing *pair, rk_arrays *results) {
    pair->forward_schema = forward_of(&executor->catalog, pair->backward->op);
    pair->schema = pair->forward_schema ? schema_of(&executor->catalog, pair->backward->op) : NULL;
    const rk_array *gradient =
        pair->schema ? rk_case_input(pair->backward, position_of(pair, GRADIENT)) : NULL;
    if (!gradient)
        return false;
    pair->forward = (rk_case){.op = pair->forward_schema->op};
    if (!add_inputs(pair, gradient) || !add_attrs(pair, &gradient->shape) ||
        rk_case_check(&pair->forward, NULL) != RK_OK)
        return false;
    rk_outcome outcome;
    rk_execute(executor, pair->arena, &pair->forward, &outcome);
    *results = outcome.outputs;
    return outcome.status == RK_OK && results->count && results->items->dtype != RK_NO_DTYPE;
}

static bool has_form_of(const rk_array *array, const rk_array *other) {
    return array->dtype == other->dtype && rk_shape_equal(&array->shape, &other->shape);
}

static bool is_same(rk_arena *arena, const rk_array *array, const rk_array *other) {
    if (!has_form_of(array, other))
        return false;
    size_t bytes = (size_t)rk_array_count(array) * rk_dtype_size(array->dtype);
    return !bytes ||
           memcmp(rk_array_unshared(arena, array).values, rk_array_unshared(arena, other).values, bytes) == 0;
}

/* The gradient's own values, repeated as far as need be. */
static rk_array reshaped(rk_arena *arena, const rk_array *gradient, const rk_array *result) {
    rk_array array = rk_array_new(arena, result->dtype, result->shape),
             values = rk_array_cast(arena, gradient, result->dtype);
    size_t size = rk_dtype_size(array.dtype);
    for (int64_t i = 0, count = rk_array_count(&array), stored = rk_array_stored(&values);
         stored && i < count; i++)
        memcpy((char *)array.values + (size_t)i * size, (char *)values.values + (size_t)(i % stored) * size,
               size);
    return array;
}

/* The inputs that are left take the forward call's further results, in order. `changes` counts those
 * replaced. */
static bool fit(const rk_executor *executor, rk_arena *arena, const rk_case *backward, rk_case *fitted,
                size_t *changes) {
    pairing pair = {.arena = arena, .backward = backward};
    rk_arrays results;
    if (!run_forward(executor, &pair, &results))
        return false;
    *fitted = rk_case_copy(arena, backward);
    *changes = 0;
    for (size_t i = 0, next = 1; i < pair.schema->input_count; i++) {
        const rk_input_schema *input = &pair.schema->inputs[i];
        if ((pair.shared >> i & 1) || (input->flags & RK_RESULT))
            continue;
        bool is_gradient = i == position_of(&pair, GRADIENT);
        size_t which = is_gradient || rk_name_in(RESULT, input->name) ? 0 : next++;
        rk_array *array = rk_case_input(fitted, i);
        if (!array || which >= results.count || results.items[which].dtype == RK_NO_DTYPE)
            return false;
        const rk_array *result = &results.items[which];
        if (is_gradient ? has_form_of(array, result) : is_same(arena, array, result))
            continue;
        *array = is_gradient ? reshaped(arena, array, result) : *result;
        ++*changes;
    }
    return true;
}

bool rk_follows_forward(const rk_executor *executor, rk_arena *arena, const rk_case *backward) {
    size_t changes;
    return fit(executor, arena, backward, &(rk_case){0}, &changes) && !changes;
}

bool rk_fit_to_forward(const rk_executor *executor, rk_arena *arena, const rk_case *backward,
                       rk_case *fitted) {
    size_t changes;
    return fit(executor, arena, backward, fitted, &changes) && changes &&
           rk_case_check(fitted, NULL) == RK_OK;
}
