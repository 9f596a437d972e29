/* Files of each released format version, which must always read as they did. Never write them again. */
#include "case/parts.h"
#include "tests/conformance/rig.h"

#include <math.h>

#define ASSERT_VALUES(array, wanted_dtype, wanted_shape, type, ...)                                          \
    assert_array(array, wanted_dtype, wanted_shape, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static void assert_array(const rk_array *array, rk_dtype dtype, rk_shape shape, const void *values,
                         size_t size) {
    assert_int_equal(array->dtype, dtype);
    assert_true(rk_shape_equal(&array->shape, &shape));
    assert_int_equal((size_t)rk_array_stored(array) * rk_dtype_size(dtype), size);
    assert_memory_equal(array->values, values, size);
}

static void assert_inputs(const rk_case *item) {
    assert_int_equal(item->input_count, 6);
    const rk_array *first = rk_case_input(item, 0), *filled = rk_case_input(item, 3);
    ASSERT_VALUES(first, RK_FLOAT32, RK_SHAPE(2, 3), uint32_t, 0x3DCCCCCD, 0x80000000, 0x7F800000, 0xFF800000,
                  0x7FC00000, 0x7FA00001);
    assert_true(first->has_strides && first->strides[0] == 1 && first->strides[1] == 2);
    assert_true(first->offset == 3 && !first->constant);
    assert_true(!item->inputs[1].is_list && item->inputs[1].count == 0);
    assert_true(item->inputs[2].is_list && item->inputs[2].count == 2);
    ASSERT_VALUES(item->inputs[2].items, RK_INT64, RK_SHAPE(2), int64_t, INT64_MIN, INT64_MAX);
    assert_int_equal(item->inputs[2].items[1].dtype, RK_NO_DTYPE);
    ASSERT_VALUES(filled, RK_UINT64, RK_SHAPE(4, 4), uint64_t, UINT64_MAX);
    assert_true(filled->is_fill && filled->constant && !filled->has_strides);
    ASSERT_VALUES(rk_case_input(item, 4), RK_COMPLEX64, RK_SCALAR_SHAPE, float, 1.5F, -2);

    assert_int_equal(item->inputs[5].count, 10);
    const rk_array *rest = item->inputs[5].items;
    assert_array(&rest[0], RK_BOOL, RK_SHAPE(0, (int64_t)1 << 62), "", 0);
    ASSERT_VALUES(&rest[1], RK_INT8, RK_SCALAR_SHAPE, int8_t, -1);
    ASSERT_VALUES(&rest[2], RK_INT16, RK_SCALAR_SHAPE, int16_t, -2);
    ASSERT_VALUES(&rest[3], RK_INT32, RK_SCALAR_SHAPE, int32_t, -3);
    ASSERT_VALUES(&rest[4], RK_UINT8, RK_SCALAR_SHAPE, uint8_t, UINT8_MAX);
    ASSERT_VALUES(&rest[5], RK_UINT16, RK_SCALAR_SHAPE, uint16_t, UINT16_MAX);
    ASSERT_VALUES(&rest[6], RK_UINT32, RK_SCALAR_SHAPE, uint32_t, UINT32_MAX);
    ASSERT_VALUES(&rest[7], RK_BFLOAT16, RK_SCALAR_SHAPE, uint16_t, 0xBFC0);
    ASSERT_VALUES(&rest[8], RK_FLOAT64, RK_SCALAR_SHAPE, uint64_t, 1);
    ASSERT_VALUES(&rest[9], RK_COMPLEX128, RK_SCALAR_SHAPE, double, 0.25, 4);
}

static const rk_attr *attr_of(const rk_case *item, const char *name, rk_attr_kind kind, bool is_list,
                              size_t count) {
    const rk_attr *attr = rk_case_attr(item, name);
    assert_true(attr && attr->kind == kind && attr->is_list == is_list && attr->count == count);
    return attr;
}

static void assert_attrs(const rk_case *item) {
    assert_int_equal(item->attr_count, 12);
    attr_of(item, "none", RK_ATTR_NONE, false, 0);
    attr_of(item, "empty", RK_ATTR_INT, true, 0);
    assert_int_equal(attr_of(item, "int", RK_ATTR_INT, false, 1)->ints[0], -7);
    assert_true(attr_of(item, "float", RK_ATTR_FLOAT, false, 1)->floats[0] == 2);
    assert_int_equal(attr_of(item, "bool", RK_ATTR_BOOL, false, 1)->ints[0], 1);
    assert_string_equal(attr_of(item, "string", RK_ATTR_STRING, false, 1)->strings[0], "na\xC3\xAFve");
    assert_string_equal(attr_of(item, "word", RK_ATTR_STRING, false, 1)->strings[0], "nan");
    assert_memory_equal(attr_of(item, "ints", RK_ATTR_INT, true, 2)->ints, ((int64_t[]){1, -1}), 16);
    assert_memory_equal(attr_of(item, "bools", RK_ATTR_BOOL, true, 2)->ints, ((int64_t[]){0, 1}), 16);
    const double *floats = attr_of(item, "floats", RK_ATTR_FLOAT, true, 2)->floats;
    assert_true(floats[0] == 0.5 && floats[1] == -INFINITY);
    const char *const *strings = attr_of(item, "strings", RK_ATTR_STRING, true, 2)->strings;
    assert_string_equal(strings[0], "a");
    assert_string_equal(strings[1], "");
    const rk_tensor *tensor = attr_of(item, "tensor", RK_ATTR_TENSOR, false, 1)->tensor;
    assert_true(tensor->dtype == RK_INT32 && rk_shape_equal(&tensor->shape, &RK_SHAPE(1)));
    assert_int_equal(*(const int32_t *)tensor->data, 9);
}

static void assert_sample(const rk_case *item) {
    assert_string_equal(item->op, "sample::Everything");
    assert_true(item->opset == 21 && item->outputs == 2 && item->options.threads == 3);
    assert_true(item->options.static_shapes && item->options.unoptimized);
    assert_inputs(item);
    assert_attrs(item);
    assert_int_equal(item->transformation_count, 1);
    assert_string_equal(item->transformations->name, "sample");
    assert_true(item->transformations->input == 1 && item->transformations->choice == UINT32_MAX);
    assert_int_equal(item->expected.count, 2);
    ASSERT_VALUES(item->expected.items, RK_FLOAT16, RK_SHAPE(1), uint16_t, 0x7BFF);
    assert_int_equal(item->expected.items[1].dtype, RK_NO_DTYPE);
}

static void version_1_reads_as_json(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item;
    rk_bytes text = bytes_of_file(&arena, "tests/frozen/version-1.json");
    assert_int_equal(rk_case_read_json(&arena, text, &item, NULL), RK_OK);
    assert_sample(&item);
    item = case_of_json(&arena, json_of_case(&arena, &item));
    assert_sample(&item);
}

static void version_1_reads_as_protobuf(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item;
    rk_bytes bytes = bytes_of_file(&arena, "tests/frozen/version-1.pb");
    assert_true(rk_looks_like_case(bytes));
    assert_int_equal(rk_case_unpack(&arena, bytes, &item, NULL), RK_OK);
    assert_sample(&item);
    assert_int_equal(rk_case_unpack(&arena, rk_case_pack(&arena, &item), &item, NULL), RK_OK);
    assert_sample(&item);
}

static void version_1_keeps_its_bytes(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item;
    rk_bytes bytes = bytes_of_file(&arena, "tests/frozen/version-1.pb");
    assert_int_equal(rk_case_unpack(&arena, bytes, &item, NULL), RK_OK);
    assert_true(same_bytes(rk_case_pack(&arena, &item), bytes));
}

static void assert_names(const char *const *names, size_t count, const char *wanted) {
    char text[100] = "", *end = text;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, names[i] ? names[i] : "(omitted)"), ";");
    assert_string_equal(text, wanted);
}

static void assert_nodes(const rk_node *first, const rk_node *second) {
    assert_string_equal(first->op, "onnx::First");
    assert_true(!first->name && !first->opset && first->input_count == 3 && first->attr_count == 2);
    assert_true(!first->inputs[0].is_list && !first->inputs[1].is_list && !first->inputs[1].count);
    assert_names(first->inputs[0].names, first->inputs[0].count, "x;");
    assert_names(first->inputs[2].names, first->inputs[2].count, "s;");
    assert_names(first->outputs, first->output_count, "a;(omitted);b;");
    assert_int_equal(rk_attr_find(first->attrs, 2, "axis")->ints[0], -1);
    assert_string_equal(rk_attr_find(first->attrs, 2, "mode")->strings[0], "up");
    assert_string_equal(second->op, "sample::Second");
    assert_string_equal(second->name, "second");
    assert_true(second->opset == 3 && second->input_count == 1 && second->inputs->is_list);
    assert_names(second->inputs->names, second->inputs->count, "a;(omitted);layer 1/w\xC3\xA9ight;");
    assert_names(second->outputs, second->output_count, "y;");
}

static void assert_graph_sample(const rk_case *item) {
    assert_true(item->opset == 17 && item->input_count == 3 && item->graph->node_count == 2);
    assert_names((const char *[]){item->inputs[0].name, item->inputs[1].name, item->inputs[2].name}, 3,
                 "x;layer 1/w\xC3\xA9ight;s;");
    ASSERT_VALUES(rk_case_input(item, 0), RK_FLOAT32, RK_SHAPE(2), float, 1, -2.5F);
    ASSERT_VALUES(rk_case_input(item, 1), RK_INT64, RK_SHAPE(3), int64_t, 7);
    assert_true(rk_case_input(item, 0)->strides[0] == 2 && rk_case_input(item, 1)->constant);
    assert_true(item->inputs[2].kind == RK_VALUE_SEQUENCE && item->inputs[2].count == 1);
    ASSERT_VALUES(item->inputs[2].items, RK_INT8, RK_SCALAR_SHAPE, int8_t, -1);
    assert_nodes(&item->graph->nodes[0], &item->graph->nodes[1]);
    assert_names(item->graph->results, item->graph->result_count, "y;b;");
    assert_true(item->options.threads == 2 && item->options.static_shapes && item->options.unoptimized);
    assert_true(item->expected.count == 2 && item->expected.items[0].dtype == RK_NO_DTYPE);
    ASSERT_VALUES(&item->expected.items[1], RK_UINT8, RK_SHAPE(1), uint8_t, 9);
    assert_true(item->tolerance.is_set && item->tolerance.relative == 0.5 &&
                item->tolerance.absolute == 0.25);
}

static void assert_call_sample(const rk_case *item) {
    RK_SCOPED_ARENA(arena);
    rk_input parts[4];
    for (size_t i = 0; i < 4; i++)
        parts[i] = rk_input_in_parts(&arena, &item->inputs[i]);
    const rk_input *sparse = parts, *strings = sparse + 1, *quantised = sparse + 2, *sequence = sparse + 3;
    assert_true(item->input_count == 4 && !item->graph && item->outputs == 3);
    assert_true(rk_case_omits(item, 0) && !rk_case_omits(item, 1) && rk_case_omits(item, 2));
    assert_true(sparse->kind == RK_VALUE_SPARSE && strings->kind == RK_VALUE_STRINGS);
    assert_true(quantised->kind == RK_VALUE_QUANTISED && sequence->kind == RK_VALUE_SEQUENCE &&
                !sequence->count);
    ASSERT_VALUES(&sparse->items[0], RK_INT64, RK_SHAPE(1, 2), int64_t, 0, 3);
    ASSERT_VALUES(&sparse->items[1], RK_FLOAT32, RK_SHAPE(1), float, 1.5F);
    ASSERT_VALUES(&sparse->items[2], RK_INT64, RK_SHAPE(2), int64_t, 2, 4);
    ASSERT_VALUES(&strings->items[0], RK_INT64, RK_SHAPE(2), int64_t, 1, 3);
    ASSERT_VALUES(&strings->items[1], RK_UINT8, RK_SHAPE(3), uint8_t, 'a', 'b', 'c');
    ASSERT_VALUES(&quantised->items[0], RK_INT8, RK_SHAPE(1), int8_t, -3);
    ASSERT_VALUES(&quantised->items[1], RK_FLOAT32, RK_SCALAR_SHAPE, float, 0.5F);
    ASSERT_VALUES(&quantised->items[2], RK_INT8, RK_SCALAR_SHAPE, int8_t, 1);
}

static void assert_both_forms(const char *json, const char *protobuf, int version,
                              void (*check)(const rk_case *item)) {
    RK_SCOPED_ARENA(arena);
    rk_case item;
    assert_int_equal(rk_case_read_json(&arena, bytes_of_file(&arena, json), &item, NULL), RK_OK);
    check(&item);
    rk_bytes bytes = bytes_of_file(&arena, protobuf);
    assert_true(rk_looks_like_case(bytes) && bytes.data[1] == version);
    assert_true(same_bytes(rk_case_pack(&arena, &item), bytes));
    assert_int_equal(rk_case_unpack(&arena, bytes, &item, NULL), RK_OK);
    check(&item);
}

static void version_2_reads_in_both_forms(void **state) {
    (void)state;
    assert_both_forms("tests/frozen/version-2-graph.json", "tests/frozen/version-2-graph.pb", 2,
                      assert_graph_sample);
    assert_both_forms("tests/frozen/version-2-call.json", "tests/frozen/version-2-call.pb", 2,
                      assert_call_sample);
}

static void assert_options_sample(const rk_case *item) {
    assert_true(item->options.open_axes.symbolic == 5 && item->options.open_axes.unknown == 2);
    assert_string_equal(item->options.disabled_passes, "First;Second");
    assert_null(item->omitted_outputs);
}

static void version_3_reads_in_both_forms(void **state) {
    (void)state;
    assert_both_forms("tests/frozen/version-3.json", "tests/frozen/version-3.pb", 3, assert_options_sample);
}

static void assert_kinds_sample(const rk_case *item) {
    const rk_input *inputs = item->inputs;
    assert_true(inputs[0].kind == RK_VALUE_SPARSE_CSR && inputs[0].outline->sparsity.indices == RK_INT32);
    ASSERT_VALUES(inputs[0].items, RK_FLOAT32, RK_SHAPE(2, 3), float, 0, 0, 0, 0, 0, 1.5F);
    assert_true(inputs[1].kind == RK_VALUE_STRINGS && inputs[1].is_list && inputs[1].count == 2);
    rk_string first = rk_outlined_string(&inputs[1], 0, 0), second = rk_outlined_string(&inputs[1], 0, 1);
    assert_true(first.size == 2 && memcmp(first.bytes, "a", 2) == 0 && second.size == 1 &&
                *second.bytes == '\xFF' && rk_outlined_string(&inputs[1], 1, 0).size == 0);
    assert_true(inputs[2].kind == RK_VALUE_QUINT8 && inputs[3].kind == RK_VALUE_INT4 &&
                inputs[4].kind == RK_VALUE_FLOAT8_E5M2 && inputs[5].kind == RK_VALUE_OPTIONAL &&
                !inputs[5].count);
    ASSERT_VALUES(inputs[2].items, RK_UINT8, RK_SHAPE(1), uint8_t, 200);
    ASSERT_VALUES(inputs[3].items, RK_INT8, RK_SHAPE(2), int8_t, -8);
    ASSERT_VALUES(inputs[4].items, RK_UINT8, RK_SHAPE(2), uint8_t, 0x3E, 0xFC);
}

static void version_4_reads_in_both_forms(void **state) {
    (void)state;
    assert_both_forms("tests/frozen/version-4.json", "tests/frozen/version-4.pb", 4, assert_kinds_sample);
}

static void a_later_version_is_refused_by_name(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_bytes bytes = bytes_of_file(&arena, "tests/frozen/version-1.pb");
    ((uint8_t *)bytes.data)[1] = RK_CASE_VERSION + 1;
    rk_message message;
    assert_true(rk_looks_like_case(bytes));
    assert_int_equal(rk_case_unpack(&arena, bytes, &(rk_case){0}, &message), RK_UNSUPPORTED);
    assert_mentions(message.text, "is newer than this Rankle");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_reads_as_json),
        cmocka_unit_test(version_1_reads_as_protobuf),
        cmocka_unit_test(version_1_keeps_its_bytes),
        cmocka_unit_test(version_2_reads_in_both_forms),
        cmocka_unit_test(version_3_reads_in_both_forms),
        cmocka_unit_test(version_4_reads_in_both_forms),
        cmocka_unit_test(a_later_version_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
