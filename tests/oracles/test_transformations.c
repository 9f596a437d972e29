/* Each transformation applies where it should and refuses elsewhere, and none changes a kernel's result. */
#include "case/formats/json.h"
#include "harnesses/decoder.h"
#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/hazards.h"
#include "harnesses/oracles/transformations.h"
#include "tests/oracles/rig.h"

#include <stdlib.h>
#include <string.h>

enum { EVERY_ABILITY = RK_TAKES_STRIDES | RK_TAKES_THREADS | RK_HAS_MODELS };

#define MATRIX "{'dtype':'float32','shape':[3,2],'values':[1,2,3,4,5,6]}"
#define ROW "{'dtype':'float32','shape':[2],'values':[7,8]}"
#define ADD "{'op':'onnx::Add','inputs':[" MATRIX "," ROW "]"
#define NEG(tensor) "{'op':'onnx::Neg','inputs':[{" tensor ",'fill':1}]}"

static rk_case transformed(rk_arena *arena, unsigned abilities, const char *text, rk_transformation change) {
    rk_executor executor = open_rig(arena, abilities, NULL);
    rk_case item = json_case(arena, "%s", text);
    item.transformations = &change;
    item.transformation_count = 1;
    return rk_transformed(&executor, arena, &item);
}

static void assert_refuses(unsigned abilities, const char *text, const char *name, uint32_t input) {
    RK_SCOPED_ARENA(arena);
    rk_case plain = json_case(&arena, "%s", text),
            after = transformed(&arena, abilities, text, (rk_transformation){name, input, 0});
    char *expected = rk_case_write_json(&plain), *actual = rk_case_write_json(&after);
    assert_string_equal(actual, expected);
    free(expected);
    free(actual);
}

static void each_applies(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
#define AFTER(...) transformed(&arena, EVERY_ABILITY, ADD "}", (rk_transformation){__VA_ARGS__})
    const rk_array *strided = AFTER("strides", 0, 0).inputs[0].items;
    assert_true(strided->has_strides || strided->offset);
    assert_true(AFTER("constant", 0, 0).inputs[0].items->constant);
    assert_false(AFTER("constant", 0, 0).inputs[1].items->constant);
    assert_true(AFTER("constant", 0, 1).inputs[1].items->constant);
    assert_true(AFTER("static-shapes", 0, 0).options.static_shapes);
    assert_true(AFTER("unoptimized", 0, 0).options.unoptimized);
    assert_int_equal(AFTER("threads", 0, 1).options.threads, 3);
    assert_true(rk_shape_equal(&AFTER("expand", 1, 0).inputs[1].items->shape, &RK_SHAPE(3, 2)));
    rk_case sliced = AFTER("batch-slice", 0, 2 << 16);
    assert_true(rk_shape_equal(&sliced.inputs[0].items->shape, &RK_SHAPE(1, 2)));
    assert_int_equal(rk_array_int(sliced.inputs[0].items, 0), 5);
    assert_int_equal(rk_array_count(sliced.inputs[1].items), 2);
    assert_int_equal(AFTER("widen", 0, 0).inputs[1].items->dtype, RK_FLOAT64);
}

static void each_refuses(void **state) {
    (void)state;
    const char *const need_ability[] = {"strides",     "constant", "static-shapes",
                                        "unoptimized", "threads",  "unknown"};
    for (size_t i = 0; i < RK_COUNT(need_ability); i++)
        assert_refuses(0, ADD "}", need_ability[i], 0);
    const char *const need_trait[] = {"expand", "batch-slice", "widen"};
    for (size_t i = 0; i < RK_COUNT(need_trait); i++)
        assert_refuses(EVERY_ABILITY, "{'op':'bare::Add','inputs':[" MATRIX "," ROW "]}", need_trait[i], 1);
    assert_refuses(EVERY_ABILITY, ADD "}", "strides", 2);
    assert_refuses(EVERY_ABILITY, NEG("'dtype':'float32','shape':[0]"), "strides", 0);
    assert_refuses(EVERY_ABILITY, NEG("'dtype':'float32','shape':[2],'strides':[3]"), "strides", 0);
    assert_refuses(EVERY_ABILITY, ADD ",'static_shapes':true}", "static-shapes", 0);
    assert_refuses(EVERY_ABILITY, ADD ",'unoptimized':true}", "unoptimized", 0);
    assert_refuses(EVERY_ABILITY, ADD ",'threads':8}", "threads", 0);
    assert_refuses(EVERY_ABILITY, ADD "}", "expand", 0);
    assert_refuses(EVERY_ABILITY, NEG("'dtype':'float32','shape':[1,4]"), "batch-slice", 0);
    assert_refuses(EVERY_ABILITY, NEG("'dtype':'int32','shape':[2]"), "widen", 0);
}

static void a_written_tensor_never_overlaps_itself(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_executor executor = open_rig(&arena, EVERY_ABILITY, NULL);
    rk_input_schema input = {.name = "self"};
    rk_schema *schema = (rk_schema *)rk_catalog_find(&executor.catalog, "onnx::Neg", &(size_t){0});
    schema->inputs = &input;
    schema->input_count = 1;
    rk_case item = json_case(&arena, NEG("'dtype':'float32','shape':[2,3]"));
    item.transformation_count = 1;
    for (int written = 0; written < 2; written++) {
        input.flags = written ? RK_WRITTEN : 0;
        bool overlaps = false;
        for (uint32_t choice = 0; choice < 100; choice++) {
            item.transformations = &(rk_transformation){"strides", 0, choice};
            overlaps |= rk_has_zero_stride(rk_transformed(&executor, &arena, &item).inputs[0].items);
        }
        assert_int_equal(overlaps, !written);
    }
}

/* The kernels round once, so they give the very same bits unless the dtype changes. Whether the two were
 * compared. */
static bool follows(const rk_executor *executor, rk_arena *arena, const rk_case *item,
                    const rk_arrays *shown) {
    rk_outcome plain;
    rk_execute(executor, arena, item, &plain);
    for (size_t i = 0; i < item->transformation_count; i++)
        if (strcmp(item->transformations[i].name, "widen") == 0)
            return false;
    if (!rk_follow_transformations(executor, arena, item, &plain.outputs))
        return false;
    if (!rk_same_outputs(&plain.outputs, shown))
        fail_msg("%s", rk_case_write_json(item));
    return true;
}

/* Whether the case was compared. */
static bool is_clean(const rk_executor *executor, const rk_operator *described, uint64_t seed) {
    RK_SCOPED_ARENA(arena);
    rk_subject subject = rk_subject_of(described);
    rk_choices choices = rk_choices_of_seed(seed);
    rk_case item = rk_draw_plain_case(&arena, &subject, &choices);
    for (uint64_t i = 0; i <= seed % 3; i++)
        rk_add_transformation(executor, &arena, &item, &choices);
    rk_case shown = rk_transformed(executor, &arena, &item);
    rk_outcome outcome;
    rk_execute(executor, &arena, &shown, &outcome);
    if (outcome.status != RK_OK)
        return false;
    bool is_followed = follows(executor, &arena, &item, &outcome.outputs);
    rk_judgement judgement;
    rk_judge_case(&(rk_judge){.executor = executor, .oracles = RK_ALL_ORACLES}, &arena, &item, &outcome,
                  &judgement);
    if (judgement.wrong.kind)
        fail_msg("%s, seed %d: %s", described->name, (int)seed, judgement.wrong.summary);
    return is_followed && judgement.compared && item.transformation_count > 0;
}

static void the_kernels_pass_under_all_of_them(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_executor executor = open_rig(&arena, EVERY_ABILITY, NULL);
    size_t count;
    const rk_operator *const *operators = rk_operator_list(&count);
    for (size_t i = 0; i < count; i++) {
        int compared = 0;
        for (uint64_t seed = 0; seed < 200; seed++)
            compared += is_clean(&executor, operators[i], seed);
        if (compared < 50)
            fail_msg("%s: only %d cases were compared", operators[i]->name, compared);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_applies),
        cmocka_unit_test(each_refuses),
        cmocka_unit_test(a_written_tensor_never_overlaps_itself),
        cmocka_unit_test(the_kernels_pass_under_all_of_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
