#include "harnesses/generate/draft.h"
#include "tests/unit/check.h"

#include <rankle/plugin.h>

/* The position in `from` that rk_array_resized promises for a position in `to`. */
static int64_t source_of(int64_t position, const rk_shape *to, const rk_shape *from) {
    if (to->rank != from->rank)
        return position % rk_shape_count(from);
    int64_t source = 0;
    for (int axis = 0; axis < to->rank; axis++) {
        int64_t index = position / rk_shape_product(to, axis + 1, to->rank) % to->dims[axis];
        source = source * from->dims[axis] + index % from->dims[axis];
    }
    return source;
}

static void resizing_keeps_indices_or_order(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_choices choices = rk_choices_of_seed(1);
    rk_draft draft = {.choices = &choices, .arena = &arena};
    for (int round = 0; round < 2000; round++, rk_arena_reset(&arena)) {
        rk_shape from = rk_pick_shape(&draft, 0, 4), to = rk_pick_shape(&draft, 0, 4);
        rk_array array = rk_draw_between(&draft, rk_pick_dtype(&draft, RK_INTEGERS), from, 0, 127);
        rk_array resized = rk_array_resized(&arena, &array, to);
        assert_true(rk_shape_equal(&resized.shape, &to));
        for (int64_t i = 0; i < rk_shape_count(&to); i++)
            assert_int_equal(rk_array_int(&resized, i),
                             rk_shape_count(&from) ? rk_array_int(&array, source_of(i, &to, &from)) : 0);
    }
}

static void only_our_dtypes_come_back_from_dlpack(void **state) {
    (void)state;
    rk_dtypes seen = 0;
    for (unsigned code = 0; code < 256; code++)
        for (unsigned bits = 0; bits < 256; bits++) {
            rk_tensor view = {.dtype =
                                  rk_dlpack_dtype(&(DLTensor){.dtype = {(uint8_t)code, (uint8_t)bits, 1}})};
            if (view.dtype == RK_NO_DTYPE)
                continue;
            seen |= RK_ONLY(view.dtype);
            assert_int_equal(rk_dlpack_from(&view).dtype.code, code);
            assert_int_equal(rk_dlpack_from(&view).dtype.bits, bits);
        }
    assert_int_equal(seen, RK_ALL_DTYPES);
    assert_int_equal(rk_dlpack_dtype(&(DLTensor){.dtype = {kDLFloat, 32, 4}}), RK_NO_DTYPE);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(resizing_keeps_indices_or_order),
                                       cmocka_unit_test(only_our_dtypes_come_back_from_dlpack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
