/* Verdicts on written logs. Their functions and faults are made up, in the forms that the libraries use. */
#include "tests/unit/check.h"
#include "triage/signature/function_name.h"
#include "triage/signature/symbols.h"
#include "triage/signature/verdict.h"

#include <link.h>
#include <signal.h>
#include <string.h>

#define FRAME(function) "    #0 0x7f00 in " function " (/absent/library.so+0x10)\n"
#define UNNAMED "    #0 0x7f00  (/absent/library.so+0x10)\n"
#define OVERRUN "==rankle== ERROR: out-of-bounds: read 4 bytes after a block of 12 bytes\n"
#define ABORT "\n==rankle== ERROR: abort: SIGABRT\n    #0 0x7f00  (/absent/libc.so.6+0x10)\n"
#define IN_KERNEL                                                                                            \
    FRAME("tensorflow::BlurOp<Eigen::ThreadPoolDevice, float>::Compute(tensorflow::OpKernelContext*)")

static void assert_signature(const char *log, const char *kind, const char *signature) {
    g_autoptr(rk_verdict) verdict = rk_verdict_read(log, SIGABRT, "OP");
    assert_non_null(verdict);
    assert_string_equal(verdict->signature, signature);
    assert_string_equal(rk_kinds[verdict->kind].name, kind);
    g_autoptr(rk_verdict) again = rk_verdict_read(verdict->log, SIGABRT, "OP");
    assert_string_equal(again->signature, signature);
}

static void names_lose_what_varies(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"void at::native::(anonymous namespace)::blur<c10::Half, 2>(at::Tensor const&)", "at::native::blur"},
        {"at::native::AVX2::blur(long)::{lambda()#1}::operator()() const::{lambda(long)#7}::operator()(long)",
         "at::native::blur"},
        {"std::enable_if<((2)>(1))&&(1)<(2), void>::type lib::Blur<int>::operator()<float>(int) const",
         "lib::Blur"},
        {"decltype ((f)({parm#1})) lib::blur[abi:cxx11]<unsigned char>(int) [clone .cold]", "lib::blur"},
        {"lib::blur(int)::$_3::operator()(long) const", "lib::blur"},
        {"bool lib::Span::operator< <int>(int)", "lib::Span"},
        {"_ZN5Eigen8internal12_GLOBAL__N_18ExecutorIKNS_", "Eigen::internal::Executor"},
        {"_ZN99short", "short"},
        {"blur.isra.0", "blur"},
        {")>(", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *name = rk_function_name(rows[i][0]);
        assert_string_equal(name, rows[i][1]);
    }
}

static void helpers_are_not_blamed(void **state) {
    (void)state;
    static const char *const logs[] = {
        OVERRUN FRAME("at::native::DEFAULT::blur<double>(long)"),
        OVERRUN FRAME("__asan_memcpy") FRAME("std::vector<long>::at(unsigned long)")
            UNNAMED FRAME("at::native::blur(long)"),
        OVERRUN FRAME(
            "void c10::function_ref<void (char**)>::callback_fn<at::native::AVX512::VectorizedLoop2d<"
            "at::native::(anonymous namespace)::blur(at::TensorIterator&)::{lambda()#2}::operator()() "
            "const::{lambda(int, int)#1}, int> >(long, char**)") FRAME("at::native::other(long)"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        assert_signature(logs[i], "out-of-bounds", "invalid access in at::native::blur");
    assert_signature(
        "==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x60 at pc 0x4f\n"
        "READ of size 4 at 0x60 thread T0\n"
        "    #0 0x4f in rk_load kernels/core/scalar.c:10:3\n"
        "    #1 0x5f in blur_rows /src/kernels/blur.c:31:9\n\nallocated by thread T0 here:\n" IN_KERNEL,
        "out-of-bounds", "invalid access in blur_rows (blur.c)");
}

static void the_operator_stands_in_for_a_stack_that_names_no_kernel(void **state) {
    (void)state;
    static const char *const logs[] = {
        OVERRUN,
        OVERRUN UNNAMED FRAME(
            "at::_ops::blur::call(at::Tensor const&)") "    #2 0x4f in call "
                                                       "targets/pytorch/plugin.cc:9\n" IN_KERNEL,
        OVERRUN UNNAMED FRAME("onnxruntime::ExecuteKernel(unsigned long)")
            FRAME("onnxruntime::RunSince(int)"),
        OVERRUN UNNAMED "\nfreed by thread T0 here:\n" IN_KERNEL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        assert_signature(logs[i], "out-of-bounds", "invalid access in OP");
}

static void a_function_that_only_registers_kernels_is_not_named(void **state) {
    (void)state;
    assert_signature(
        OVERRUN FRAME("onnxruntime::contrib::BuildKernelCreateInfo<Blur>()::{lambda(int)#1}::_FUN(int)")
            FRAME("onnxruntime::SessionState::CreateKernels(int)"),
        "out-of-bounds", "invalid access in OP");
    g_autofree char *renamed = rk_signature_today("abort in onnxruntime::contrib::GetOpSchema: why", "OP"),
                    *kept = rk_signature_today("abort in onnxruntime::Blur::Compute", "OP");
    assert_string_equal(renamed, "abort in OP: why");
    assert_string_equal(kept, "abort in onnxruntime::Blur::Compute");
}

static void the_site_is_where_the_kernel_called_its_helper(void **state) {
    (void)state;
    g_autoptr(rk_verdict) verdict = rk_verdict_read(
        OVERRUN FRAME("std::copy(int)") "    #1 0x7f00 in lib::blur(int) (/absent/library.so+0x2f)\n",
        SIGABRT, "OP");
    assert_string_equal(verdict->site, "library.so+0x2f");
    assert_string_equal(verdict->access, "read");
}

static void last_words_tell_aborts_apart(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"2022-02-02 10:11:12.131415: F tensorflow/core/a.cc:45] Check failed: d < dims() (1 vs. 1)",
         "failed check in tensorflow::BlurOp::Compute: d < dims()"},
        {"F0000 00:00:1700000000.123456    4242 a.cc:7] Check failed: NDIMS == dims() (4 vs. 2)Asking for 4",
         "failed check in tensorflow::BlurOp::Compute: NDIMS == dims()"},
        {"F0000 00:00:1700000000.123456 4242 a.cc:7] Check failed: Fits(a, b) shape [2,3]",
         "failed check in tensorflow::BlurOp::Compute: Fits(a, b)"},
        {"2022-02-02 10:11:12.131415: F ./a.h:9] Non-OK-status: Init(sizes) status: INVALID_ARGUMENT: -3",
         "failed check in tensorflow::BlurOp::Compute: Init(sizes)"},
        {"2022-02-02 10:11:12.131415: F a.cc:9] Unexpected type DT_HALF at 3",
         "fatal error in tensorflow::BlurOp::Compute: Unexpected type"},
        {"terminate called after throwing an instance of 'std::length_error'\n  what():  size 77",
         "uncaught exception in tensorflow::BlurOp::Compute: std::length_error"},
        {"terminate called after throwing an instance of 'c10::Error'\n"
         "  what():  n > 0 INTERNAL ASSERT FAILED at \"a.cpp\":12, please report",
         "failed check in tensorflow::BlurOp::Compute: n > 0"},
        {"2022-02-02 10:11:12.131415: W a.cc:9] Check failed: only a warning",
         "abort in tensorflow::BlurOp::Compute"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *log = g_strconcat(
            rows[i][0], ABORT, FRAME("tensorflow::TensorShapeBase<int>::dim_size(int)"), IN_KERNEL, NULL);
        assert_signature(log, "abort", rows[i][1]);
    }
}

static void a_class_of_calls_stands_in_for_the_function(void **state) {
    (void)state;
    assert_signature("==rankle== class: calls with a negative group\n" OVERRUN IN_KERNEL, "out-of-bounds",
                     "invalid access in calls with a negative group");
}

static void only_faults_are_findings(void **state) {
    (void)state;
    assert_null(rk_verdict_read("", 0, "OP"));
    assert_null(rk_verdict_read("Traceback\n", 1 << 8, "OP"));
    assert_null(rk_verdict_read("", SIGKILL, "OP"));
    assert_null(rk_verdict_read("unknown mode " OVERRUN, SIGTERM, "OP"));
    g_autoptr(rk_verdict) bare = rk_verdict_read("", SIGFPE, "OP");
    assert_int_equal(bare->kind, RK_CRASH);
    assert_string_equal(bare->signature, "arithmetic fault in OP");
}

static void any_bytes_give_text(void **state) {
    (void)state;
    static const char sample[] = "F0000 00:00:1.2 3 a.cc:7] Check failed: f(a) > 1" ABORT IN_KERNEL UNNAMED;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 500; i++) {
        g_autofree char *log = g_strdup(sample);
        for (int j = 0; j < 4; j++)
            log[g_rand_int_range(random, 0, sizeof sample - 1)] = (char)g_rand_int(random);
        g_autoptr(rk_verdict) verdict = rk_verdict_read(log, SIGABRT, "a\nb\xff");
        assert_true(g_utf8_validate(verdict->log, -1, NULL) && g_utf8_validate(verdict->summary, -1, NULL));
        assert_true(g_utf8_validate(verdict->signature, -1, NULL) && !strchr(verdict->signature, '\n'));
    }
}

static void only_a_symbol_that_holds_the_address_names_it(void **state) {
    (void)state;
    uint64_t address = (uintptr_t)rk_verdict_read - _r_debug.r_map->l_addr;
    g_autofree char *name = rk_symbols_function("/proc/self/exe", address + 1);
    assert_string_equal(name, "rk_verdict_read");
    assert_null(rk_symbols_function("/proc/self/exe", UINT32_MAX));
    assert_null(rk_symbols_function("/proc/self/exe", 0));
    assert_null(rk_symbols_function("CMakeLists.txt", address));
    assert_null(rk_symbols_function("tests", address));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_what_varies),
        cmocka_unit_test(helpers_are_not_blamed),
        cmocka_unit_test(the_operator_stands_in_for_a_stack_that_names_no_kernel),
        cmocka_unit_test(a_function_that_only_registers_kernels_is_not_named),
        cmocka_unit_test(the_site_is_where_the_kernel_called_its_helper),
        cmocka_unit_test(last_words_tell_aborts_apart),
        cmocka_unit_test(a_class_of_calls_stands_in_for_the_function),
        cmocka_unit_test(only_faults_are_findings),
        cmocka_unit_test(any_bytes_give_text),
        cmocka_unit_test(only_a_symbol_that_holds_the_address_names_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
