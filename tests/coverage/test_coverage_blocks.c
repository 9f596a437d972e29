/* Which blocks are reported, against what the processor runs when it steps through the untouched library. */
#include "tests/coverage/rig.h"

#include <Zydis/Zydis.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <x86intrin.h>

enum { SPAN = 1 << 14, TRAP_FLAG = 0x100, ARGUMENTS = 9, NEVER = 0 };

static const char *const entries[] = {
    "branches",
    "table",
    "table_in_loop",
    "table_of_shifted",
    "table_unchecked",
    "computed_goto",
    "tail_calls",
    "exceptions",
    "data_after_jump",
    "data_after_function",
    "data_pushed_by_call",
    "overstated_table",
    "calls_without_unwind_entry",
};
enum { CALLS = COUNT(entries) * ARGUMENTS };

/* For each byte of the subject, the number of the first call in which it ran, and began a block. */
static struct { int ran[SPAN], began[SPAN], results[CALLS + 1]; } * truth;
static uint8_t *base;
static volatile int current_call;

static int make_call(int number, bool stepping) {
    rig_entry *entry = (rig_entry *)rig_symbol(entries[(number - 1) % (int)COUNT(entries)]);
    current_call = number;
    __writeeflags(__readeflags() | (stepping ? TRAP_FLAG : 0));
    int result = entry((number - 1) / (int)COUNT(entries));
    __writeeflags(__readeflags() & ~(unsigned long long)TRAP_FLAG);
    return result;
}

static void on_step(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    static bool in_block;
    size_t offset = (uintptr_t)info->si_addr - (uintptr_t)base;
    if (offset >= SPAN) {
        in_block = false;
        return;
    }
    ZydisDisassembledInstruction code;
    ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, base + offset, ZYDIS_MAX_INSTRUCTION_LENGTH, &code);
    /* The stubs of the procedure linkage table are no blocks of the library's. */
    const uint8_t *jump =
        base + offset + (code.info.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ? code.info.length : 0);
    jump += *jump == 0xf2;
    bool stub = jump[0] == 0xff && jump[1] == 0x25;
    if (truth->ran[offset] == NEVER)
        truth->ran[offset] = current_call;
    if (!in_block && !stub && truth->began[offset] == NEVER)
        truth->began[offset] = current_call;
    in_block = code.info.meta.branch_type == ZYDIS_BRANCH_TYPE_NONE;
}

static void step_through_calls(const void *unused) {
    (void)unused;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    for (int call = 1; call <= CALLS; call++)
        truth->results[call] = make_call(call, true);
}

static void check_call(const void *number) {
    int call = *(const int *)number;
    assert_int_equal(make_call(call, false), truth->results[call]);
    bool reported[SPAN] = {false};
    for (size_t i = 0; i < rk_coverage_count(); i++) {
        uint64_t offset = rk_coverage_block(i).address;
        if (offset >= SPAN || truth->ran[offset] == NEVER || truth->ran[offset] > call)
            fail_msg("after call %d, %#zx is reported but has not run", call, (size_t)offset);
        reported[offset % SPAN] = true;
    }
    for (size_t offset = 0; offset < SPAN; offset++)
        if (truth->began[offset] != NEVER && truth->began[offset] <= call && !reported[offset])
            fail_msg("after call %d, %#zx has run but is not reported", call, offset);
}

static void check_every_call(const void *unused) {
    (void)unused;
    for (int call = 1; call <= CALLS; call++)
        check_call(&call);
    assert_true(rk_coverage_count() > 100);
    rig_assert_no_block_twice();
}

static void learn_truth(const char *build) {
    rig_load(build);
    base = rig_base();
    truth = rig_share(sizeof *truth);
    assert_int_equal(rig_fork(step_through_calls, NULL), 0);
    rig_start();
}

static void reports_the_blocks_that_ran_and_no_other(const void *build) {
    learn_truth(build);
    check_every_call(NULL);
}

static void reports_the_same_with_a_child_for_each_call(const void *build) {
    learn_truth(build);
    for (int call = 1; call <= CALLS; call++) {
        assert_int_equal(rig_fork(check_call, &call), 0);
        if (call % 3 == 0)
            rk_coverage_catch_up();
    }
    rig_assert_no_block_twice();
}

static void finds_a_rare_case_of_a_hot_switch(const void *build) {
    rig_load(build);
    rig_start();
    for (const char *const *name = (const char *const[]){"table", "table_in_loop", "table_of_shifted", NULL};
         *name; name++) {
        for (int i = 0; i < 1000; i++)
            rig_call(*name, 1);
        size_t before = rk_coverage_count();
        rig_call(*name, 4);
        if (rk_coverage_count() == before)
            fail_msg("%s", *name);
    }
}

static void names_the_module_and_function(const void *build) {
    rig_load(build);
    rig_start();
    assert_int_equal(rk_coverage_count(), 0);
    rig_call("data_after_jump", 0);
    uint64_t start = (uint64_t)((uint8_t *)rig_symbol("data_after_jump") - rig_base());
    assert_int_equal(rk_coverage_count(), 2);
    assert_int_equal(rk_coverage_block(0).address, start);
    assert_int_equal(rk_coverage_block(1).address, start + 10);
    assert_int_equal(rk_coverage_block(1).function, start);
    assert_string_equal(basename(rk_coverage_block(1).module), "libsubject-gcc.so");
}

static void call_with_zero(const void *name) {
    rig_call(name, 0);
}

static void leaves_data_in_code_alone(const void *build) {
    static const uint8_t data[] = {0x90, 0x74, 0x01, 0xc3};
    static const char *const names[] = {
        "bytes_after_jump",      "bytes_read_after_call", "bytes_pushed_by_call", "bytes_after_abort",
        "bytes_after_own_abort", "bytes_after_stub",      "bytes_after_function",
    };
    rig_load(build);
    rig_start();
    assert_int_equal(rig_fork(call_with_zero, "data_after_abort"), SIGABRT);
    assert_int_equal(rig_fork(call_with_zero, "data_after_own_abort"), SIGABRT);
    rk_coverage_catch_up();
    assert_true(rig_is_reported(rig_symbol("own_abort")));
    rig_call("data_after_function", 0);
    rig_call("data_after_jump", 1);
    assert_int_equal(rig_call("data_read_after_call", 0), 0);
    assert_memory_equal(&(int){rig_call("data_read_after_call", 1)}, data, sizeof data);
    assert_memory_equal(&(int){rig_call("data_pushed_by_call", 0)}, data, sizeof data);
    for (size_t i = 0; i < COUNT(names); i++)
        if (memcmp(rig_symbol(names[i]), data, sizeof data) != 0)
            fail_msg("%s is patched", names[i]);
}

static void never_patches_inside_an_instruction(const void *build) {
    rig_load(build);
    rig_start();
    assert_int_equal(rig_call("skips_lock_prefix", 1), 2);
    assert_int_equal(rig_call("skips_lock_prefix", 2), 3);
    assert_int_equal(rig_call("overstated_table", 1), 0x55667788);
    assert_int_equal(rig_call("overstated_table", 0), 0x11223344);
}

static void refuses_what_it_cannot_watch(const void *build) {
    rk_message message;
    const char *const libraries[] = {"libsubject", NULL};
    assert_int_equal(rk_coverage_start(libraries, &message), RK_UNSUPPORTED);
    assert_non_null(strstr(message.text, "libsubject"));
    rk_coverage_catch_up();
    rk_coverage_collect(NULL, 0);
    assert_int_equal(rk_coverage_count(), 0);
    rig_load(build);
    rig_start();
    assert_int_equal(rk_coverage_start(libraries, &message), RK_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(reports_the_blocks_that_ran_and_no_other, "gcc"),
        RIG_TEST(reports_the_blocks_that_ran_and_no_other, "gcc-no-plt"),
        RIG_TEST(reports_the_blocks_that_ran_and_no_other, "gcc-plain"),
        RIG_TEST(reports_the_blocks_that_ran_and_no_other, "clang"),
        RIG_TEST(reports_the_blocks_that_ran_and_no_other, "clang-sections"),
        RIG_TEST(reports_the_same_with_a_child_for_each_call, "gcc"),
        RIG_TEST(finds_a_rare_case_of_a_hot_switch, "gcc"),
        RIG_TEST(finds_a_rare_case_of_a_hot_switch, "gcc-no-plt"),
        RIG_TEST(finds_a_rare_case_of_a_hot_switch, "clang"),
        RIG_TEST(names_the_module_and_function, "gcc"),
        RIG_TEST(leaves_data_in_code_alone, "gcc"),
        RIG_TEST(never_patches_inside_an_instruction, "gcc"),
        RIG_TEST(refuses_what_it_cannot_watch, "gcc"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
