/* The minimiser and the explainer, on injected faults that need a value which is not dense. */
#include "case/meaning.h"
#include "tests/unit/json_case.h"
#include "triage/explain/explainer.h"
#include "triage/minimise/minimiser.h"

#include <string.h>

typedef bool fault(const rk_input *input);

static rk_attempt run(void *context, const rk_case *item) {
    if (item->input_count != 1 || rk_parts_fit(item->inputs, NULL) != RK_OK)
        return RK_REFUSED;
    return (*(fault **)context)(item->inputs) ? RK_FAILS_ALIKE : RK_ACCEPTED;
}

static rk_explanation triaged(rk_arena *arena, fault *fails, const char *text) {
    rk_case item = json_case(arena, "%s", text);
    g_auto(rk_attempts) attempts = {.run = run, .context = &fails, .left = 900, .failures_left = 900};
    assert_int_equal(run(&fails, &item), RK_FAILS_ALIKE);
    rk_case minimal = rk_minimise(arena, &item, &attempts, &(rk_minimiser_options){0});
    return rk_explain(arena, &minimal, &attempts, &(rk_explainer_options){.is_valid = true});
}

static bool has_stray_byte(const rk_input *input) {
    for (int64_t i = 0; input->kind == RK_VALUE_STRINGS && i < rk_array_count(input->items); i++) {
        rk_string text = rk_outlined_string(input, 0, i);
        if (memchr(text.bytes, 0xFF, text.size))
            return true;
    }
    return false;
}

static void strings_shrink_to_the_byte_that_matters(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_explanation found = triaged(&arena, has_stray_byte,
                                   "{'op':'any','inputs':[{'dtype':'string','shape':[2,3],'values':"
                                   "['one','two','three','four',{'hex':'6162ff636465'},'six']}]}");
    assert_int_equal(rk_case_elements(&found.failing), 1);
    assert_string_equal(found.trigger, "input 0 holds \"\\xff\"");
}

static bool has_repeated_entry(const rk_input *input) {
    if (input->kind != RK_VALUE_SPARSE || input->outline)
        return false;
    const rk_array *indices = input->items;
    for (int64_t i = 1; indices->shape.dims[1] == 1 && i < indices->shape.dims[0]; i++)
        if (rk_array_int(indices, i) == rk_array_int(indices, i - 1))
            return rk_sparse_check(RK_VALUE_SPARSE, indices, NULL) == RK_OK;
    return false;
}

static void entries_that_repeat_stay_and_are_named(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_explanation found = triaged(
        &arena, has_repeated_entry,
        "{'op':'any','inputs':[{'sparse':{'indices':{'dtype':'int64','shape':[5,1],'values':[7,3,3,0,5]},"
        "'values':{'dtype':'float32','shape':[5],'values':[1,2,3,4,5]},"
        "'shape':{'dtype':'int64','shape':[1],'values':[9]}}}]}");
    assert_int_equal(rk_array_count(&found.failing.inputs->items[1]), 2);
    assert_non_null(strstr(found.text, "input 0 is sparse (COO) with entries that are repeated"));
}

static bool is_quantised_off_zero(const rk_input *input) {
    return input->kind == RK_VALUE_QUANTISED && input->outline &&
           rk_array_int(rk_outline_pair(input, 0) + 1, 0) != 0;
}

static void a_scale_for_each_channel_becomes_one(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_explanation found =
        triaged(&arena, is_quantised_off_zero,
                "{'op':'any','inputs':[{'quantised':{'integers':{'dtype':'uint8','shape':[2,3],'fill':9},"
                "'scale':{'dtype':'float32','shape':[3],'values':[0.5,0.25,2]},"
                "'zero_point':{'dtype':'int64','shape':[3],'values':[7,1,0]}}}]}");
    const rk_array *pair = rk_outline_pair(found.failing.inputs, 0);
    assert_true(rk_case_elements(&found.failing) == 1 && !pair->shape.rank && rk_array_real(pair, 0) == 1);
    assert_string_equal(found.trigger, "input 0 is quantised");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_shrink_to_the_byte_that_matters),
        cmocka_unit_test(entries_that_repeat_stay_and_are_named),
        cmocka_unit_test(a_scale_for_each_channel_becomes_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
