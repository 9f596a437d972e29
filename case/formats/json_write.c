/* A Case as JSON text. Elements go straight to the stream: as json-c's objects, each would take 70 bytes. */
#include "case/formats/json.h"
#include "case/parts.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct writer {
    FILE *out;
    bool plain_nans;
    int64_t most_elements; /* of each tensor; 0 for all */
    const rk_input *coded; /* NULL, or the input of strings or of a coded dtype whose tensors are written */
} writer;

static void write_string(FILE *out, const char *text) {
    json_object *string = text ? json_object_new_string(text) : NULL;
    fputs(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE), out);
    json_object_put(string);
}

/* What stands before an item of a list or an object, on one line. */
static void separate(FILE *out, size_t index) {
    if (index)
        putc_unlocked(',', out);
    putc_unlocked(' ', out);
}

static void write_key(FILE *out, size_t index, const char *name) {
    separate(out, index);
    write_string(out, name);
    fputs(": ", out);
}

static void write_real(const writer *to, rk_dtype dtype, const void *data, int64_t index) {
    double value = rk_load(dtype, data, index).real;
    if (!isnan(value)) {
        fputs(isfinite(value) ? rk_real_format(dtype, value).text
              : value < 0     ? "\"-inf\""
                              : "\"inf\"",
              to->out);
        return;
    }
    uint64_t bits = 0, usual = 0;
    memcpy(&bits, (const char *)data + index * (int64_t)rk_dtype_size(dtype), rk_dtype_size(dtype));
    rk_store(dtype, &usual, 0, (rk_scalar){.real = NAN});
    if (bits == usual || to->plain_nans)
        fputs("\"nan\"", to->out);
    else
        fprintf(to->out, "\"nan(0x%" PRIx64 ")\"", bits);
}

/* A result may have a hundred million, and fprintf takes several times as long. */
static void write_integer(FILE *out, rk_scalar value, bool is_negative) {
    char digits[24], *at = digits + sizeof digits;
    uint64_t left = is_negative ? -value.uint : value.uint;
    do
        *--at = (char)('0' + left % 10);
    while (left /= 10);
    if (is_negative)
        *--at = '-';
    while (at < digits + sizeof digits)
        putc_unlocked(*at++, out);
}

static void write_element(const writer *to, rk_dtype dtype, const void *data, int64_t index) {
    if (rk_dtype_in(dtype, RK_COMPLEX)) {
        for (int part = 0; part < 2; part++) {
            fputs(part ? ", " : "[ ", to->out);
            write_real(to, rk_dtype_part(dtype), data, 2 * index + part);
        }
        fputs(" ]", to->out);
    } else if (rk_dtype_in(dtype, RK_FLOATS)) {
        write_real(to, dtype, data, index);
    } else if (dtype == RK_BOOL) {
        fputs(rk_load(dtype, data, index).uint ? "true" : "false", to->out);
    } else {
        rk_scalar value = rk_load(dtype, data, index);
        write_integer(to->out, value, rk_dtype_in(dtype, RK_SIGNED) && value.sint < 0);
    }
}

static void write_elements(const writer *to, rk_dtype dtype, const void *data, int64_t count) {
    fputc('[', to->out);
    for (int64_t i = 0; i < count; i++) {
        separate(to->out, (size_t)i);
        write_element(to, dtype, data, i);
    }
    fputs(" ]", to->out);
}

static void write_text(FILE *out, rk_string text) {
    if (rk_is_utf8(text)) {
        json_object *string = json_object_new_string_len(text.bytes, (int)text.size);
        fputs(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE), out);
        json_object_put(string);
        return;
    }
    fputs("{ \"hex\": \"", out);
    for (size_t i = 0; i < text.size; i++)
        fprintf(out, "%02x", (unsigned char)text.bytes[i]);
    fputs("\" }", out);
}

static void write_item(const writer *to, const rk_array *array, int64_t index) {
    rk_value_kind kind = to->coded ? to->coded->kind : RK_VALUE_DENSE;
    if (kind == RK_VALUE_STRINGS) {
        write_text(to->out, rk_outlined_string(to->coded, (size_t)(array - to->coded->items), index));
    } else if (rk_value_kind_in(kind, RK_FLOAT8_VALUES)) {
        uint8_t bits = (uint8_t)rk_array_int(array, index), usual;
        double value = rk_float8_value(kind, bits);
        if (rk_float8_bits(kind, value, &usual) && bits != usual)
            fprintf(to->out, "\"nan(0x%x)\"", bits);
        else
            write_real(to, RK_FLOAT64, &value, 0);
    } else {
        write_element(to, array->dtype, array->values, index);
    }
}

static void write_array(const writer *to, const rk_array *array) {
    if (array->dtype == RK_NO_DTYPE) {
        fputs("null", to->out);
        return;
    }
    fprintf(to->out, "{ \"dtype\": \"%s\", \"shape\": ",
            to->coded ? rk_value_dtype_name(to->coded->kind) : rk_dtype_name(array->dtype));
    write_elements(to, RK_INT64, array->shape.dims, array->shape.rank);
    fputs(array->is_fill ? ", \"fill\":" : ", \"values\": [", to->out);
    int64_t count = rk_array_stored(array);
    for (int64_t i = 0; i < count && (!to->most_elements || i < to->most_elements); i++) {
        separate(to->out, (size_t)i);
        write_item(to, array, i);
    }
    fputs(array->is_fill ? "" : " ]", to->out);
    if (array->has_strides) {
        fputs(", \"strides\": ", to->out);
        write_elements(to, RK_INT64, array->strides, array->shape.rank);
    }
    if (array->offset)
        fprintf(to->out, ", \"offset\": %" PRId64, array->offset);
    fputs(array->constant ? ", \"constant\": true }" : " }", to->out);
}

static void write_arrays(const writer *to, const rk_array *arrays, size_t count) {
    fputc('[', to->out);
    for (size_t i = 0; i < count; i++) {
        separate(to->out, i);
        write_array(to, &arrays[i]);
    }
    fputs(" ]", to->out);
}

void rk_results_print_json(FILE *out, const rk_arrays *results) {
    write_arrays(&(writer){.out = out, .plain_nans = true}, results->items, results->count);
}

static FILE *open_text(char **text, size_t *size) {
    FILE *out = open_memstream(text, size);
    if (!out)
        abort();
    return out;
}

char *rk_result_write_json(const rk_array *result, int64_t most_elements) {
    char *text;
    size_t size;
    writer to = {open_text(&text, &size), true, most_elements, NULL};
    write_array(&to, result);
    fclose(to.out);
    return text;
}

static void write_parts(const writer *to, const rk_value_form *form, const rk_array *parts) {
    fprintf(to->out, "{ \"%s\": {", form->name);
    for (size_t i = 0; i < form->count; i++) {
        write_key(to->out, i, form->parts[i]);
        write_array(to, &parts[i]);
    }
    fputs(" } }", to->out);
}

static void write_value(const writer *to, const rk_input *given) {
    RK_SCOPED_ARENA(arena);
    rk_input input = given->kind == RK_VALUE_STRINGS ? *given : rk_input_in_parts(&arena, given);
    const rk_value_form *form = &rk_value_forms[input.kind];
    writer within = {to->out, .coded = rk_value_dtype_name(input.kind) ? &input : NULL};
    if (rk_is_in_parts(&input)) {
        fputs(input.is_many ? "[ " : "", to->out);
        for (size_t i = 0; i < input.count; i += form->count) {
            fputs(i ? ", " : "", to->out);
            write_parts(to, form, &input.items[i]);
        }
        fputs(input.is_many ? " ]" : "", to->out);
    } else if (rk_value_kind_in(input.kind, RK_CONTAINER_VALUES)) {
        fprintf(to->out, "{ \"%s\": ", form->name);
        write_arrays(to, input.items, input.count);
        fputs(" }", to->out);
    } else if (input.is_list) {
        write_arrays(&within, input.items, input.count);
    } else {
        write_array(&within, input.count ? input.items : &(rk_array){0});
    }
}

static void write_attr_item(const writer *to, const rk_attr *attr, size_t index) {
    if (attr->kind == RK_ATTR_FLOAT) {
        write_real(to, RK_FLOAT64, attr->floats, (int64_t)index);
    } else if (attr->kind == RK_ATTR_BOOL) {
        fputs(attr->ints[index] ? "true" : "false", to->out);
    } else if (attr->kind == RK_ATTR_INT) {
        write_element(to, RK_INT64, attr->ints, (int64_t)index);
    } else {
        bool wrapped = rk_json_spells_non_finite(attr->strings[index]);
        fputs(wrapped ? "{ \"string\": " : "", to->out);
        write_string(to->out, attr->strings[index]);
        fputs(wrapped ? " }" : "", to->out);
    }
}

static void write_attr(const writer *to, const rk_attr *attr) {
    if (attr->kind == RK_ATTR_NONE) {
        fputs("null", to->out);
    } else if (attr->kind == RK_ATTR_TENSOR) {
        RK_SCOPED_ARENA(arena);
        rk_array array = rk_array_of_tensor(&arena, attr->tensor);
        write_array(to, &array);
    } else if (!attr->is_list) {
        write_attr_item(to, attr, 0);
    } else {
        fputc('[', to->out);
        for (size_t i = 0; i < attr->count; i++) {
            separate(to->out, i);
            write_attr_item(to, attr, i);
        }
        fputs(" ]", to->out);
    }
}

static void write_attrs(const writer *to, const rk_attr *attrs, size_t count) {
    fputc('{', to->out);
    for (size_t i = 0; i < count; i++) {
        write_key(to->out, i, attrs[i].name);
        write_attr(to, &attrs[i]);
    }
    fputs(" }", to->out);
}

static void write_names(FILE *out, const char *const *names, size_t count) {
    fputc('[', out);
    for (size_t i = 0; i < count; i++) {
        separate(out, i);
        write_string(out, names[i]);
    }
    fputs(" ]", out);
}

static void write_node(const writer *to, const rk_node *node) {
    FILE *out = to->out;
    fputs("{ \"op\": ", out);
    write_string(out, node->op);
    if (node->opset)
        fprintf(out, ", \"opset\": %" PRId64, node->opset);
    if (node->name) {
        fputs(", \"name\": ", out);
        write_string(out, node->name);
    }
    fputs(", \"inputs\": [", out);
    for (size_t i = 0; i < node->input_count; i++) {
        const rk_node_input *input = &node->inputs[i];
        separate(out, i);
        if (input->is_list)
            write_names(out, input->names, input->count);
        else
            write_string(out, input->count ? *input->names : NULL);
    }
    fputs(" ], \"outputs\": ", out);
    write_names(out, node->outputs, node->output_count);
    if (node->attr_count) {
        fputs(", \"attrs\": ", out);
        write_attrs(to, node->attrs, node->attr_count);
    }
    fputs(" }", out);
}

/* What stands before an item of a list or an object that has a line for each. */
static void start_row(FILE *out, size_t index) {
    fputs(index ? ",\n    " : "\n    ", out);
}

static void write_graph(const writer *to, const rk_case *item) {
    FILE *out = to->out;
    if (item->opset)
        fprintf(out, "\"opset\": %" PRId64 ",\n  ", item->opset);
    fputs("\"tensors\": {", out);
    for (size_t i = 0; i < item->input_count; i++) {
        start_row(out, i);
        write_string(out, item->inputs[i].name);
        fputs(": ", out);
        write_value(to, &item->inputs[i]);
    }
    fputs("\n  },\n  \"nodes\": [", out);
    for (size_t i = 0; i < item->graph->node_count; i++) {
        start_row(out, i);
        write_node(to, &item->graph->nodes[i]);
    }
    fputs("\n  ],\n  \"results\": ", out);
    write_names(out, item->graph->results, item->graph->result_count);
}

static void write_outputs(FILE *out, const rk_case *item) {
    if (!rk_case_omits_any(item)) {
        fprintf(out, "%zu", item->outputs);
        return;
    }
    fputc('[', out);
    for (size_t i = 0; i < item->outputs; i++) {
        separate(out, i);
        if (rk_case_omits(item, i))
            fputs("null", out);
        else
            fprintf(out, "\"y%zu\"", i);
    }
    fputs(" ]", out);
}

static void write_call(const writer *to, const rk_case *item) {
    FILE *out = to->out;
    fputs("\"op\": ", out);
    write_string(out, item->op);
    if (item->opset)
        fprintf(out, ",\n  \"opset\": %" PRId64, item->opset);
    fputs(",\n  \"inputs\": [", out);
    for (size_t i = 0; i < item->input_count; i++) {
        start_row(out, i);
        write_value(to, &item->inputs[i]);
    }
    fputs(item->input_count ? "\n  ]" : " ]", out);
    if (item->attr_count) {
        fputs(",\n  \"attrs\": ", out);
        write_attrs(to, item->attrs, item->attr_count);
    }
    if (item->outputs) {
        fputs(",\n  \"outputs\": ", out);
        write_outputs(out, item);
    }
}

static void write_axes(FILE *out, const char *name, uint32_t axes) {
    if (!axes)
        return;
    fprintf(out, ",\n  \"%s\": [", name);
    for (size_t i = 0; axes; axes &= axes - 1) {
        separate(out, i++);
        fprintf(out, "%d", __builtin_ctz(axes));
    }
    fputs(" ]", out);
}

static void write_options(FILE *out, const rk_call_options *options) {
    if (options->threads)
        fprintf(out, ",\n  \"threads\": %d", options->threads);
    if (options->static_shapes)
        fputs(",\n  \"static_shapes\": true", out);
    if (options->unoptimized)
        fputs(",\n  \"unoptimized\": true", out);
    write_axes(out, "symbolic_axes", options->open_axes.symbolic);
    write_axes(out, "unknown_axes", options->open_axes.unknown);
    if (options->disabled_passes) {
        fputs(",\n  \"disabled_passes\": ", out);
        write_string(out, options->disabled_passes);
    }
}

static void write_transformations(FILE *out, const rk_case *item) {
    fputs(",\n  \"transformations\": [", out);
    for (size_t i = 0; i < item->transformation_count; i++) {
        const rk_transformation *step = &item->transformations[i];
        start_row(out, i);
        fputs("{ \"name\": ", out);
        write_string(out, step->name);
        fprintf(out, ", \"input\": %" PRIu32 ", \"choice\": %" PRIu32 " }", step->input, step->choice);
    }
    fputs("\n  ]", out);
}

static void write_expected(const writer *to, const rk_arrays *expected) {
    fputs(",\n  \"expected\": [", to->out);
    for (size_t i = 0; i < expected->count; i++) {
        start_row(to->out, i);
        write_array(to, &expected->items[i]);
    }
    fputs("\n  ]", to->out);
}

char *rk_case_write_json(const rk_case *item) {
    char *text;
    size_t size;
    writer to = {.out = open_text(&text, &size)};
    fputs("{\n  ", to.out);
    (item->graph ? write_graph : write_call)(&to, item);
    write_options(to.out, &item->options);
    if (item->transformation_count)
        write_transformations(to.out, item);
    if (item->expected.count)
        write_expected(&to, &item->expected);
    if (item->tolerance.is_set)
        fprintf(to.out, ",\n  \"tolerance\": { \"rtol\": %s, \"atol\": %s }",
                rk_real_format(RK_FLOAT64, item->tolerance.relative).text,
                rk_real_format(RK_FLOAT64, item->tolerance.absolute).text);
    fputs("\n}\n", to.out);
    fclose(to.out);
    return text;
}
