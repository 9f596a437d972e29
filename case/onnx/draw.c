#include "case/onnx/draw.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct drawing {
    const rk_onnx_graph *graph;
    const rk_onnx_draw *draw;
    uint64_t state;
    size_t bytes_left;
    rk_message *sizes;
} drawing;

/* The finaliser of SplitMix64. */
static uint64_t mixed(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static uint64_t below(drawing *self, uint64_t end) {
    return mixed(self->state += 0x9E3779B97F4A7C15U) % end;
}

/* In (0, 1]. */
static double fraction(drawing *self) {
    return (double)(1 + below(self, 1 << 24)) / (1 << 24);
}

static const Onnx__TensorShapeProto *declared_shape(const Onnx__TypeProto *type) {
    return type && rk_onnx_type_check(type, NULL) == RK_OK ? type->tensor_type->shape : NULL;
}

static const char *name_of(const Onnx__TensorShapeProto__Dimension *dimension) {
    return dimension->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM
               ? dimension->dim_param
               : "";
}

/* Whether the first axis of the first input has that name, and there are more. */
static bool is_batch(const drawing *self, const char *name, size_t length) {
    const Onnx__TensorShapeProto *shape = declared_shape(self->graph->body->input[0]->type);
    const char *first = shape && shape->n_dim > 1 ? name_of(shape->dim[0]) : "";
    return strlen(first) == length && strncmp(first, name, length) == 0;
}

/* A name has one size wherever it stands. Half of the draws give all names the same, since exporters often
 * name apart what must be equal. */
static int64_t size_of_name(const drawing *self, const char *name, size_t length, bool leads) {
    const rk_onnx_draw *draw = self->draw;
    uint64_t bits = mixed(draw->seed + 1);
    if (length ? is_batch(self, name, length) : leads)
        return draw->has_full_batch ? draw->batch : 1 + (int64_t)(mixed(bits + 1) % (uint64_t)draw->batch);
    for (size_t i = 0; draw->seed % 2 && i < length; i++)
        bits = mixed(bits + (unsigned char)name[i]);
    int64_t step = draw->step ? draw->step : 1;
    return draw->least + step * (int64_t)(bits % (uint64_t)(1 + (draw->most - draw->least) / step));
}

/* Exporters also write sums, such as "past_length + 1". */
static int64_t size_of_sum(const drawing *self, const char *sum, bool leads) {
    enum { MOST_TERMS = 8, LONGEST_NUMBER = 6 };
    int64_t size = 0;
    for (int terms = 0; terms < MOST_TERMS; terms++, sum += strcspn(sum, "+") + 1) {
        sum += strspn(sum, " ");
        size_t length = strcspn(sum, "+");
        while (length && sum[length - 1] == ' ')
            length--;
        bool is_number = length && length <= LONGEST_NUMBER && strspn(sum, "0123456789") == length;
        size += is_number ? strtol(sum, NULL, 10) : size_of_name(self, sum, length, leads);
        if (!strchr(sum, '+'))
            break;
    }
    return size;
}

static void note_size(drawing *self, const char *name, int64_t size) {
    rk_message entry, before = *self->sizes;
    rk_message_set(&entry, "%s=%" PRId64, *name ? rk_onnx_label_of(name).text : "?", size);
    if (!strstr(before.text, entry.text))
        rk_message_set(self->sizes, "%s%s%s", before.text, *before.text ? ", " : "", entry.text);
}

static void draw_shape(drawing *self, const Onnx__TensorShapeProto *declared, rk_shape *shape) {
    shape->rank = (int)declared->n_dim;
    for (int axis = 0; axis < shape->rank; axis++) {
        const Onnx__TensorShapeProto__Dimension *dimension = declared->dim[axis];
        bool is_fixed = rk_onnx_is_fixed(dimension);
        shape->dims[axis] = is_fixed ? dimension->dim_value
                                     : size_of_sum(self, name_of(dimension), axis == 0 && shape->rank > 1);
        if (!is_fixed)
            note_size(self, name_of(dimension), shape->dims[axis]);
    }
}

static bool passes_values_on(const Onnx__NodeProto *node) {
    static const char *const types[] = {"Cast",    "Expand", "Flatten", "Identity",  "Reshape",
                                        "Squeeze", "Slice",  "Tile",    "Transpose", "Unsqueeze"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (rk_onnx_is(node, types[i]))
            return true;
    return false;
}

/* The rows of the weight that a Gather looks its indices up in, or 0. */
static int64_t rows_gathered(const rk_onnx_graph *graph, const Onnx__NodeProto *node) {
    const rk_onnx_symbol *table = rk_onnx_find(graph, NULL, node->input[0]);
    const Onnx__AttributeProto *axis = rk_onnx_attribute(node, "axis");
    if (!table || !table->initializer || !table->initializer->n_dims || (axis && axis->i))
        return 0;
    return table->initializer->dims[0];
}

/* For an input that indexes weights, as token IDs do, the fewest rows that they have; otherwise 0. */
static int64_t rows_indexed(const rk_onnx_graph *graph, const rk_onnx_symbol *input) {
    RK_SCOPED_ARENA(arena);
    bool *holds_input = RK_NEW(&arena, bool, graph->symbol_count);
    holds_input[input - graph->symbols] = true;
    int64_t fewest = 0;
    for (size_t i = 0; i < graph->body->n_node; i++) {
        const Onnx__NodeProto *node = graph->body->node[i];
        size_t place = rk_onnx_is(node, "Gather");
        const rk_onnx_symbol *value =
            place < node->n_input ? rk_onnx_find(graph, NULL, node->input[place]) : NULL;
        if (!value || !holds_input[value - graph->symbols] || !node->n_output)
            continue;
        int64_t rows = place ? rows_gathered(graph, node) : 0;
        fewest = rows > 0 && (!fewest || rows < fewest) ? rows : fewest;
        holds_input[rk_onnx_find(graph, NULL, node->output[0]) - graph->symbols] = passes_values_on(node);
    }
    return fewest;
}

/* Within the range of the sample; or else in one that images, features or embeddings have. */
static void draw_floats(drawing *self, const rk_array *sample, rk_array *array) {
    static const double ranges[][2] = {{0, 1}, {-1, 1}, {-3, 3}, {0, 255}, {-0.01, 0.01}, {-10, 10}};
    const double *range = ranges[self->draw->seed % (sizeof ranges / sizeof *ranges)];
    double low = INFINITY, high = -INFINITY;
    for (int64_t i = 0, count = sample ? rk_array_count(sample) : 0; i < count; i++) {
        double value = rk_array_real(sample, i);
        low = isfinite(value) ? fmin(low, value) : low;
        high = isfinite(value) ? fmax(high, value) : high;
    }
    if (low > high)
        low = range[0], high = range[1];
    for (int64_t i = 0, count = rk_array_count(array); i < count; i++) {
        double share = fraction(self);
        rk_array_set(array, i, (rk_scalar){.real = low * (1 - share) + high * share});
    }
}

/* Ones, and then the zeros of padding. */
static void draw_mask(drawing *self, rk_array *array) {
    int64_t width = array->shape.rank ? array->shape.dims[array->shape.rank - 1] : 1, ones = 0;
    for (int64_t i = 0, count = rk_array_count(array); i < count; i++) {
        if (i % width == 0)
            ones = below(self, 2) ? width : 1 + (int64_t)below(self, (uint64_t)width);
        rk_array_set(array, i, rk_scalar_from_int(array->dtype, i % width < ones));
    }
}

static void draw_integers(drawing *self, int64_t least, int64_t most, rk_array *array) {
    for (int64_t i = 0, count = rk_array_count(array); i < count; i++)
        rk_array_set(
            array, i,
            rk_scalar_from_int(array->dtype, least + (int64_t)below(self, (uint64_t)(most - least + 1))));
}

static rk_array draw_values(drawing *self, const rk_onnx_symbol *input, const rk_array *sample,
                            rk_dtype dtype, rk_shape shape) {
    rk_array array = rk_array_new(self->graph->arena, dtype, shape);
    int64_t rows = rk_dtype_in(dtype, RK_INDICES) ? rows_indexed(self->graph, input) : 0;
    bool is_mask = strcasestr(input->name, "mask");
    if (rows)
        draw_integers(self, 0, (rows < INT32_MAX ? rows : INT32_MAX) - 1, &array);
    else if (is_mask && !(sample && rk_dtype_in(dtype, RK_FLOATS)))
        draw_mask(self, &array);
    else if (rk_dtype_in(dtype, RK_FLOATS) && !is_mask)
        draw_floats(self, sample, &array);
    else if (dtype == RK_BOOL)
        draw_integers(self, 0, 1, &array);
    else if (sample && rk_array_count(sample))
        array = rk_array_resized(self->graph->arena, sample, shape);
    else /* Bytes are data. A wider integer is often an index, a size or a divisor. */
        draw_integers(self, 1,
                      rk_dtype_size(dtype) > 1 ? 1 + (int64_t)(self->draw->seed % 3)
                      : dtype == RK_INT8       ? INT8_MAX
                                               : UINT8_MAX,
                      &array);
    return array;
}

static void draw_input(drawing *self, rk_onnx_symbol *input) {
    rk_array sample = {0};
    if (input->input_data && rk_onnx_tensor(self->graph->arena, input->input_data, &sample, NULL) != RK_OK)
        return;
    const Onnx__TensorShapeProto *declared = declared_shape(input->type);
    rk_dtype dtype = declared ? (rk_dtype)input->type->tensor_type->elem_type : sample.dtype;
    rk_shape shape = sample.shape;
    if (!dtype || (sample.dtype && sample.dtype != dtype) || (declared && declared->n_dim > RK_MAX_RANK))
        return;
    if (declared && self->draw->most)
        draw_shape(self, declared, &shape);
    else if (!sample.dtype)
        return;
    int64_t count = rk_shape_count(&shape);
    if (count < 0 || (size_t)count > self->bytes_left / rk_dtype_size(dtype))
        return;
    self->bytes_left -= (size_t)count * rk_dtype_size(dtype);
    rk_array array = draw_values(self, input, sample.dtype ? &sample : NULL, dtype, shape);
    input->array = rk_arena_copy(self->graph->arena, &array, sizeof array);
    self->graph->source->made_up = input->made_up = true;
}

void rk_onnx_draw_inputs(rk_onnx_model *model, const rk_onnx_draw *draw, rk_message *sizes) {
    const rk_onnx_graph *graph = model->graph;
    drawing self = {graph, draw, mixed(draw->seed), RK_MAX_BYTES / 2, sizes};
    *sizes = (rk_message){""};
    for (size_t i = 0; i < model->input_count; i++) {
        rk_onnx_symbol *input = rk_onnx_find(graph, NULL, graph->body->input[i]->name);
        if (!input->initializer && !input->is_sparse)
            draw_input(&self, input);
    }
    for (size_t i = 0; i < model->output_count; i++)
        rk_onnx_find(graph, NULL, graph->body->output[i]->name)->output_data = NULL;
}

uint32_t rk_onnx_open_axes(const rk_onnx_model *model) {
    uint32_t axes = 0;
    for (size_t i = 0; i < model->input_count; i++) {
        const Onnx__TensorShapeProto *shape = declared_shape(model->graph->body->input[i]->type);
        for (size_t axis = 0; shape && axis < shape->n_dim && axis < RK_MAX_RANK; axis++)
            axes |= (uint32_t)!rk_onnx_is_fixed(shape->dim[axis]) << axis;
    }
    return axes;
}
