#include "harnesses/mutate/mutator.h"
#include "tests/unit/json_case.h"

enum { DRAWS = 4000 };

static rk_bytes text(const char *letters) {
    return (rk_bytes){(const uint8_t *)letters, strlen(letters)};
}

static int times_favoured(const rk_pool *pool, char letter) {
    rk_choices choices = rk_choices_of_seed(1);
    int times = 0;
    for (int i = 0; i < DRAWS; i++) {
        uint64_t number;
        rk_bytes parent = rk_pool_favoured(pool, &choices, &number);
        assert_int_equal(parent.size > 0, number > 0);
        times += parent.size && (char)parent.data[0] == letter;
    }
    return times;
}

static void an_empty_pool_gives_nothing(void **state) {
    (void)state;
    g_autofree rk_pool *pool = g_new0(rk_pool, 1);
    rk_choices choices = rk_choices_of_seed(1);
    uint64_t number;
    assert_int_equal(rk_pool_recent(pool, &choices).size, 0);
    assert_int_equal(rk_pool_favoured(pool, &choices, &number).size, 0);
    assert_int_equal(rk_pool_take_suggestion(pool).size, 0);
}

static void a_slow_case_is_less_often_a_parent(void **state) {
    (void)state;
    g_autofree rk_pool *pool = g_new0(rk_pool, 1);
    rk_pool_favour(pool, text("quick"), 1);
    rk_pool_favour(pool, text("slow"), 1000);
    /* Only when all of four draws fall on it. */
    assert_in_range(times_favoured(pool, 's'), DRAWS / 25, DRAWS / 10);
}

static void a_long_case_is_favoured_until_newer_ones_need_its_room(void **state) {
    (void)state;
    g_autofree rk_pool *pool = g_new0(rk_pool, 1);
    g_autofree char *first = g_strnfill(RK_LONGEST_POOLED, 'a'),
                    *later = g_strnfill(RK_LONGEST_POOLED - 7, 'b');
    rk_pool_favour(pool, text(first), 0);
    assert_int_equal(times_favoured(pool, 'a'), DRAWS);
    for (int i = 0; i < RK_POOL_ROOM / RK_LONGEST_POOLED; i++)
        rk_pool_favour(pool, text(later), 0);
    rk_choices choices = rk_choices_of_seed(1);
    for (int i = 0; i < DRAWS; i++) {
        rk_bytes parent = rk_pool_favoured(pool, &choices, &(uint64_t){0});
        assert_true(parent.size == 0 ||
                    (parent.size == strlen(later) && !memcmp(parent.data, later, parent.size)));
    }
    assert_true(times_favoured(pool, 'b') > DRAWS / 2);
}

static void only_the_parent_in_hand_is_blamed(void **state) {
    (void)state;
    g_autofree rk_pool *pool = g_new0(rk_pool, 1);
    rk_pool_favour(pool, text("a"), 0);
    rk_pool_favour(pool, text("b"), 0);
    rk_pool_blame(pool);
    assert_int_equal(times_favoured(pool, 'a') + times_favoured(pool, 'b'), DRAWS);
    rk_choices choices = rk_choices_of_seed(1);
    char blamed = (char)rk_pool_favoured(pool, &choices, &pool->in_hand).data[0];
    rk_pool_blame(pool);
    assert_int_equal(times_favoured(pool, blamed), 0);
    assert_true(times_favoured(pool, blamed == 'a' ? 'b' : 'a') > 0);
}

static void a_suggestion_is_the_next_mutant_and_has_no_parent(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    g_autofree rk_pool *pool = g_new0(rk_pool, 1);
    rk_subject subject = rk_subject_of(rk_operator_find("abs"));
    rk_case item =
        json_case(&arena, "{'op': 'onnx::Abs', 'inputs': [{'dtype': 'int8', 'shape': [7], 'fill': 3}]}");
    rk_bytes packed = rk_case_pack(&arena, &item);
    for (int i = 0; i < 2 * RK_SUGGESTED_CASES; i++)
        rk_pool_suggest(pool, packed);
    for (uint64_t seed = 0; seed <= RK_SUGGESTED_CASES; seed++) {
        pool->in_hand = 1;
        rk_case mutant = rk_mutant(&arena, &subject, pool, (rk_bytes){0}, seed);
        rk_bytes again = rk_case_pack(&arena, &mutant);
        assert_int_equal(again.size == packed.size && memcmp(again.data, packed.data, packed.size) == 0,
                         seed < RK_SUGGESTED_CASES);
        assert_int_equal(pool->in_hand, 0);
    }
}

static void children_leave_their_parent_as_it_was(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    RK_SCOPED_ARENA(kept);
    rk_pool *pool = RK_NEW(&kept, rk_pool, 1);
    size_t count, cached = 0;
    const rk_operator *const *operators = rk_operator_list(&count);
    for (size_t i = 0; i < count; i++) {
        rk_subject subject = rk_subject_of(operators[i]);
        rk_choices choices = rk_choices_of_seed(i);
        rk_case drawn = rk_draw_case(&kept, &subject, &choices);
        rk_bytes parent = rk_case_pack(&kept, &drawn);
        memset(pool, 0, sizeof *pool);
        rk_pool_offer(pool, parent, 0);
        rk_pool_favour(pool, parent, 0);
        rk_parent_cache cache = {0};
        for (uint64_t seed = 0; seed < 1000; seed++) {
            rk_arena_reset(&arena);
            rk_case child = rk_cached_mutant(&cache, &arena, &subject, pool, parent, seed + 1000 * i);
            assert_int_equal(rk_case_check(&child, NULL), RK_OK);
            cached += cache.parent.op != NULL;
            rk_bytes after = cache.parent.op ? rk_case_pack(&arena, &cache.parent) : parent;
            assert_int_equal(after.size, parent.size);
            assert_memory_equal(after.data, parent.data, parent.size);
        }
        rk_arena_free(&cache.arena);
    }
    assert_true(cached > 500 * count);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_pool_gives_nothing),
        cmocka_unit_test(a_slow_case_is_less_often_a_parent),
        cmocka_unit_test(a_long_case_is_favoured_until_newer_ones_need_its_room),
        cmocka_unit_test(only_the_parent_in_hand_is_blamed),
        cmocka_unit_test(a_suggestion_is_the_next_mutant_and_has_no_parent),
        cmocka_unit_test(children_leave_their_parent_as_it_was)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
