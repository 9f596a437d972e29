/* From TensorFlow's definition of an operator to Rankle's schema. */
#include "schema.h"

#include <string.h>

static const struct {
    const char *name;
    rk_attr_type type;
    unsigned flags;
} attr_types[] = {
    {"int", RK_TYPE_INT, 0},       {"list(int)", RK_TYPE_INT, RK_LIST},
    {"float", RK_TYPE_FLOAT, 0},   {"list(float)", RK_TYPE_FLOAT, RK_LIST},
    {"bool", RK_TYPE_BOOL, 0},     {"list(bool)", RK_TYPE_BOOL, RK_LIST},
    {"string", RK_TYPE_STRING, 0}, {"list(string)", RK_TYPE_STRING, RK_LIST},
    {"type", RK_TYPE_DTYPE, 0},    {"list(type)", RK_TYPE_DTYPE, RK_LIST},
    {"shape", RK_TYPE_SHAPE, 0},
};

static bool is_named(const char *name, const Rktf__Attribute *attr) {
    return name && strcmp(name, attr->name) == 0;
}

static bool is_governed(Rktf__Argument *const *arguments, size_t count, const Rktf__Attribute *attr) {
    for (size_t i = 0; i < count; i++)
        if (is_named(arguments[i]->type_attr, attr) || is_named(arguments[i]->number_attr, attr) ||
            is_named(arguments[i]->type_list_attr, attr))
            return true;
    return false;
}

static rk_input_schema describe_input(const rk_tf_operator *entry, const Rktf__Argument *argument) {
    const Rktf__Operator *definition = entry->definition;
    int length = rk_tf_attr_index(definition,
                                  argument->number_attr ? argument->number_attr : argument->type_list_attr);
    rk_tf_types types = rk_tf_argument_types(entry, argument);
    return (rk_input_schema){.name = argument->name,
                             .flags = length < 0 ? 0 : RK_LIST | RK_BOUNDED,
                             .dtypes = rk_tf_dtypes_of(types),
                             .kinds = rk_tf_kinds_of(types),
                             .type_group = rk_tf_attr_index(definition, argument->type_attr) + 1,
                             .length_group = length + 1,
                             .minimum = length < 0 ? 0 : definition->attrs[length]->minimum};
}

static void *keep_copy(const void *items, size_t count, size_t size) {
    void *copy = rk_tf_keep(count + 1, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

static rk_attr list_preset(const Rktf__Values *list) {
    rk_attr preset = {.kind = RK_ATTR_INT, .is_list = true, .count = list->n_ints, .ints = list->ints};
    if (list->n_strings) {
        preset.kind = RK_ATTR_STRING;
        preset.count = list->n_strings;
        preset.strings = (const char *const *)list->strings;
    } else if (list->n_floats) {
        double *floats = rk_tf_keep(list->n_floats, sizeof *floats);
        for (size_t i = 0; i < list->n_floats; i++)
            floats[i] = list->floats[i];
        preset = (rk_attr){.kind = RK_ATTR_FLOAT, .is_list = true, .count = list->n_floats, .floats = floats};
    }
    return preset;
}

/* NULL where a Case cannot spell the default. */
static const rk_attr *describe_preset(const Rktf__Attribute *attr) {
    const Rktf__Value *value = attr->preset;
    const char *text = value->has_type ? rk_tf_type_name(value->type) : value->text;
    rk_attr preset = {.count = 1};
    if (value->list && !value->list->n_types) {
        preset = list_preset(value->list);
    } else if (text) {
        preset.kind = RK_ATTR_STRING;
        preset.strings = keep_copy(&text, 1, sizeof text);
    } else if (value->has_real) {
        preset.kind = RK_ATTR_FLOAT;
        preset.floats = keep_copy(&(double){value->real}, 1, sizeof(double));
    } else if (value->has_integer || value->has_truth) {
        preset.kind = value->has_truth ? RK_ATTR_BOOL : RK_ATTR_INT;
        preset.ints =
            keep_copy(&(int64_t){value->has_truth ? value->truth : value->integer}, 1, sizeof(int64_t));
    } else {
        return NULL;
    }
    preset.name = attr->name;
    return keep_copy(&preset, 1, sizeof preset);
}

/* False for an attribute that a Case cannot hold. It has a default, or the operator would be left out. */
static bool describe_attr(const Rktf__Attribute *attr, rk_tf_types types, rk_attr_schema *schema) {
    size_t row = 0;
    while (strcmp(attr_types[row].name, attr->type) != 0)
        if (++row == sizeof attr_types / sizeof *attr_types)
            return false;
    *schema = (rk_attr_schema){.name = attr->name,
                               .flags = attr_types[row].flags | (attr->preset ? RK_OPTIONAL : 0) |
                                        (attr->has_least ? RK_BOUNDED : 0),
                               .type = attr_types[row].type,
                               .minimum = attr->minimum,
                               .preset = attr->preset ? describe_preset(attr) : NULL};
    const Rktf__Values *allowed = attr->allowed ? attr->allowed->list : NULL;
    if (allowed && allowed->n_strings)
        schema->choices = keep_copy(allowed->strings, allowed->n_strings, sizeof(char *));
    if (schema->type == RK_TYPE_DTYPE) {
        schema->dtypes = rk_tf_dtypes_of(types);
        schema->kinds = rk_tf_kinds_of(types);
    }
    return true;
}

/* Beside a few dtypes, strings and quantised numbers have code of their own. Beside many, they are copied. */
static rk_value_kinds favoured_kinds(const rk_input_schema *input) {
    return __builtin_popcount(input->dtypes) <= 4 ? input->kinds & ~RK_VALUES(DENSE) : 0;
}

void rk_tf_describe(rk_tf_operator *entry) {
    const Rktf__Operator *definition = entry->definition;
    rk_schema *schema = &entry->schema;
    rk_input_schema *inputs = rk_tf_keep(definition->n_inputs, sizeof *inputs);
    rk_attr_schema *attrs = rk_tf_keep(definition->n_attrs, sizeof *attrs);
    for (size_t i = 0; i < definition->n_inputs; i++) {
        inputs[i] = describe_input(entry, definition->inputs[i]);
        schema->favoured_kinds |= favoured_kinds(&inputs[i]);
        entry->has_lists |= (inputs[i].flags & RK_LIST) != 0;
    }
    for (size_t i = 0; i < definition->n_attrs; i++) {
        const Rktf__Attribute *attr = definition->attrs[i];
        rk_attr_schema *described = &attrs[schema->attr_count];
        if (is_governed(definition->inputs, definition->n_inputs, attr) ||
            !describe_attr(attr, entry->types[i], described))
            continue;
        if (described->type == RK_TYPE_INT && is_governed(definition->outputs, definition->n_outputs, attr))
            entry->counts |= (uint64_t)1 << schema->attr_count;
        schema->attr_count++;
    }
    schema->inputs = inputs;
    schema->input_count = definition->n_inputs;
    schema->attrs = attrs;
    schema->least_outputs = schema->most_outputs = definition->n_outputs;
    /* A kernel with this attribute keeps a generator between calls, and seeds it from the clock by default.
     */
    schema->flags = (rk_tf_attr_index(definition, "seed2") >= 0 ? RK_RANDOM : 0) |
                    (definition->name[0] == '_' ? RK_PRIVATE : 0);
}
