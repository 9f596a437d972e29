/* The generator for schema-driven operators: what it always honours, and what it mostly gets right. */
#include "harnesses/generate/generate.h"
#include "harnesses/generate/roles.h"
#include "targets/pytorch/conventions.h"
#include "targets/tensorflow/conventions.h"
#include "tests/unit/check.h"

#include <string.h>

enum { CASES = 2000 };

#define INPUTS(...)                                                                                          \
    .inputs = (const rk_input_schema[]){__VA_ARGS__},                                                        \
    .input_count = RK_COUNT(((const rk_input_schema[]){__VA_ARGS__}))
#define ATTRS(...)                                                                                           \
    .attrs = (const rk_attr_schema[]){__VA_ARGS__},                                                          \
    .attr_count = RK_COUNT(((const rk_attr_schema[]){__VA_ARGS__}))
#define DATA(word)                                                                                           \
    { .name = (word), .dtypes = RK_FLOATS, .type_group = 1 }
#define INTEGERS(word)                                                                                       \
    { .name = (word), .dtypes = RK_ONLY(RK_INT64) }
#define INT_LIST(word)                                                                                       \
    { .name = (word), .type = RK_TYPE_INT, .flags = RK_LIST }

static const rk_argument_style *style_for(const rk_schema *schema) {
    return strncmp(schema->op, "tf::", 4) == 0     ? &rk_tf_conventions.style
           : strncmp(schema->op, "aten::", 6) == 0 ? &rk_torch_conventions.style
                                                   : NULL;
}

static rk_case generate(rk_arena *arena, const rk_schema *schema, rk_choices choices) {
    rk_case item = {.op = schema->op, .opset = schema->opset};
    rk_generate_from_schema(&(rk_draft){.choices = &choices, .arena = arena, .item = &item}, schema,
                            style_for(schema));
    rk_message message;
    if (rk_case_check(&item, &message) != RK_OK)
        fail_msg("%s: %s", schema->op, message.text);
    return item;
}

static int percent_that(const rk_schema *schema, bool (*holds)(const rk_case *item)) {
    RK_SCOPED_ARENA(arena);
    int count = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) {
        rk_arena_reset(&arena);
        rk_case item = generate(&arena, schema, rk_choices_of_seed(seed));
        count += holds(&item);
    }
    return 100 * count / CASES;
}

static void names_are_read_by_their_words(void **state) {
    (void)state;
    assert_int_equal(rk_meaning_of("Axis")->role, RK_ROLE_AXIS);
    assert_int_equal(rk_meaning_of("dim0")->role, RK_ROLE_AXIS);
    assert_int_equal(rk_meaning_of("set2_indices")->role, RK_ROLE_INDEX);
    assert_int_equal(rk_meaning_of("reduction_indices")->role, RK_ROLE_AXES);
    assert_int_equal(rk_meaning_of("my_kernel_size")->role, RK_ROLE_KERNEL);
    assert_int_equal(rk_meaning_of("pad_before")->role, RK_ROLE_PADS);
    assert_ptr_equal(rk_meaning_of("unheard_of"), &rk_plain_meaning);
    assert_ptr_equal(rk_meaning_of(""), &rk_plain_meaning);
    char underscores[200] = "";
    assert_ptr_equal(rk_meaning_of(memset(underscores, '_', sizeof underscores - 1)), &rk_plain_meaning);
}

static bool honours_schema(const rk_case *item) {
    const rk_input *first = &item->inputs[0], *second = &item->inputs[1];
    rk_dtype dtype = rk_case_input(item, 2)->dtype;
    const rk_attr *strides = rk_case_attr(item, "strides");
    const char *mode = rk_case_string(item, "mode", "");
    return first->is_list && first->count >= 2 && second->count == first->count &&
           rk_dtype_in(dtype, RK_FLOATS) && first->items[1].dtype == dtype &&
           second->items[0].dtype == RK_INT8 && strides->count == 3 && rk_case_int(item, "num", 0) >= 7 &&
           (strcmp(mode, "this") == 0 || strcmp(mode, "that") == 0) &&
           rk_dtype_in(rk_dtype_parse(rk_case_string(item, "to", "")), RK_COMPLEX) && item->outputs >= 2 &&
           item->outputs <= 3;
}

static void every_case_honours_the_schema(void **state) {
    (void)state;
    const rk_schema schema = {
        .op = "tf::Strict",
        INPUTS({"first", RK_LIST | RK_BOUNDED, RK_FLOATS, 1, 1, 2, 0},
               {"sizes", RK_LIST, RK_ONLY(RK_INT8), 0, 1, 0, 0}, DATA("x")),
        ATTRS({.name = "strides", .type = RK_TYPE_INT, .flags = RK_LIST, .length = 3},
              {.name = "num", .type = RK_TYPE_INT, .flags = RK_BOUNDED, .minimum = 7},
              {.name = "mode", .type = RK_TYPE_STRING, .choices = (const char *[]){"this", "that", NULL}},
              {.name = "to", .type = RK_TYPE_DTYPE, .dtypes = RK_COMPLEX}),
        .least_outputs = 2,
        .most_outputs = 3};
    assert_int_equal(percent_that(&schema, honours_schema), 100);
}

static bool permutes(const rk_case *item) {
    const rk_array *data = rk_case_input(item, 0), *perm = rk_case_input(item, 1);
    uint64_t seen = 0;
    for (int64_t i = 0; i < rk_array_count(perm); i++)
        seen += (uint64_t)1 << (rk_array_int(perm, i) & 31);
    return perm->shape.rank == 1 && seen + 1 == (uint64_t)1 << data->shape.rank;
}

static bool splits(const rk_case *item) {
    const rk_array *data = rk_case_input(item, 0), *split = rk_case_input(item, 1);
    int64_t axis = rk_case_int(item, "axis", 0), rank = data->shape.rank;
    uint64_t total = 0;
    for (int64_t i = 0; i < rk_array_count(split); i++)
        total += (uint64_t)rk_array_int(split, i);
    return axis >= -rank && axis < rank && total == (uint64_t)data->shape.dims[(axis + rank) % rank] &&
           (size_t)rk_array_count(split) == item->outputs;
}

static bool is_sparse_tensor(const rk_case *item) {
    const rk_array *indices = rk_case_input(item, 0), *values = rk_case_input(item, 1),
                   *shape = rk_case_input(item, 2);
    int64_t rank = rk_array_count(shape), rows = rk_array_count(values), last = -1;
    if (values->shape.rank != 1 || !rk_shape_equal(&indices->shape, &RK_SHAPE(rows, rank)))
        return false;
    for (int64_t row = 0; row < rows; row++) {
        int64_t flat = 0;
        for (int64_t axis = 0; axis < rank; axis++) {
            int64_t index = rk_array_int(indices, row * rank + axis), extent = rk_array_int(shape, axis);
            if (index < 0 || index >= extent || extent > RK_DRAFT_ELEMENTS)
                return false;
            flat = flat * extent + index;
        }
        if (flat <= last)
            return false;
        last = flat;
    }
    return true;
}

static bool is_convolution_gradient(const rk_case *item) {
    const rk_shape *grad = &rk_case_input(item, 0)->shape, *input = &rk_case_input(item, 1)->shape,
                   *weight = &rk_case_input(item, 2)->shape;
    const rk_attr *stride = rk_case_attr(item, "stride"), *padding = rk_case_attr(item, "padding");
    int rank = input->rank;
    if (rank < 3 || grad->rank != rank || weight->rank != rank || (int)stride->count != rank - 2 ||
        padding->count != stride->count)
        return false;
    for (int axis = 2; axis < rank; axis++) {
        int64_t step = stride->ints[axis - 2], pad = padding->ints[axis - 2];
        if (step < 1 || pad < 0 || pad > 9 ||
            grad->dims[axis] != (input->dims[axis] + 2 * pad - weight->dims[axis]) / step + 1)
            return false;
    }
    return weight->dims[1] == input->dims[1] && weight->dims[0] == grad->dims[1];
}

/* The upper bounds show that some cases break the rule, too. */
static void most_cases_fit_together(void **state) {
    (void)state;
    const rk_schema transpose = {.op = "tf::Any", INPUTS(DATA("x"), INTEGERS("perm"))};
    const rk_schema split = {.op = "onnx::Any",
                             .opset = 13,
                             INPUTS(DATA("input"), INTEGERS("split")),
                             ATTRS({.name = "axis", .type = RK_TYPE_INT, .flags = RK_OPTIONAL}),
                             .least_outputs = 1,
                             .most_outputs = 100};
    const rk_schema sparse = {.op = "tf::Any",
                              INPUTS(INTEGERS("a_indices"), DATA("a_values"), INTEGERS("a_shape"))};
    const rk_schema convolution = {.op = "aten::any",
                                   INPUTS(DATA("grad_output"), DATA("input"), DATA("weight")),
                                   ATTRS(INT_LIST("kernel_size"), INT_LIST("stride"), INT_LIST("padding"))};
    assert_in_range(percent_that(&transpose, permutes), 85, 98);
    assert_in_range(percent_that(&split, splits), 75, 98);
    assert_in_range(percent_that(&sparse, is_sparse_tensor), 50, 98);
    assert_in_range(percent_that(&convolution, is_convolution_gradient), 70, 98);
}

static bool has_pads_for_the_spatial_axes_only(const rk_case *item) {
    const rk_attr *pads = rk_case_attr(item, "padding");
    return (int)pads->count == 2 * (rk_case_input(item, 0)->shape.rank - 2);
}

static void an_unknown_dialect_gets_the_neutral_style(void **state) {
    (void)state;
    rk_schema schema = {.op = "aten::any", INPUTS(DATA("image")), ATTRS(INT_LIST("padding"))};
    assert_in_range(percent_that(&schema, has_pads_for_the_spatial_axes_only), 70, 100);
    schema.op = "mine::any";
    assert_in_range(percent_that(&schema, has_pads_for_the_spatial_axes_only), 0, 30);
}

/* Any mix of names, flags and types. */
static void draw_schema(rk_draft *draft, rk_schema *schema) {
    static const char names[] =
        "x image mat vec filter weight bias scale value grad updates hx params grid boxes rois scales mask "
        "indices "
        "segment_ids labels pivots seed k num_segments axis axes perm shape size filter_sizes fft_length "
        "lengths "
        "offsets split begin end repeats kernel strides dilations pads block_size equation mode";
    rk_input_schema *inputs = RK_NEW(draft->arena, rk_input_schema, 6);
    rk_attr_schema *attrs = RK_NEW(draft->arena, rk_attr_schema, 6);
    *schema = (rk_schema){
        .op = rk_pick_word(draft, "tf::Any aten::any onnx::Any"), .inputs = inputs, .attrs = attrs};
    schema->opset = schema->op[0] == 'o' ? 18 : 0;
    schema->input_count = rk_choose(draft->choices, 7);
    schema->attr_count = rk_choose(draft->choices, 7);
    for (size_t i = 0; i < 6; i++) {
        inputs[i].name = rk_pick_word(draft, names);
        inputs[i].flags = rk_one_in(draft, 3) ? (unsigned)rk_choose(draft->choices, 2 * RK_BOUNDED) : 0;
        inputs[i].dtypes = (rk_dtypes[]){RK_FLOATS, RK_INTEGERS, RK_ALL_DTYPES}[rk_choose(draft->choices, 3)];
        attrs[i].name = rk_pick_word(draft, names);
        attrs[i].flags = (unsigned)rk_choose(draft->choices, 2 * RK_BOUNDED);
        attrs[i].type =
            rk_one_in(draft, 2) ? RK_TYPE_INT : (rk_attr_type)rk_choose(draft->choices, RK_TYPE_SHAPE + 1);
        attrs[i].length = rk_one_in(draft, 4) ? rk_choose(draft->choices, 7) : 0;
    }
}

static void any_schema_and_any_bytes_pass_the_gate(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    for (uint64_t seed = 0; seed < 20 * CASES; seed++) {
        rk_arena_reset(&arena);
        rk_choices choices = rk_choices_of_seed(seed);
        rk_case item;
        rk_draft draft = {.choices = &choices, .arena = &arena, .item = &item};
        rk_schema schema;
        draw_schema(&draft, &schema);
        uint8_t bytes[96];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)rk_choose(&choices, 256);
        item = generate(&arena, &schema, rk_choices_of_bytes(bytes, seed % sizeof bytes));
        for (size_t i = 0; i < schema.attr_count; i++) {
            rk_generate_attr(&draft, &schema, style_for(&schema), &schema.attrs[i]);
            assert_non_null(rk_case_attr(&item, schema.attrs[i].name));
        }
        assert_int_equal(rk_case_check(&item, NULL), RK_OK);
    }
}

static void a_redrawn_attribute_suits_the_inputs(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    const rk_schema schema = {.op = "aten::any", INPUTS(DATA("self")), ATTRS(INT_LIST("perm"))};
    rk_case item = {.op = schema.op};
    rk_array input = rk_array_new(&arena, RK_FLOAT32, RK_SHAPE(1, 2, 1, 2, 1, 2, 1));
    rk_case_add_input(&arena, &item, &input);
    rk_choices choices = rk_choices_of_seed(1);
    int suited = 0;
    for (int i = 0; i < 100; i++) {
        rk_generate_attr(&(rk_draft){.choices = &choices, .arena = &arena, .item = &item}, &schema, NULL,
                         schema.attrs);
        suited += rk_case_attr(&item, "perm")->count == 7;
    }
    assert_int_equal(item.attr_count, 1);
    assert_in_range(suited, 90, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_read_by_their_words),
        cmocka_unit_test(every_case_honours_the_schema),
        cmocka_unit_test(most_cases_fit_together),
        cmocka_unit_test(an_unknown_dialect_gets_the_neutral_style),
        cmocka_unit_test(any_schema_and_any_bytes_pass_the_gate),
        cmocka_unit_test(a_redrawn_attribute_suits_the_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
