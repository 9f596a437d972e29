/* The kernels against ONNX's own conformance tests. RANKLE_ONNX_TESTS is the path of their folder. */
#include "case/onnx/model.h"
#include "case/parts.h"
#include "harnesses/reference.h"
#include "tests/conformance/rig.h"

#include <rankle/kernels.h>

#include <glib.h>
#include <math.h>

/* The tests of ONNX 1.22.0 that have one node, with an operator and dtypes of ours. Later releases add more.
 */
enum { KNOWN_TESTS = 663 };

/* The tolerances are those of ONNX's test runner, which allows bfloat16 two units in the last place. */
static bool is_close(const rk_array *actual, const rk_array *wanted, int64_t position) {
    if (!rk_dtype_in(wanted->dtype, RK_FLOATS))
        return rk_array_int(actual, position) == rk_array_int(wanted, position);
    double got = rk_array_real(actual, position), want = rk_array_real(wanted, position);
    if (!isfinite(want))
        return got == want || (isnan(got) && isnan(want));
    return fabs(got - want) <= 1e-7 + (wanted->dtype == RK_BFLOAT16 ? 0x1p-6 : 1e-3) * fabs(want);
}

static rk_status check(rk_arena *arena, const rk_case *item, rk_message *why) {
    rk_arrays outputs;
    RK_TRY(rk_reference_run(arena, item, 0, &outputs, why));
    if (!item->expected.count || outputs.count < item->expected.count)
        return RK_FAIL(why, RK_INVALID, "%zu outputs for %zu", outputs.count, item->expected.count);
    for (size_t k = 0; k < item->expected.count; k++) {
        const rk_array *actual = &outputs.items[k], *wanted = &item->expected.items[k];
        if (wanted->dtype &&
            (actual->dtype != wanted->dtype || !rk_shape_equal(&actual->shape, &wanted->shape)))
            return RK_FAIL(why, RK_INVALID, "output %zu has the wrong dtype or shape", k);
        for (int64_t i = 0; i < rk_array_count(wanted); i++)
            if (!is_close(actual, wanted, i))
                return RK_FAIL(why, RK_INVALID, "output %zu has %g for %g at %ld", k,
                               rk_array_real(actual, i), rk_array_real(wanted, i), (long)i);
    }
    return RK_OK;
}

static void every_node_test_passes(void **state) {
    (void)state;
    const char *tests = g_getenv("RANKLE_ONNX_TESTS");
    if (!tests || !*tests)
        skip();
    g_autoptr(GDir) listing = g_dir_open(tests, 0, NULL);
    assert_non_null(listing);
    int passed = 0, failed = 0;
    for (const char *name; (name = g_dir_read_name(listing));) {
        RK_SCOPED_ARENA(arena);
        g_autofree char *path = g_build_filename(tests, name, "model.onnx", NULL);
        rk_onnx_model model;
        rk_case item;
        rk_message why;
        if (!g_str_has_prefix(name, "test_"))
            continue;
        if (rk_onnx_read(&arena, path, &model, &why) != RK_OK)
            fail_msg("%s: %s", name, why.text);
        if (model.node_count != 1 || rk_onnx_node_case(&model, 0, &item, &why) != RK_OK ||
            !rk_kernel_find(item.op) || !rk_case_is_dense(&item))
            continue;
        bool passes = check(&arena, &item, &why) == RK_OK;
        ++*(passes ? &passed : &failed);
        if (!passes)
            print_error("%s: %s\n", name, why.text);
    }
    print_message("%d node tests passed\n", passed);
    assert_int_equal(failed, 0);
    assert_true(passed >= KNOWN_TESTS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_node_test_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
