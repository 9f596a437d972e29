#include "harnesses/graphs/attach.h"

#include "harnesses/decoder.h"
#include "harnesses/graphs/pattern.h"
#include "harnesses/graphs/values.h"

#include <math.h>
#include <string.h>

/* A try on a described operator seldom reaches the library, and so is cheap. */
enum { TRIES = 3, DESCRIBED_TRIES = 8, DRAWS = 6 };

const char *rk_draw_operator(rk_builder *builder) {
    const rk_catalog *catalog = &builder->executor->catalog;
    uint64_t demand = rk_choose(&builder->choices, 8);
    const rk_schema *schema = catalog->schemas;
    for (int draws = 0; draws < 64; draws++) {
        schema = &catalog->schemas[rk_choose(&builder->choices, catalog->count)];
        bool is_standard = strncmp(schema->op, "onnx::", strlen("onnx::")) == 0;
        if (rk_builder_schema(builder, schema->op) == schema &&
            (demand == 0 || (is_standard && (demand < 5 || rk_operator_find(schema->op)))))
            break;
    }
    return schema->op;
}

static rk_case draw_call(rk_builder *builder, const rk_schema *schema, const rk_value *value) {
    rk_subject subject;
    rk_catalog_subject(&builder->executor->catalog, schema->op, &subject);
    subject.schemas = schema;
    subject.only_dense = true;
    subject.schema_count = !subject.described || rk_choose(&builder->choices, 4) == 0;
    rk_case call = {0};
    for (int draws = 0; draws < DRAWS; draws++) {
        call = rk_draw_plain_case(builder->arena, &subject, &builder->choices);
        const rk_array *first = rk_case_input(&call, 0);
        if (!value || (first && first->shape.rank == value->array.shape.rank))
            break;
    }
    return call;
}

/* Sizes that followed those of the first input follow those of the value that takes its place. */
static rk_shape following(rk_shape shape, const rk_shape *old, const rk_shape *new) {
    if (rk_shape_equal(&shape, old))
        return *new;
    for (int axis = 0; old->rank == new->rank &&axis < shape.rank; axis++) {
        int other = axis + old->rank - shape.rank;
        for (int k = 0; k < old->rank && (other < 0 || old->dims[other] != shape.dims[axis]); k++)
            other = k;
        if (other >= 0 && old->dims[other] == shape.dims[axis] && shape.dims[axis] != 1)
            shape.dims[axis] = new->dims[other];
    }
    return shape;
}

static bool is_tame(const rk_array *array) {
    for (int64_t i = 0, count = rk_dtype_in(array->dtype, RK_FLOATS) ? rk_array_stored(array) : 0; i < count;
         i++) {
        double size = fabs(rk_array_real(array, i));
        if (!(size <= 100) || (size > 0 && size < 1e-6))
            return false;
    }
    return true;
}

static void fit_operand(rk_builder *builder, rk_array *operand, const rk_array *first,
                        const rk_value *value) {
    bool is_data = first && operand->dtype == first->dtype && !rk_dtype_in(operand->dtype, RK_ONLY(RK_INT64));
    if (value && is_data) {
        rk_shape shape = following(operand->shape, &first->shape, &value->array.shape);
        if (rk_shape_count(&shape) >= 0 && rk_shape_count(&shape) <= RK_MOST_GROWN_ELEMENTS)
            *operand = rk_shape_equal(&shape, &operand->shape)
                           ? rk_array_cast(builder->arena, operand, value->array.dtype)
                           : rk_draw_values(builder, value->array.dtype, shape);
    }
    if (!builder->is_wild && !is_tame(operand))
        *operand = rk_draw_values(builder, operand->dtype, operand->shape);
}

static bool draw_sketch(rk_builder *builder, const rk_schema *schema, rk_value *value, rk_sketch *sketch) {
    *sketch = rk_sketch_of(builder, schema);
    int64_t opset = sketch->call.opset;
    sketch->call = draw_call(builder, schema, value);
    sketch->call.opset = opset;
    sketch->origin = RK_ATTACHED;
    rk_case *call = &sketch->call;
    if (call->input_count > RK_MOST_OPERANDS || rk_case_elements(call) > RK_MOST_GROWN_ELEMENTS)
        return false;
    const rk_array *first = rk_case_input(call, 0);
    for (size_t i = call->input_count; i-- > 0;) {
        rk_array *operand = rk_case_input(call, i);
        if (!operand)
            continue;
        fit_operand(builder, operand, first, value);
        operand->constant = rk_choose(&builder->choices, 8) < (i == 0                                    ? 1
                                                               : rk_dtype_in(operand->dtype, RK_INDICES) ? 7
                                                                                                         : 5);
    }
    bool is_alike = !value || !first || first->shape.rank == value->array.shape.rank;
    if (value && first)
        rk_sketch_set(builder->arena, sketch, 0, value, NULL);
    /* With no description to say so, an input of another rank is most likely wrong. */
    return is_alike || rk_operator_find(call->op);
}

/* Puts nodes before the last one, which is known to be valid, if it takes what they give. */
static const rk_grown_node *compute_first_input(rk_builder *builder) {
    rk_sketch sketch = rk_sketch_copy(builder->arena, &builder->nodes[--builder->node_count].sketch);
    if (sketch.sources[0])
        rk_sketch_set(builder->arena, &sketch, 0, rk_apply_macro(builder, "@compute", sketch.sources[0]),
                      NULL);
    return rk_builder_place(builder, &sketch);
}

const rk_grown_node *rk_attach(rk_builder *builder, const char *op, rk_value *value) {
    const rk_schema *schema = rk_builder_schema(builder, op);
    for (int tries = rk_operator_find(op) ? DESCRIBED_TRIES : TRIES; schema && tries > 0; tries--) {
        rk_sketch sketch;
        const rk_grown_node *node =
            draw_sketch(builder, schema, value, &sketch) ? rk_builder_place(builder, &sketch) : NULL;
        if (node)
            return !value && rk_choose(&builder->choices, 4) ? compute_first_input(builder) : node;
    }
    return NULL;
}
