/* The values where functions go wrong, and the large forms of a case. */
#include "case/formats/wire.h"
#include "harnesses/generate/draft.h"
#include "harnesses/search/large.h"
#include "tests/unit/json_case.h"

#include <math.h>

static bool is_drawn(rk_dtype dtype, double least, double most) {
    enum { TENSORS = 4000, LENGTH = 8 };
    RK_SCOPED_ARENA(arena);
    for (uint64_t seed = 0; seed < TENSORS; seed++) {
        rk_arena_reset(&arena);
        rk_choices choices = rk_choices_of_seed(seed);
        rk_array array =
            rk_draw_array(&(rk_draft){.choices = &choices, .arena = &arena}, dtype, RK_SHAPE(LENGTH));
        for (int64_t i = 0; i < LENGTH; i++)
            if (rk_array_real(&array, i) >= least && rk_array_real(&array, i) <= most)
                return true;
    }
    return false;
}

static void each_float_dtype_meets_its_own_critical_points(void **state) {
    (void)state;
    for (rk_dtype dtype = 1; dtype < RK_DTYPE_END; dtype++) {
        if (!rk_dtype_in(dtype, RK_FLOATS))
            continue;
        double epsilon = rk_dtype_epsilon(dtype), overflow = log(rk_dtype_huge(dtype));
        assert_true(is_drawn(dtype, 1 - epsilon / 2, 1 - epsilon / 2));
        assert_true(is_drawn(dtype, -1 - epsilon, -1 - epsilon));
        assert_true(is_drawn(dtype, -12, -12));
        assert_true(is_drawn(dtype, M_PI * (1 - epsilon), M_PI * (1 + epsilon)));
        assert_true(is_drawn(dtype, overflow, overflow + M_LN2));
    }
}

static void integers_are_too_long_for_floats(void **state) {
    (void)state;
    assert_true(is_drawn(RK_INT32, 0x1p24 + 1, 0x1p24 + 32));
    assert_true(is_drawn(RK_INT64, 0x1p53, 0x1p53 + 32));
}

static void large_forms_are_short_to_store_and_keep_their_axes(void **state) {
    (void)state;
    int beyond_counting = 0, square = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        RK_SCOPED_ARENA(arena);
        rk_case item = json_case(
            &arena, "{'op':'own::Op','inputs':[{'dtype':'float64','shape':[2,2],'values':[1,2,3,4]},"
                    "{'dtype':'int64','shape':[2],'values':[1,0]}]}");
        rk_choices choices = rk_choices_of_seed(seed);
        rk_enlarged enlarged;
        assert_true(rk_enlarge(&arena, &item, &choices, &enlarged));
        const rk_array *data = rk_case_input(&enlarged.large, 0), *axes = rk_case_input(&enlarged.large, 1);
        assert_true(rk_case_pack(&arena, &enlarged.large).size < 200);
        assert_true(rk_array_count(data) * (int64_t)rk_dtype_size(data->dtype) <= 128 << 20);
        assert_true(rk_array_count(axes) == 2 && rk_array_int(axes, 1) == 0);
        assert_true(rk_case_elements(&enlarged.rehearsals[0]) < rk_case_elements(&enlarged.rehearsals[1]));
        assert_true(rk_case_elements(&enlarged.rehearsals[1]) < 400);
        assert_in_range(rk_case_elements(&enlarged.modest), 1 << 20, 3 << 19);
        square += data->shape.dims[0] == data->shape.dims[1];
        beyond_counting += data->shape.dims[0] > 1 << 24 || data->shape.dims[1] > 1 << 24;
    }
    assert_true(square > 20 && beyond_counting > 20);
}

static void a_scalar_has_no_large_form(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena, "{'op':'own::Op','inputs':[{'dtype':'float32','shape':[],'fill':1}]}");
    rk_choices choices = rk_choices_of_seed(0);
    assert_false(rk_enlarge(&arena, &item, &choices, &(rk_enlarged){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_float_dtype_meets_its_own_critical_points),
        cmocka_unit_test(integers_are_too_long_for_floats),
        cmocka_unit_test(large_forms_are_short_to_store_and_keep_their_axes),
        cmocka_unit_test(a_scalar_has_no_large_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
