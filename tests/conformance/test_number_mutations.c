/* What the mutator reaches from one call, among the changes that need several numbers to move at once. */
#include "harnesses/mutate/mutator.h"
#include "tests/unit/json_case.h"

enum { CHILDREN = 20000 };

static int children_that(bool (*holds)(const rk_case *)) {
    RK_SCOPED_ARENA(lasting);
    rk_case parent = json_case(&lasting, "{'op': 'lib::attend', 'inputs': ["
                                         "{'dtype': 'float32', 'shape': [1, 12], 'fill': 1},"
                                         "{'dtype': 'float32', 'shape': [36], 'fill': 1}],"
                                         "'attrs': {'hidden': 12, 'step': 1}}");
    rk_bytes packed = rk_case_pack(&lasting, &parent);
    rk_subject subject = {.op = parent.op};
    int count = 0;
    for (uint64_t seed = 0; seed < CHILDREN; seed++) {
        RK_SCOPED_ARENA(arena);
        rk_case child = rk_mutant(&arena, &subject, NULL, packed, seed);
        count += child.input_count == 2 && rk_case_input(&child, 0) && rk_case_input(&child, 1) &&
                 child.attr_count == 2 && child.attrs[0].ints && child.attrs[1].ints && holds(&child);
    }
    return count;
}

static bool is_scaled(const rk_case *item) {
    int64_t hidden = item->attrs[0].ints[0];
    return hidden > 100 && hidden == rk_array_count(rk_case_input(item, 0)) &&
           3 * hidden == rk_array_count(rk_case_input(item, 1));
}

static bool overflows_when_divided(const rk_case *item) {
    return item->attrs[0].ints[0] == INT64_MIN && item->attrs[1].ints[0] == -1;
}

static void an_attribute_grows_with_the_sizes_that_it_states(void **state) {
    (void)state;
    assert_true(children_that(is_scaled) >= 10);
}

static void both_operands_of_an_overflow_are_set(void **state) {
    (void)state;
    assert_true(children_that(overflows_when_divided) >= 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_attribute_grows_with_the_sizes_that_it_states),
                                       cmocka_unit_test(both_operands_of_an_overflow_are_set)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
