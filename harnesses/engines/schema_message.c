#include "harnesses/engines/schema_message.h"

#include <rankle/prototype.h>

static Rk__Pb__Argument *new_argument(rk_arena *arena, const char *name, unsigned flags, rk_dtypes dtypes,
                                      int64_t minimum) {
    Rk__Pb__Argument *packed = RK_NEW(arena, Rk__Pb__Argument, 1);
    rk__pb__argument__init(packed);
    packed->name = name ? (char *)name : packed->name;
    packed->flags = flags;
    packed->dtypes = dtypes;
    packed->minimum = minimum;
    return packed;
}

static Rk__Pb__Argument *pack_input(rk_arena *arena, const rk_input_schema *input) {
    Rk__Pb__Argument *packed = new_argument(arena, input->name, input->flags, input->dtypes, input->minimum);
    packed->kinds = input->kinds;
    packed->type_group = input->type_group;
    packed->length_group = input->length_group;
    return packed;
}

static Rk__Pb__Argument *pack_attr(rk_arena *arena, const rk_attr_schema *attr) {
    Rk__Pb__Argument *packed = new_argument(arena, attr->name, attr->flags, attr->dtypes, attr->minimum);
    packed->type = attr->type;
    packed->kinds = attr->kinds;
    packed->length = attr->length;
    packed->choices = (char **)attr->choices;
    while (attr->choices && attr->choices[packed->n_choices])
        packed->n_choices++;
    if (attr->preset) {
        rk_attr preset = *attr->preset;
        preset.name = "preset";
        packed->preset =
            rk_binary_of(rk_case_pack(arena, &(rk_case){.op = "preset", .attrs = &preset, .attr_count = 1}));
    }
    return packed;
}

Rk__Pb__Schema *rk_pack_schema(rk_arena *arena, const rk_schema *schema) {
    Rk__Pb__Schema *packed = RK_NEW(arena, Rk__Pb__Schema, 1);
    rk__pb__schema__init(packed);
    packed->op = (char *)schema->op;
    packed->opset = schema->opset;
    packed->flags = schema->flags;
    packed->left_out = schema->left_out ? (char *)schema->left_out : packed->left_out;
    packed->prototype = schema->prototype ? (char *)schema->prototype->text : packed->prototype;
    packed->least_outputs = schema->least_outputs;
    packed->most_outputs = schema->most_outputs;
    packed->inputs = RK_NEW(arena, Rk__Pb__Argument *, schema->input_count);
    packed->attrs = RK_NEW(arena, Rk__Pb__Argument *, schema->attr_count);
    for (; packed->n_inputs < schema->input_count; packed->n_inputs++)
        packed->inputs[packed->n_inputs] = pack_input(arena, &schema->inputs[packed->n_inputs]);
    for (; packed->n_attrs < schema->attr_count; packed->n_attrs++)
        packed->attrs[packed->n_attrs] = pack_attr(arena, &schema->attrs[packed->n_attrs]);
    return packed;
}

static rk_attr_schema unpack_attr(rk_arena *arena, const Rk__Pb__Argument *packed) {
    const char **choices = packed->n_choices ? RK_NEW(arena, const char *, packed->n_choices + 1) : NULL;
    for (size_t i = 0; choices && i <= packed->n_choices; i++)
        choices[i] = i < packed->n_choices ? packed->choices[i] : NULL;
    rk_case holder;
    rk_attr *preset = NULL;
    if (packed->preset.len && rk_case_unpack(arena, rk_bytes_of(packed->preset), &holder, NULL) == RK_OK &&
        holder.attr_count) {
        preset = holder.attrs;
        preset->name = packed->name;
    }
    return (rk_attr_schema){.name = packed->name,
                            .flags = packed->flags,
                            .type = (rk_attr_type)packed->type,
                            .dtypes = (rk_dtypes)packed->dtypes,
                            .choices = choices,
                            .minimum = packed->minimum,
                            .length = packed->length,
                            .preset = preset,
                            .kinds = packed->kinds};
}

rk_schema rk_unpack_schema(rk_arena *arena, const Rk__Pb__Schema *packed) {
    rk_input_schema *inputs = RK_NEW(arena, rk_input_schema, packed->n_inputs);
    rk_attr_schema *attrs = RK_NEW(arena, rk_attr_schema, packed->n_attrs);
    for (size_t i = 0; i < packed->n_inputs; i++)
        inputs[i] = (rk_input_schema){.name = packed->inputs[i]->name,
                                      .flags = packed->inputs[i]->flags,
                                      .dtypes = (rk_dtypes)packed->inputs[i]->dtypes,
                                      .type_group = packed->inputs[i]->type_group,
                                      .length_group = packed->inputs[i]->length_group,
                                      .minimum = packed->inputs[i]->minimum,
                                      .kinds = packed->inputs[i]->kinds};
    for (size_t i = 0; i < packed->n_attrs; i++)
        attrs[i] = unpack_attr(arena, packed->attrs[i]);
    rk_prototype *prototype = *packed->prototype ? RK_NEW(arena, rk_prototype, 1) : NULL;
    if (prototype && rk_prototype_parse("", packed->prototype, prototype, NULL) != RK_OK)
        prototype = NULL;
    return (rk_schema){.op = packed->op,
                       .prototype = prototype,
                       .opset = packed->opset,
                       .flags = packed->flags,
                       .left_out = *packed->left_out ? packed->left_out : NULL,
                       .inputs = inputs,
                       .input_count = packed->n_inputs,
                       .attrs = attrs,
                       .attr_count = packed->n_attrs,
                       .least_outputs = packed->least_outputs,
                       .most_outputs = packed->most_outputs};
}
