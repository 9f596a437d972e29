/* Siblings, with the costs of the calls given and no clock. */
#include "harnesses/search/siblings.h"
#include "tests/unit/json_case.h"

static void a_sibling_that_becomes_the_parent_is_still_whole_for_the_oracles(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case first = json_case(&arena, "{'op': 'lib::add', 'attrs': {'mode': 'plain'}, 'inputs': ["
                                      "{'dtype': 'float32', 'shape': [3], 'values': [1, 2, 3]},"
                                      "{'dtype': 'float32', 'shape': [2], 'values': [4, 5]}]}");
    rk_choices choices = rk_choices_of_seed(1);
    rk_search search = {.arena = &arena,
                        .burst = &(Rk__Pb__Burst){0},
                        .subject = &(rk_subject){.op = first.op},
                        .choices = &choices};
    rk_siblings siblings = {0};
    rk_case item;
    assert_false(rk_siblings_next(&siblings, &search, &item));
    rk_siblings_note(&siblings, &search, rk_case_pack(&arena, &first), &first,
                     &(rk_merit){.status = RK_OK, .cost = 1000000});
    int count = 0;
    for (; rk_siblings_next(&siblings, &search, &item); count++) {
        rk_bytes before = rk_case_pack(&arena, &item);
        rk_siblings_note(&siblings, &search, before, &item,
                         &(rk_merit){.status = RK_OK, .kept = true, .cost = 7000});
        rk_bytes after = rk_case_pack(&arena, &item);
        assert_int_equal(after.size, before.size);
        assert_memory_equal(after.data, before.data, before.size);
    }
    assert_int_equal(count, 100);
    for (size_t i = 0; i < RK_COUNT(siblings.arenas); i++)
        rk_arena_free(&siblings.arenas[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sibling_that_becomes_the_parent_is_still_whole_for_the_oracles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
