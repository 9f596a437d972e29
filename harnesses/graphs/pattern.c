#include "harnesses/graphs/pattern.h"

#include "harnesses/graphs/expression.h"
#include "harnesses/graphs/near_miss.h"
#include "harnesses/graphs/notation.h"
#include "harnesses/graphs/values.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Of the nodes that do not fit, one in so many stays in a pattern that has near misses. */
enum { INVALID_EVERY = 4 };

typedef struct application {
    rk_script script;
    rk_value *start; /* until the first `in` tensor */
    unsigned misses, nodes;
} application;

/* What a tensor, an operand or an attribute is written as: one of these is set. */
typedef struct term {
    rk_array tensor;
    rk_word string;
    rk_numbers numbers;
    bool is_omitted;
} term;

static rk_status dtype_of(const rk_numbers *numbers, rk_dtype *dtype) {
    int64_t number = rk_numbers_int(numbers, 0);
    *dtype = number > 0 && number < RK_DTYPE_END ? (rk_dtype)number : RK_NO_DTYPE;
    return rk_dtype_in(*dtype, RK_REALS) ? RK_OK : RK_UNSUPPORTED;
}

static rk_dtype main_dtype(const rk_script *script) {
    rk_dtype dtype;
    return dtype_of(rk_script_find(script, "T"), &dtype) == RK_OK ? dtype : RK_FLOAT32;
}

static rk_status shape_of(const rk_numbers *numbers, rk_shape *shape) {
    *shape = (rk_shape){.rank = (int)numbers->count};
    for (size_t axis = 0; axis < numbers->count; axis++)
        shape->dims[axis] = rk_numbers_int(numbers, axis);
    int64_t count = rk_shape_count(shape);
    return count >= 0 && count <= RK_MOST_GROWN_ELEMENTS ? RK_OK : RK_UNSUPPORTED;
}

/* The numbers are repeated to fill the shape. */
static rk_array array_of(rk_arena *arena, const rk_numbers *numbers, rk_dtype dtype, rk_shape shape) {
    rk_array array = rk_array_new(arena, dtype, shape);
    for (int64_t i = 0, count = numbers->count ? rk_array_count(&array) : 0; i < count; i++)
        rk_array_set(&array, i, rk_scalar_from_real(dtype, numbers->items[(size_t)i % numbers->count]));
    return array;
}

/* Lets the first `in` tensor be the value at hand: "shape(...)" becomes its shape, and letters its last
 * sizes. */
static rk_status fit_to_start(rk_script *script, rk_value *start, rk_numbers *dims) {
    rk_numbers shape = rk_numbers_of_value(start);
    script->at += strspn(script->at, " ");
    const char *text = script->at, *end = *text == '[' ? strchr(text, ']') : NULL;
    size_t axis = shape.count;
    for (const char *item = end; item && item > text && axis > 0; item--) {
        if (*item != ',' && *item != ']')
            continue;
        char name[] = {item[-1], '\0'};
        rk_numbers size = rk_numbers_of_one(shape.items[--axis]);
        if (islower((unsigned char)*name) && strchr("[ ,", item[-2]) && !rk_script_find(script, name))
            RK_TRY(rk_script_bind(script, name, &size));
    }
    RK_TRY(rk_script_evaluate(script, dims));
    bool is_free = strncmp(text, "shape(", strlen("shape(")) == 0;
    if (is_free ||
        (dims->count == shape.count && memcmp(dims->items, shape.items, shape.count * sizeof(double)) == 0))
        *dims = shape;
    return RK_OK;
}

typedef struct filling {
    rk_numbers is, least, most;
    bool is_listed, is_ranged;
} filling;

static rk_status read_filling(rk_script *script, filling *how, rk_dtype *dtype) {
    while (rk_script_takes(script, ',')) {
        rk_word key = rk_script_word(script);
        rk_numbers numbers;
        RK_TRY(rk_script_expect(script, '='));
        RK_TRY(rk_script_evaluate(script, &numbers));
        if (strcmp(key.text, "type") == 0) {
            RK_TRY(dtype_of(&numbers, dtype));
        } else if (strcmp(key.text, "is") == 0) {
            how->is = numbers;
            how->is_listed = true;
        } else if (strcmp(key.text, "from") == 0 || strcmp(key.text, "to") == 0) {
            *(*key.text == 'f' ? &how->least : &how->most) = numbers;
            how->is_ranged = true;
        } else {
            return rk_script_complain(script, "a tensor takes only type, is, from and to");
        }
    }
    return rk_script_expect(script, ')');
}

static rk_status read_tensor(application *state, bool is_constant, rk_dtype dtype, term *result) {
    rk_script *script = &state->script;
    rk_value *start = is_constant ? NULL : state->start;
    state->start = is_constant ? state->start : NULL;
    rk_numbers dims;
    rk_shape shape;
    filling how = {0};
    RK_TRY(start ? fit_to_start(script, start, &dims) : rk_script_evaluate(script, &dims));
    RK_TRY(read_filling(script, &how, &dtype));
    if (start && dims.value == start && start->array.dtype == dtype && !how.is_listed && !how.is_ranged) {
        result->numbers = dims;
        return RK_OK;
    }
    RK_TRY(shape_of(&dims, &shape));
    result->tensor = how.is_listed   ? array_of(script->builder->arena, &how.is, dtype, shape)
                     : how.is_ranged ? rk_draw_values_between(script->builder, dtype, shape, *how.least.items,
                                                              *how.most.items)
                                     : rk_draw_values(script->builder, dtype, shape);
    result->tensor.constant = is_constant;
    return RK_OK;
}

static rk_status read_term(application *state, rk_dtype dtype, term *result) {
    rk_script *script = &state->script;
    *result = (term){0};
    if (rk_script_takes(script, '"')) {
        result->string = rk_script_word(script);
        return rk_script_expect(script, '"');
    }
    const char *before = script->at;
    rk_word word = rk_script_word(script);
    bool is_constant = strcmp(word.text, "const") == 0;
    if ((is_constant || strcmp(word.text, "in") == 0) && rk_script_takes(script, '('))
        return read_tensor(state, is_constant, dtype, result);
    result->is_omitted = strcmp(word.text, "_") == 0;
    if (result->is_omitted)
        return RK_OK;
    script->at = before;
    return rk_script_evaluate(script, &result->numbers);
}

static const rk_input_schema *input_at(const rk_schema *schema, size_t index) {
    if (index < schema->input_count)
        return &schema->inputs[index];
    const rk_input_schema *last = schema->input_count ? &schema->inputs[schema->input_count - 1] : NULL;
    return last && last->flags & RK_VARIADIC ? last : NULL;
}

/* That of an earlier input which must have the same; otherwise none. */
static rk_dtype bound_dtype(const rk_schema *schema, const rk_sketch *sketch, size_t index) {
    int group = input_at(schema, index)->type_group;
    for (size_t i = 0; group > 0 && i < index; i++)
        if (rk_case_input(&sketch->call, i) && input_at(schema, i)->type_group == group)
            return rk_case_input(&sketch->call, i)->dtype;
    return RK_NO_DTYPE;
}

static rk_status read_operand(application *state, const rk_schema *schema, size_t index, rk_sketch *sketch) {
    rk_arena *arena = state->script.builder->arena;
    if (!input_at(schema, index) || index >= RK_MOST_OPERANDS)
        return RK_UNSUPPORTED;
    rk_dtypes allowed = input_at(schema, index)->dtypes;
    rk_dtype bound = bound_dtype(schema, sketch, index), usual = main_dtype(&state->script);
    usual = bound ? bound : rk_dtype_in(usual, allowed) ? usual : RK_FLOAT32;
    term given;
    RK_TRY(read_term(state, usual, &given));
    if (given.is_omitted)
        return RK_OK;
    const rk_numbers *numbers = &given.numbers;
    if (!given.tensor.dtype && !numbers->value) {
        bool is_index =
            !bound && !numbers->is_real && rk_dtype_in(RK_INT64, allowed) && (index || numbers->is_list);
        rk_dtype dtype = is_index ? RK_INT64 : !bound && allowed == RK_ONLY(RK_BOOL) ? RK_BOOL : usual;
        given.tensor = array_of(arena, numbers, dtype,
                                numbers->is_list ? RK_SHAPE((int64_t)numbers->count) : RK_SCALAR_SHAPE);
        given.tensor.constant = true;
    }
    rk_sketch_set(arena, sketch, index, numbers->value, &given.tensor);
    return RK_OK;
}

static void set_numbers(rk_arena *arena, rk_case *call, const rk_attr_schema *attr,
                        const rk_numbers *numbers) {
    int64_t ints[RK_MOST_NUMBERS] = {0};
    for (size_t i = 0; i < numbers->count; i++)
        ints[i] = rk_numbers_int(numbers, i);
    if (attr->type == RK_TYPE_FLOAT && attr->flags & RK_LIST)
        rk_case_set_reals(arena, call, attr->name, numbers->items, numbers->count);
    else if (attr->type == RK_TYPE_FLOAT)
        rk_case_set_real(arena, call, attr->name, (float)numbers->items[0]);
    else if (attr->flags & RK_LIST)
        rk_case_set_ints(arena, call, attr->name, ints, numbers->count);
    else
        rk_case_set_int(arena, call, attr->name, ints[0]);
}

/* Opsets differ in what is an attribute and what an input. One that this opset has as neither is dropped. */
static rk_status read_named(application *state, const rk_schema *schema, const char *name,
                            rk_sketch *sketch) {
    rk_arena *arena = state->script.builder->arena;
    for (size_t i = 0; i < schema->input_count; i++)
        if (strcmp(schema->inputs[i].name, name) == 0)
            return read_operand(state, schema, i, sketch);
    term given;
    RK_TRY(read_term(state, main_dtype(&state->script), &given));
    for (const rk_attr_schema *attr = schema->attrs; attr < schema->attrs + schema->attr_count; attr++) {
        if (given.is_omitted || strcmp(attr->name, name) != 0)
            continue;
        if (*given.string.text)
            rk_case_set_string(arena, &sketch->call, attr->name, rk_arena_string(arena, given.string.text));
        else if (given.tensor.dtype && attr->type == RK_TYPE_TENSOR)
            rk_case_set_tensor(arena, &sketch->call, attr->name, &given.tensor);
        else if (!given.tensor.dtype)
            set_numbers(arena, &sketch->call, attr, &given.numbers);
        else
            return RK_UNSUPPORTED;
    }
    return RK_OK;
}

static rk_status read_arguments(application *state, const rk_schema *schema, rk_sketch *sketch) {
    rk_script *script = &state->script;
    if (rk_script_takes(script, ')'))
        return RK_OK;
    size_t position = 0;
    do {
        const char *before = script->at;
        rk_word name = rk_script_word(script);
        bool is_named = *name.text && rk_script_takes(script, '=');
        script->at = is_named ? script->at : before;
        RK_TRY(is_named ? read_named(state, schema, name.text, sketch)
                        : read_operand(state, schema, position++, sketch));
    } while (rk_script_takes(script, ','));
    return rk_script_expect(script, ')');
}

static rk_status bind_value(rk_script *script, const char *name, rk_value *value) {
    rk_numbers numbers = rk_numbers_of_value(value);
    return rk_script_bind(script, name, &numbers);
}

/* The first name of a node that cannot be placed stands for its first operand. */
static rk_status read_node(application *state, const char *op, const rk_word *names, size_t name_count) {
    rk_script *script = &state->script;
    rk_builder *builder = script->builder;
    char full[RK_LONGEST_WORD + 8];
    snprintf(full, sizeof full, "%s%s", strchr(op, ':') ? "" : "onnx::", op);
    const rk_schema *schema = rk_builder_schema(builder, full);
    if (!schema)
        return RK_UNSUPPORTED;
    rk_sketch sketch = rk_sketch_of(builder, schema);
    RK_TRY(read_arguments(state, schema, &sketch));
    sketch.call.outputs = name_count > 1 ? name_count : 0;
    bool misses = rk_choose(&builder->choices, state->nodes) < state->misses;
    const rk_grown_node *node =
        misses ? rk_place_near_miss(builder, &sketch, rk_apply_macro) : rk_builder_place(builder, &sketch);
    if (!node && state->misses && !builder->is_invalid && rk_choose(&builder->choices, INVALID_EVERY) == 0)
        node = rk_builder_place_invalid(builder, &sketch);
    if (!node)
        return *sketch.sources ? bind_value(script, names->text, *sketch.sources) : RK_OK;
    for (size_t k = 0; k < name_count && k < node->output_count; k++)
        RK_TRY(bind_value(script, names[k].text, node->outputs[k]));
    return RK_OK;
}

static rk_status read_assignment(application *state, const rk_word *names, size_t name_count) {
    rk_script *script = &state->script;
    const char *before = script->at;
    rk_word word = rk_script_word(script);
    if ((isupper((unsigned char)*word.text) || strchr(word.text, ':')) && rk_script_takes(script, '('))
        return read_node(state, word.text, names, name_count);
    script->at = before;
    term given;
    RK_TRY(read_term(state, main_dtype(script), &given));
    if (given.tensor.dtype)
        return bind_value(script, names->text, rk_builder_tensor(script->builder, &given.tensor));
    return rk_script_bind(script, names->text, &given.numbers);
}

/* `export VALUE`; and `opset NUMBER`, which only the first pattern of a graph can have its way with. */
static rk_status read_directive(rk_script *script, const char *word) {
    rk_numbers numbers;
    if (strcmp(word, "export") != 0 && strcmp(word, "opset") != 0)
        return rk_script_complain(script, "= is missing");
    RK_TRY(rk_script_evaluate(script, &numbers));
    if (numbers.value)
        numbers.value->is_exported = true;
    else if (*word == 'o' && !script->builder->node_count)
        script->builder->opset = rk_numbers_int(&numbers, 0);
    return RK_OK;
}

static rk_status read_statement(application *state) {
    rk_script *script = &state->script;
    rk_word names[RK_MOST_NODE_OUTPUTS];
    size_t count = 0;
    do
        names[count++] = rk_script_word(script);
    while (count < RK_MOST_NODE_OUTPUTS && rk_script_takes(script, ','));
    if (*names->text)
        RK_TRY(rk_script_takes(script, '=') ? read_assignment(state, names, count)
                                            : read_directive(script, names->text));
    script->at += strspn(script->at, " ");
    return strchr(";\n", *script->at) ? RK_OK : rk_script_complain(script, "the statement should end");
}

static unsigned count_nodes(const char *text) {
    unsigned count = 0;
    for (const char *at = strstr(text, "= "); at; at = strstr(at + 1, "= "))
        count += isupper((unsigned char)at[2]) != 0;
    return count ? count : 1;
}

static application *open_application(rk_builder *builder, const char *text, rk_dtype dtype) {
    application *state = rk_arena_take_dirty(builder->arena, sizeof *state);
    state->script.builder = builder;
    state->script.at = text;
    state->script.binding_count = 0;
    state->start = NULL;
    state->misses = 0;
    state->nodes = count_nodes(text);
    rk_numbers number = rk_numbers_of_one(dtype);
    rk_script_bind(&state->script, "T", &number);
    return state;
}

static void carry_out(application *state) {
    for (rk_script *script = &state->script; *script->at; script->at += *script->at != '\0') {
        if (read_statement(state) == RK_INVALID)
            return;
        script->at += strcspn(script->at, ";\n");
    }
}

void rk_apply_pattern(rk_builder *builder, const char *text, rk_value *start, unsigned misses) {
    rk_dtype dtype = start                             ? start->array.dtype
                     : rk_choose(&builder->choices, 4) ? RK_FLOAT32
                                                       : rk_draw_graph_dtype(builder);
    application *state = open_application(builder, text, dtype);
    state->start = start;
    state->misses = misses;
    carry_out(state);
}

rk_value *rk_apply_macro(rk_builder *builder, const char *macro, rk_value *value) {
    char call[RK_LONGEST_WORD];
    snprintf(call, sizeof call, "%s(it)", macro);
    const char *text = rk_patterns_expand(builder->patterns, builder->arena, &builder->choices, call, NULL);
    if (!text)
        return value;
    application *state = open_application(builder, text, value->array.dtype);
    bind_value(&state->script, "it", value);
    carry_out(state);
    rk_value *result = rk_script_find(&state->script, "it")->value;
    return result ? result : value;
}
