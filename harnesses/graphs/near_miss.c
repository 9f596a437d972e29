#include "harnesses/graphs/near_miss.h"

#include "harnesses/conventions.h"
#include "harnesses/generate/generate.h"
#include "harnesses/graphs/values.h"

#include <string.h>

enum { TRIES = 6, MOST_RANK = 6 };

/* A change is false if it does not apply. */
typedef struct change {
    rk_builder *builder;
    rk_macro_applier *apply_macro;
    rk_draft draft;
    const rk_schema *schema;
    rk_sketch *sketch;
    size_t index;      /* of an input */
    rk_array *operand; /* that input, or NULL if it is omitted */
} change;

/* A tensor of the graph can be replaced with another. What a node gives cannot. */
static bool is_tensor(const change *self) {
    const rk_value *source = self->sketch->sources[self->index];
    return self->operand && (!source || source->node < 0);
}

static bool replace(const change *self, rk_array tensor) {
    rk_sketch_set(self->builder->arena, self->sketch, self->index, NULL, &tensor);
    return true;
}

static bool reshape(change *self, rk_shape shape) {
    int64_t count = rk_shape_count(&shape), before = rk_array_count(self->operand);
    if (count > RK_MOST_GROWN_ELEMENTS || shape.rank > MOST_RANK || (!before && count) ||
        rk_shape_equal(&shape, &self->operand->shape))
        return false;
    rk_array tensor = rk_array_resized(self->builder->arena, self->operand, shape);
    if (count > before && rk_one_in(&self->draft, 2)) {
        /* A pass that reads one element is wrong only if the others differ. */
        tensor = rk_array_unshared(self->builder->arena, &tensor);
        for (int64_t i = 1; i < count; i++)
            rk_array_set(&tensor, i,
                         rk_scalar_from_real(tensor.dtype, rk_array_real(&tensor, i) + (double)(i % 3)));
    }
    return replace(self, tensor);
}

static rk_shape with_axis(rk_shape shape, int axis, int64_t extent) {
    memmove(shape.dims + axis + 1, shape.dims + axis, (size_t)(shape.rank++ - axis) * sizeof *shape.dims);
    shape.dims[axis] = extent;
    return shape;
}

static bool raise_rank(change *self) {
    if (!is_tensor(self))
        return false;
    rk_shape shape = self->operand->shape;
    int axis = rk_one_in(&self->draft, 4) ? shape.rank : 0;
    for (int64_t added = rk_pick(&self->draft, 1, rk_one_in(&self->draft, 2) ? 1 : 5); added > 0; added--)
        shape = with_axis(shape, axis, 1);
    return reshape(self, shape);
}

static bool widen(change *self) {
    if (!is_tensor(self))
        return false;
    rk_shape shape = self->operand->shape;
    const rk_array *other =
        rk_case_input(&self->sketch->call, rk_choose(self->draft.choices, self->sketch->call.input_count));
    if (other && other != self->operand && rk_one_in(&self->draft, 2)) {
        rk_shape fitting = rk_pick_broadcast(&self->draft, &other->shape);
        return reshape(self, rk_one_in(&self->draft, 4) ? with_axis(other->shape, 0, 2) : fitting);
    }
    int64_t axis = rk_pick(&self->draft, 0, shape.rank), extent = rk_pick(&self->draft, 2, 4);
    if (axis == shape.rank)
        return reshape(self, with_axis(shape, 0, extent));
    shape.dims[axis] = extent;
    return reshape(self, shape);
}

static bool narrow(change *self) {
    return is_tensor(self) && reshape(self, rk_pick_broadcast(&self->draft, &self->operand->shape));
}

static bool make_empty(change *self) {
    if (!is_tensor(self))
        return false;
    rk_shape shape = self->operand->shape.rank ? self->operand->shape : RK_SHAPE(1);
    shape.dims[rk_pick(&self->draft, 0, shape.rank - 1)] = 0;
    return reshape(self, shape);
}

static bool toggle_constant(change *self) {
    if (!is_tensor(self))
        return false;
    rk_array tensor = *self->operand;
    tensor.constant = !tensor.constant;
    return replace(self, tensor);
}

static bool change_dtype(change *self) {
    if (!is_tensor(self))
        return false;
    rk_dtype from = self->operand->dtype;
    rk_dtype to =
        from == RK_INT64 && rk_one_in(&self->draft, 2) ? RK_INT32 : rk_draw_graph_dtype(self->builder);
    for (size_t i = 0; i < self->sketch->call.input_count; i++) {
        change other = *self;
        other.index = i;
        other.operand = rk_case_input(&self->sketch->call, i);
        if (is_tensor(&other) && other.operand->dtype == from)
            replace(&other, rk_array_cast(self->builder->arena, other.operand, to));
    }
    return to != from;
}

static double nearby(rk_draft *draft, double value, bool is_real) {
    double others[] = {-value,
                       0,
                       1,
                       -1,
                       value + 1,
                       value - 1,
                       2 * value,
                       is_real ? value / 2 : value + 2,
                       is_real ? 1.25 * value : value - 2};
    return others[rk_choose(draft->choices, RK_COUNT(others))];
}

static bool change_values(change *self) {
    if (!is_tensor(self) || !rk_array_count(self->operand))
        return false;
    rk_array tensor = rk_array_unshared(self->builder->arena, self->operand);
    bool is_real = rk_dtype_in(tensor.dtype, RK_FLOATS);
    int64_t position = rk_pick(&self->draft, 0, rk_array_count(&tensor) - 1);
    if (rk_one_in(&self->draft, 4)) {
        tensor = rk_draw_values(self->builder, tensor.dtype, tensor.shape);
        tensor.constant = self->operand->constant;
    } else if (rk_one_in(&self->draft, 8)) {
        rk_array_set(&tensor, position, rk_draw_edge(&self->draft, tensor.dtype));
    } else {
        double value = nearby(&self->draft, rk_array_real(&tensor, position), is_real);
        rk_array_set(&tensor, position, rk_scalar_from_real(tensor.dtype, value));
    }
    return replace(self, tensor);
}

static bool compute_operand(change *self) {
    if (!self->operand)
        return false;
    rk_value *source = self->sketch->sources[self->index];
    if (!source) {
        rk_array tensor = *self->operand;
        tensor.constant &= rk_one_in(&self->draft, 2);
        source = rk_builder_tensor(self->builder, &tensor);
    }
    rk_sketch_set(self->builder->arena, self->sketch, self->index,
                  self->apply_macro(self->builder, "@compute", source), NULL);
    return true;
}

static bool share_operand(change *self) {
    for (int tries = 0; self->operand && tries < TRIES; tries++) {
        rk_value *other = rk_builder_any(self->builder);
        if (other && other != self->sketch->sources[self->index] &&
            other->array.dtype == self->operand->dtype) {
            rk_sketch_set(self->builder->arena, self->sketch, self->index, other, NULL);
            return true;
        }
    }
    return false;
}

static bool swap_operands(change *self) {
    rk_sketch *sketch = self->sketch;
    size_t one = self->index, other = rk_choose(self->draft.choices, sketch->call.input_count);
    if (!self->operand || one == other)
        return false;
    rk_input input = sketch->call.inputs[one];
    rk_value *source = sketch->sources[one];
    sketch->call.inputs[one] = sketch->call.inputs[other];
    sketch->sources[one] = sketch->sources[other];
    sketch->call.inputs[other] = input;
    sketch->sources[other] = source;
    return true;
}

static bool change_arity(change *self) {
    rk_case *call = &self->sketch->call;
    const rk_schema *schema = self->schema;
    size_t count = call->input_count;
    if (!count || !schema->input_count)
        return false;
    unsigned flags = schema->inputs[count <= schema->input_count ? count - 1 : schema->input_count - 1].flags;
    if (flags & RK_VARIADIC && self->operand && count < RK_MOST_OPERANDS && rk_one_in(&self->draft, 2)) {
        rk_sketch_set(self->builder->arena, self->sketch, count, self->sketch->sources[self->index],
                      self->operand);
        return true;
    }
    self->sketch->sources[--call->input_count] = NULL;
    return count > 1 && flags & (RK_OPTIONAL | RK_VARIADIC);
}

static bool add_output(change *self) {
    size_t *outputs = &self->sketch->call.outputs;
    *outputs = (*outputs ? *outputs : self->schema->least_outputs) + 1;
    return *outputs <= self->schema->most_outputs;
}

static bool draw_attr(change *self) {
    const rk_schema *schema = self->schema;
    if (!schema->attr_count)
        return false;
    const rk_attr_schema *attr = &schema->attrs[rk_choose(self->draft.choices, schema->attr_count)];
    rk_generate_attr(&self->draft, schema, &rk_conventions_of(self->builder->executor->catalog.plugin)->style,
                     attr);
    return true;
}

/* An integer attribute whose default is 0 or 1 gets the other. */
static bool flip_attr(change *self) {
    const rk_schema *schema = self->schema;
    for (size_t i = 0, first = rk_choose(self->draft.choices, schema->attr_count); i < schema->attr_count;
         i++) {
        const rk_attr_schema *attr = &schema->attrs[(first + i) % schema->attr_count];
        const rk_attr *preset = attr->preset;
        if (attr->type != RK_TYPE_INT || !preset || preset->is_list || !preset->ints ||
            (uint64_t)preset->ints[0] > 1)
            continue;
        rk_case *call = &self->sketch->call;
        rk_case_set_int(self->builder->arena, call, attr->name,
                        !rk_case_int(call, attr->name, preset->ints[0]));
        return true;
    }
    return false;
}

static bool nudge_attr(change *self) {
    rk_case *call = &self->sketch->call;
    if (!call->attr_count)
        return false;
    rk_attr attr = call->attrs[rk_choose(self->draft.choices, call->attr_count)];
    size_t one = rk_choose(self->draft.choices, attr.count),
           other = rk_choose(self->draft.choices, attr.count);
    if (!attr.count || (attr.kind != RK_ATTR_INT && attr.kind != RK_ATTR_FLOAT) ||
        rk_one_in(&self->draft, 4)) {
        rk_case_remove_attr(call, attr.name);
        return true;
    }
    if (attr.kind == RK_ATTR_FLOAT) {
        double *floats = rk_arena_copy(self->builder->arena, attr.floats, attr.count * sizeof *floats);
        floats[one] = (float)nearby(&self->draft, floats[one], true);
        attr.floats = floats;
    } else {
        int64_t *ints = rk_arena_copy(self->builder->arena, attr.ints, attr.count * sizeof *ints);
        bool swaps = one != other && rk_one_in(&self->draft, 2);
        ints[other] = swaps ? attr.ints[one] : ints[other];
        ints[one] = swaps
                        ? attr.ints[other]
                        : rk_scalar_from_real(RK_INT64, nearby(&self->draft, (double)ints[one], false)).sint;
        attr.ints = ints;
    }
    rk_case_set(self->builder->arena, call, attr);
    return true;
}

static bool takes_attrs(const rk_schema *schema, const rk_case *call) {
    size_t known = 0;
    for (size_t i = 0; i < schema->attr_count; i++)
        known += rk_case_attr(call, schema->attrs[i].name) != NULL;
    return known == call->attr_count;
}

/* Another operator with inputs of the same names, as Sub is to Add. */
static bool change_operator(change *self) {
    const rk_catalog *catalog = &self->builder->executor->catalog;
    const rk_schema *own = self->schema;
    for (int tries = 0; own->input_count && tries < 128; tries++) {
        const rk_schema *other = &catalog->schemas[rk_choose(self->draft.choices, catalog->count)];
        if (other->input_count != own->input_count || strcmp(other->inputs->name, own->inputs->name) != 0 ||
            strncmp(other->op, own->op, strcspn(own->op, ":") + 1) != 0 ||
            !takes_attrs(other, &self->sketch->call))
            continue;
        self->sketch->call.op = other->op;
        return strcmp(other->op, own->op) != 0;
    }
    return false;
}

static const struct {
    bool (*apply)(change *self);
    unsigned weight;
} changes[] = {
    {raise_rank, 5},      {widen, 5},         {narrow, 3},          {make_empty, 2},
    {toggle_constant, 3}, {change_dtype, 1},  {change_values, 5},   {compute_operand, 4},
    {share_operand, 2},   {swap_operands, 3}, {change_arity, 2},    {add_output, 2},
    {draw_attr, 6},       {nudge_attr, 6},    {change_operator, 1}, {flip_attr, 8},
};

static size_t choose_change(rk_choices *choices) {
    uint64_t total = 0;
    for (size_t i = 0; i < RK_COUNT(changes); i++)
        total += changes[i].weight;
    size_t row = 0;
    for (uint64_t ticket = rk_choose(choices, total); ticket >= changes[row].weight; row++)
        ticket -= changes[row].weight;
    return row;
}

const rk_grown_node *rk_place_near_miss(rk_builder *builder, const rk_sketch *sketch,
                                        rk_macro_applier *apply_macro) {
    const rk_schema *schema = rk_builder_schema(builder, sketch->call.op);
    for (int tries = 0, draws = 0; schema && tries < TRIES && draws < 4 * TRIES; draws++) {
        rk_sketch changed = rk_sketch_copy(builder->arena, sketch);
        size_t row = choose_change(&builder->choices),
               index = rk_choose(&builder->choices, sketch->call.input_count);
        change self = {builder,  apply_macro, rk_builder_draft(builder, &changed.call), schema,
                       &changed, index,       rk_case_input(&changed.call, index)};
        if (!changes[row].apply(&self))
            continue;
        changed.origin = (unsigned)row + 1;
        const rk_grown_node *node = rk_builder_place(builder, &changed);
        if (node) {
            builder->lineage = rk_hash(builder->lineage + row, sketch->call.op, strlen(sketch->call.op));
            return node;
        }
        tries++;
    }
    return rk_builder_place(builder, sketch);
}
