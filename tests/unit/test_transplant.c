#include "harnesses/search/transplant.h"
#include "tests/unit/json_case.h"

static const rk_input_schema inputs[] = {{.name = "x", .dtypes = RK_ONLY(RK_FLOAT64)},
                                         {.name = "y", .dtypes = RK_ONLY(RK_FLOAT64)}};
static const rk_attr_schema attrs[] = {{.name = "axis", .type = RK_TYPE_INT},
                                       {.name = "mode", .type = RK_TYPE_BOOL}};
static const rk_schema schema = {
    .op = "x::fold_max.out", .inputs = inputs, .input_count = 2, .attrs = attrs, .attr_count = 2};
static const rk_subject subject = {.op = "x::fold_max.out", .schemas = &schema, .schema_count = 1};

static rk_case donor(rk_arena *arena, const char *op, const char *attr) {
    return json_case(arena,
                     "{'op': '%s', 'inputs': [{'dtype': 'int8', 'shape': [0, 77], 'values': []}], 'attrs': "
                     "{'axis': -55, '%s': 1}}",
                     op, attr);
}

static unsigned tries(const char *op, const char *attr) {
    RK_SCOPED_ARENA(arena);
    rk_case item = donor(&arena, op, attr);
    return rk_transplant_tries(&subject, &item);
}

static void kin_are_tried_most(void **state) {
    (void)state;
    assert_int_equal(tries("x::fold_max.out", "mode"), 0);
    assert_int_equal(tries("x::fold_min", "other"), tries("x::reduce_max.dim", "other"));
    assert_true(tries("x::fold_min", "other") > tries("x::sort.out", "mode"));
    assert_true(tries("x::sort.out", "mode") > tries("x::sort.out", "other"));
    assert_true(tries("x::t", "other") > 0);
}

static void what_fits_is_taken_and_the_rest_is_drawn(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case given = donor(&arena, "x::sort", "other");
    rk_choices choices = rk_choices_of_seed(1);
    int whole = 0, as_given = 0;
    for (int i = 0; i < 200; i++) {
        rk_case item = rk_transplant(&arena, &subject, &given, &choices);
        assert_string_equal(item.op, subject.op);
        assert_true(rk_shape_equal(&rk_case_input(&item, 0)->shape, &RK_SHAPE(0, 77)));
        assert_int_equal(rk_case_int(&item, "axis", 0), -55);
        assert_null(rk_case_attr(&item, "other"));
        whole += item.input_count == 2 && rk_case_attr(&item, "mode") &&
                 rk_case_input(&item, 0)->dtype == RK_FLOAT64;
        as_given +=
            item.input_count == 1 && item.attr_count == 1 && rk_case_input(&item, 0)->dtype == RK_INT8;
    }
    assert_true(whole > 20 && as_given > 0);
    assert_int_equal(rk_case_input(&given, 0)->dtype, RK_INT8);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(kin_are_tried_most),
                                       cmocka_unit_test(what_fits_is_taken_and_the_rest_is_drawn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
