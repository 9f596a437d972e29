/* Holding a call to its prototype. */
#include "kernels/core/walk.h"

#include <rankle/prototype.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

int rk_prototype_size(const rk_prototype *prototype, const char *name) {
    for (size_t i = 0; i < prototype->size_count; i++)
        if (strcmp(prototype->sizes[i], name) == 0)
            return (int)i;
    return -1;
}

double rk_declared_value(rk_declared_number number, const rk_sizes *sizes) {
    return number.size < 0 ? number.number : number.number * (double)sizes->values[number.size];
}

bool rk_declared_shape_of(const rk_declared_shape *declared, const rk_sizes *sizes, rk_shape *shape) {
    *shape = RK_SCALAR_SHAPE;
    if (declared->ellipsis >= 0 && declared->count + sizes->ellipsis.rank > RK_MAX_RANK)
        return false;
    for (int i = 0; i <= declared->count; i++) {
        for (int axis = 0; i == declared->ellipsis && axis < sizes->ellipsis.rank; axis++)
            shape->dims[shape->rank++] = sizes->ellipsis.dims[axis];
        if (i == declared->count)
            break;
        const rk_declared_number *dim = &declared->dims[i];
        if (__builtin_mul_overflow((int64_t)dim->number, dim->size < 0 ? 1 : sizes->values[dim->size],
                                   &shape->dims[shape->rank++]))
            return false;
    }
    return true;
}

/* Gives the sizes that are still open their values from `shape`, and then compares. */
static rk_status match_shape(rk_call *call, const rk_declared_shape *declared, const char *name,
                             const rk_shape *shape, rk_sizes *sizes) {
    int spare = shape->rank - declared->count;
    RK_REQUIRE(call, spare == 0 || (spare > 0 && declared->ellipsis >= 0),
               "%s has rank %d; it must have %s%d", name, shape->rank,
               declared->ellipsis < 0 ? "" : "at least ", declared->count);
    if (declared->ellipsis >= 0 && sizes->ellipsis.rank < 0) {
        sizes->ellipsis.rank = spare;
        memcpy(sizes->ellipsis.dims, shape->dims + declared->ellipsis, (size_t)spare * sizeof *shape->dims);
    }
    for (int i = 0; i < declared->count; i++) {
        const rk_declared_number *dim = &declared->dims[i];
        if (dim->size >= 0 && sizes->values[dim->size] < 0)
            sizes->values[dim->size] =
                shape->dims[i < declared->ellipsis ? i : i + spare] / (int64_t)dim->number;
    }
    rk_shape wanted;
    RK_REQUIRE(call, rk_declared_shape_of(declared, sizes, &wanted),
               "the shape that %s must have is too large", name);
    RK_REQUIRE(call, rk_shape_equal(shape, &wanted), "%s has shape %s; it must have %s", name,
               rk_shape_format(shape).text, rk_shape_format(&wanted).text);
    return RK_OK;
}

static rk_status check_tensor(const rk_prototype *prototype, rk_call *call, size_t index, rk_sizes *sizes) {
    const rk_input_schema *input = &prototype->inputs[index];
    const rk_tensor *tensor = rk_input_at(call, index);
    RK_REQUIRE(call, tensor || input->flags & RK_OPTIONAL, "%s is missing", input->name);
    if (!tensor)
        return RK_OK;
    RK_TRY(rk_expect_dtype(call, tensor, input->name, input->dtypes));
    for (size_t i = 0; i < index; i++) {
        const rk_tensor *other = rk_input_at(call, i);
        if (other && prototype->inputs[i].type_group == input->type_group)
            RK_TRY(rk_expect_dtype(call, tensor, input->name, RK_ONLY(other->dtype)));
    }
    return match_shape(call, &prototype->input_shapes[index], input->name, &tensor->shape, sizes);
}

double rk_declared_rounded(rk_dtype dtype, double value) {
    rk_scalar stored;
    rk_store(dtype, &stored, 0, rk_scalar_from_real(dtype, value));
    return rk_scalar_to_real(dtype, rk_load(dtype, &stored, 0));
}

bool rk_declared_allows(const rk_declared_values *values, const rk_sizes *sizes, rk_dtype dtype,
                        double value) {
    if (values->form == RK_INTERVAL) {
        double low = rk_declared_value(values->items[0], sizes),
               high = rk_declared_value(values->items[1], sizes);
        return (values->open[0] ? value > low : value >= low) &&
               (values->open[1] ? value < high : value <= high);
    }
    bool is_member = values->form == RK_ANY_VALUE;
    for (size_t i = 0; i < values->count; i++) {
        double member = rk_declared_value(values->items[i], sizes);
        is_member |=
            value == member || (rk_dtype_in(dtype, RK_FLOATS) && value == rk_declared_rounded(dtype, member));
    }
    return is_member;
}

static rk_status check_value(rk_call *call, const rk_declared_values *values, const rk_sizes *sizes,
                             const char *name, rk_dtype dtype, double value) {
    if (rk_declared_allows(values, sizes, dtype, value))
        return RK_OK;
    RK_REQUIRE(call, values->form == RK_INTERVAL, "%s holds %g, which is not in its set", name, value);
    return RK_FAIL(&call->message, RK_INVALID, "%s holds %g, outside %c%g, %g%c", name, value,
                   values->open[0] ? '(' : '[', rk_declared_value(values->items[0], sizes),
                   rk_declared_value(values->items[1], sizes), values->open[1] ? ')' : ']');
}

static rk_status check_word(rk_call *call, const rk_attr_schema *scalar, const rk_attr *given) {
    RK_REQUIRE(call, given->kind == RK_ATTR_STRING, "%s must be a string", scalar->name);
    bool is_member = !scalar->choices;
    for (const char *const *word = scalar->choices; word && *word; word++)
        is_member |= strcmp(*word, given->strings[0]) == 0;
    RK_REQUIRE(call, is_member, "%s is \"%s\", which is not in its set", scalar->name, given->strings[0]);
    return RK_OK;
}

/* An integer must fit its declared type, or the library would get another value than the case has. */
static rk_status read_scalar(rk_call *call, const rk_attr_schema *scalar, double *value) {
    const rk_attr *given = rk_attr_find(call->attrs, call->attr_count, scalar->name);
    RK_REQUIRE(call, given && !given->is_list && given->count == 1, "%s must be given, as one value",
               scalar->name);
    if (scalar->type == RK_TYPE_STRING)
        return check_word(call, scalar, given);
    if (scalar->type == RK_TYPE_FLOAT)
        return rk_attr_real(call, scalar->name, value);
    int64_t whole = 0;
    RK_TRY(rk_attr_int(call, scalar->name, &whole));
    rk_dtype dtype = (rk_dtype)__builtin_ctz(scalar->dtypes);
    RK_REQUIRE(call,
               whole >= rk_scalar_lowest(dtype).sint &&
                   (whole < 0 || (uint64_t)whole <= rk_scalar_highest(dtype).uint),
               "%s is %" PRId64 ", which is no %s", scalar->name, whole, rk_dtype_name(dtype));
    *value = (double)whole;
    return RK_OK;
}

static rk_status check_names(const rk_prototype *prototype, rk_call *call) {
    RK_REQUIRE(call, call->input_count <= prototype->schema.input_count, "there are %zu inputs; it takes %zu",
               call->input_count, prototype->schema.input_count);
    for (size_t i = 0; i < call->attr_count; i++) {
        bool is_known = false;
        for (size_t k = 0; k < prototype->schema.attr_count; k++)
            is_known |= strcmp(call->attrs[i].name, prototype->attrs[k].name) == 0;
        RK_REQUIRE(call, is_known, "it has no argument %s", call->attrs[i].name);
    }
    return RK_OK;
}

rk_status rk_prototype_check(const rk_prototype *prototype, rk_call *call, rk_sizes *sizes) {
    const rk_schema *schema = &prototype->schema;
    double scalars[RK_PROTOTYPE_ITEMS] = {0};
    memset(sizes->values, -1, sizeof sizes->values);
    sizes->ellipsis.rank = -1;
    RK_TRY(check_names(prototype, call));
    for (size_t i = 0; i < schema->attr_count; i++) {
        const char *name = schema->attrs[i].name;
        RK_TRY(read_scalar(call, &schema->attrs[i], &scalars[i]));
        int size = rk_prototype_size(prototype, name);
        RK_REQUIRE(call, size < 0 || scalars[i] >= 0, "%s is a size, and is %g", name, scalars[i]);
        if (size >= 0)
            RK_TRY(rk_attr_int(call, name, &sizes->values[size]));
    }
    for (size_t i = 0; i < schema->input_count; i++)
        RK_TRY(check_tensor(prototype, call, i, sizes));
    for (size_t i = 0; i < schema->attr_count; i++)
        if (schema->attrs[i].type != RK_TYPE_STRING)
            RK_TRY(check_value(call, &prototype->attr_values[i], sizes, schema->attrs[i].name,
                               (rk_dtype)__builtin_ctz(schema->attrs[i].dtypes), scalars[i]));
    for (size_t i = 0; i < schema->input_count; i++) {
        const rk_tensor *tensor = rk_input_at(call, i);
        if (!tensor || prototype->input_values[i].form == RK_ANY_VALUE)
            continue;
        RK_WALK (walk, &tensor->shape, tensor)
            RK_TRY(check_value(call, &prototype->input_values[i], sizes, schema->inputs[i].name,
                               tensor->dtype, rk_get_real(tensor, walk.at[0])));
    }
    return RK_OK;
}

rk_status rk_prototype_allocate(const rk_prototype *prototype, rk_call *call, const rk_sizes *sizes) {
    for (size_t i = 0; i < prototype->result_count; i++) {
        rk_shape shape;
        if (!rk_declared_shape_of(&prototype->result_shapes[i], sizes, &shape))
            return RK_FAIL(&call->message, RK_OVER_BUDGET, "result %zu would be too large", i);
        rk_dtype dtype = prototype->result_dtypes[i] ? prototype->result_dtypes[i] : call->inputs->dtype;
        RK_TRY(rk_output(call, dtype, shape, &(rk_tensor){0}));
    }
    return RK_OK;
}
