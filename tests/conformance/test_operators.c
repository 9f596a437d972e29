/* What holds for every described operator. */
#include "harnesses/families/networks.h"
#include "harnesses/oracles/comparison/bounds.h"
#include "tests/conformance/rig.h"

#include <rankle/kernels.h>

#include <sanitizer/allocator_interface.h>
#include <stdlib.h>

static void operators_and_kernels_pair_up(void **state) {
    (void)state;
    size_t kernels, operators = 0;
    rk_kernel_list(&kernels);
    for (rk_subject each = {0}; next_subject(&each); operators++) {
        const rk_kernel *kernel = rk_kernel_find(each.described->name);
        assert_non_null(kernel);
        assert_string_equal(kernel->op, each.op);
        assert_ptr_equal(rk_operator_find(kernel->name), each.described);
        assert_ptr_equal(rk_operator_find(kernel->op), each.described);
        assert_true(each.described->opsets[0] >= kernel->since);
    }
    assert_int_equal(operators, kernels);
    assert_true(operators >= 83);
}

static rk_arrays accepted_outputs(rk_arena *arena, const rk_case *item) {
    rk_outcome outcome;
    outcome.status = rk_case_check(item, &outcome.message);
    outcome = outcome.status == RK_OK ? run_kernel(arena, item) : outcome;
    if (outcome.status != RK_OK)
        fail_msg("%s:\n%s", outcome.message.text, json_of_case(arena, item));
    return outcome.outputs;
}

static void generated_cases_are_accepted_in_any_layout(void **state) {
    (void)state;
    for (rk_subject each = {0}; next_subject(&each);) {
        int strided = 0;
        for (uint64_t seed = 0; seed < 150; seed++) {
            RK_SCOPED_ARENA(arena);
            rk_case item = plain_case(&arena, &each, seed);
            rk_arrays dense = accepted_outputs(&arena, &item);
            rk_choices choices = rk_choices_of_seed(seed);
            rk_array *arrays[RK_MAX_INPUTS];
            for (size_t i = 0, count = rk_case_arrays(&item, arrays); i < count; i++) {
                rk_draw_layout(&(rk_draft){.choices = &choices, .arena = &arena}, arrays[i]);
                strided += arrays[i]->has_strides || arrays[i]->offset;
            }
            rk_case other = item;
            other.expected = accepted_outputs(&arena, &item);
            item.expected = dense;
            assert_same_case(&item, &other);
        }
        assert_true(strided >= 20);
    }
}

/* They run in the worker, where a fault of theirs would pass for the library's. */
static void translations_and_bounds_take_any_case(void **state) {
    (void)state;
    for (rk_subject each = {0}; next_subject(&each);) {
        const char *natives[RK_MOST_NATIVES];
        size_t count = rk_natives_of(each.described, natives, RK_MOST_NATIVES);
        for (uint64_t seed = 0; seed < 100; seed++) {
            RK_SCOPED_ARENA(arena);
            rk_case item = any_case(&arena, &each, seed), native;
            rk_outcome outcome = run_kernel(&arena, &item);
            rk_solved solved = {.item = item, .described = each.described, .reference = outcome.outputs};
            bool judged = outcome.status == RK_OK &&
                          !(each.described->undefined && each.described->undefined(&item, &outcome.outputs));
            if (judged)
                rk_described_bounds(&arena, &solved, NULL);
            for (size_t i = 0; i < count; i++) {
                const rk_translation *way = rk_translate_to(&arena, &item, natives[i], &native);
                assert_true(!way || rk_case_check(&native, NULL) == RK_OK);
                if (way && judged)
                    assert_int_equal(rk_arranged_reference(&arena, &solved, way).count,
                                     rk_described_bounds(&arena, &solved, way).count);
            }
        }
    }
}

static size_t allocations_left;

static void *fail_once(size_t bytes) {
    return allocations_left-- ? malloc(bytes) : NULL;
}

/* Fails the first allocation, then the second, and so on. Gives how many there were. */
static size_t sweep(rk_arena *arena, const rk_case *item) {
    rk_status usual = run_kernel(arena, item).status;
    for (size_t failing = 0;; failing++) {
        rk_call call = rk_call_of_case(arena, item);
        call.wanted_outputs = item->outputs;
        call.budget = RIG_BUDGET;
        call.allocate = fail_once;
        size_t held = __sanitizer_get_current_allocated_bytes();
        allocations_left = failing;
        rk_status status = rk_kernel_find(item->op)->run(&call);
        bool failed = allocations_left > failing;
        assert_int_equal(status, failed ? RK_NO_MEMORY : usual);
        if (status == RK_OK)
            rk_call_release(&call);
        else
            assert_true(call.message.text[0] && !call.outputs && !call.output_count);
        assert_int_equal(__sanitizer_get_current_allocated_bytes(), held);
        if (!failed)
            return failing;
    }
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    for (rk_subject each = {0}; next_subject(&each);) {
        size_t failures = 0;
        for (uint64_t seed = 0; seed < 30; seed++) {
            RK_SCOPED_ARENA(arena);
            rk_case item = any_case(&arena, &each, seed);
            failures += sweep(&arena, &item);
        }
        assert_true(failures >= 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_and_kernels_pair_up),
        cmocka_unit_test(generated_cases_are_accepted_in_any_layout),
        cmocka_unit_test(translations_and_bounds_take_any_case),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
