/* Injected faults, from the checker's report through to the verdict. */
#include "tests/unit/check.h"
#include "triage/signature/verdict.h"

#include <string.h>

typedef struct expectation {
    const char *arguments;
    const char *kind; /* NULL for a clean run */
    const char *signature;
    const char *words; /* in the log */
} expectation;

static rk_verdict *run(const char *program, const char *arguments, char **environment) {
    g_autofree char *quoted = g_shell_quote(program);
    g_autofree char *command = g_strconcat(quoted, " ", arguments, NULL);
    g_auto(GStrv) argv = NULL;
    g_autofree char *log = NULL;
    int status;
    assert_true(g_shell_parse_argv(command, NULL, &argv, NULL));
    assert_true(g_spawn_sync(NULL, argv, environment, 0, NULL, NULL, NULL, &log, &status, NULL));
    rk_verdict *verdict = rk_verdict_read(log, status, "OP");
    if (!verdict && status != 0)
        fail_msg("%s: status %d with no verdict\n%s", command, status, log);
    return verdict;
}

static void expect_all(const char *program, const expectation *rows, size_t count) {
    for (const expectation *row = rows; row < rows + count; row++) {
        g_autoptr(rk_verdict) verdict = run(program, row->arguments, NULL);
        bool right = verdict ? g_strcmp0(rk_kinds[verdict->kind].name, row->kind) == 0 &&
                                   g_strcmp0(verdict->signature, row->signature) == 0 &&
                                   strstr(verdict->log, row->words)
                             : !row->kind;
        if (!right && verdict)
            fail_msg("%s: %s, %s\n%s", row->arguments, rk_kinds[verdict->kind].name, verdict->signature,
                     verdict->log);
        if (!right)
            fail_msg("%s: nothing was found", row->arguments);
    }
}

#define IN(function) " in " #function " (faults.c)"
#define ACCESS(function) "invalid access" IN(function)

static void both_checkers_give_one_signature(void **state) {
    (void)state;
    static const expectation rows[] = {
        {"write_at 17 trace", NULL, NULL, ""},
        {"write_at 18 trace", "out-of-bounds", ACCESS(write_at), "faults.c:"},
        {"write_at -1 trace", "out-of-bounds", ACCESS(write_at), ""},
        {"write_at 64", "out-of-bounds", ACCESS(write_at), ""},
        {"write_at 0x500000000000000", "crash", ACCESS(write_at), ""},
        {"write_in_thread 20 trace", "out-of-bounds", ACCESS(write_at), ""},
        {"write_kept 9000 trace", "out-of-bounds", ACCESS(write_kept), ""},
        {"write_plain 18 trace", "out-of-bounds", ACCESS(write_plain), ""},
        {"read_at 18", "out-of-bounds", ACCESS(read_at), ""},
        {"use_freed 3 thorough", "use-after-free", ACCESS(use_freed), ""},
        {"free_twice 8", "use-after-free", "double free" IN(free_twice), ""},
        {"check 1", "abort", "failed check" IN(check) ": value != 1", ""},
        {"check 2", "abort", "failed check" IN(check) ": value != 2", ""},
        {"recurse 1", "crash", "stack overflow in OP", "in recurse"},
        {"spin 1", "hang", "hang in OP", "limit of 10 ms"},
        {"block 1", "hang", "hang in OP", "pause"},
        {"load 68", "memory", "excessive allocation" IN(load), "68 bytes asks for 209715200 bytes"},
        {"allocate 63", NULL, NULL, ""},
        {"expect_fill 100 thorough", NULL, NULL, ""},
        {"expect_fill 65536 thorough", NULL, NULL, ""},
        {"expect_fill 3000000 thorough", NULL, NULL, ""},
    };
    expect_all(GUARDED, rows, G_N_ELEMENTS(rows));
    expect_all(SANITIZED, rows, G_N_ELEMENTS(rows));
}

static void guard_reports(void **state) {
    (void)state;
    static const expectation rows[] = {
        {"write_at 20", "out-of-bounds", "invalid access in OP", "canary 2 bytes after a block of 18 bytes"},
        {"write_at -3", "out-of-bounds", "invalid access in OP", "canary 3 bytes before a block of 18 bytes"},
        {"write_at 70", "out-of-bounds", ACCESS(write_at), "write 52 bytes after a block of 18 bytes"},
        {"read_at -5000", "out-of-bounds", ACCESS(read_at), "read 5000 bytes before a block of 18 bytes"},
        {"write_kept 4", "out-of-bounds", "invalid access in OP", "canary 0 bytes after"},
        {"write_kept 0", "out-of-bounds", ACCESS(write_kept), "a block of 0 bytes"},
        {"copy_slack 20", "out-of-bounds", "invalid access in OP", "canary"},
        {"divide 0", "crash", "arithmetic fault" IN(divide), "SIGFPE"},
        {"jump 0", "crash", ACCESS(jump), "jump to address 0x0"},
        {"smash 256", "crash", ACCESS(smash), ""},
        {"corrupt_heap 2100", "crash", "corrupt heap in OP", "in corrupt_heap"},
        {"load 1000000", NULL, NULL, ""},
    };
    expect_all(GUARDED, rows, G_N_ELEMENTS(rows));
}

static void sanitizer_reports(void **state) {
    (void)state;
    static const expectation rows[] = {
        {"add 1", "undefined-behavior", "undefined behavior" IN(add) ": signed integer overflow", ""},
        {"divide 0", "undefined-behavior", "arithmetic fault" IN(divide), ""},
        {"leak 9", "leak", "leak" IN(leak), ""},
        {"leak 1 thorough", NULL, NULL, ""},
        {"allocate 65", "memory", "excessive allocation" IN(allocate), "over the cap"},
        {"allocate 100000000", "memory", "excessive allocation" IN(allocate), ""},
    };
    expect_all(SANITIZED, rows, G_N_ELEMENTS(rows));
}

static void flags_say_what_a_replay_needs(void **state) {
    (void)state;
    g_autoptr(rk_verdict) canary = run(GUARDED, "write_at 18", NULL);
    assert_true(canary->needs_trace && canary->needs_checker && !canary->after_refusal);
    g_autoptr(rk_verdict) traced = run(GUARDED, "write_at 18 trace", NULL);
    assert_true(!traced->needs_trace && traced->needs_checker);
    g_autoptr(rk_verdict) refused = run(GUARDED, "allocate 65", NULL);
    assert_true(refused->after_refusal && !refused->needs_checker);
    assert_non_null(strstr(refused->log, "68157440 bytes"));
}

static void preloading_needs_no_call(void **state) {
    (void)state;
    char *environment[] = {"LD_PRELOAD=" GUARD_LIBRARY, NULL, NULL};
    assert_null(run(UNCHECKED, "10", NULL));
    assert_null(run(UNCHECKED, "9", environment));
    g_autoptr(rk_verdict) at_exit = run(UNCHECKED, "10", environment);
    assert_true(at_exit->needs_trace);
    environment[1] = "RANKLE_TRACE=1";
    g_autoptr(rk_verdict) traced = run(UNCHECKED, "10", environment);
    assert_non_null(strstr(traced->log, "write 0 bytes after a block of 10 bytes\n    #0 in main"));
}

static void a_bad_setting_is_named(void **state) {
    (void)state;
    g_autofree char *log = NULL;
    int status;
    assert_true(g_spawn_sync(NULL, (char *[]){UNCHECKED, "0", NULL},
                             (char *[]){"LD_PRELOAD=" GUARD_LIBRARY, "RANKLE_CAP=1G", NULL}, 0, NULL, NULL,
                             NULL, &log, &status, NULL));
    assert_int_equal(status, 2 << 8);
    assert_non_null(strstr(log, "RANKLE_CAP must be a whole number"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_checkers_give_one_signature),
        cmocka_unit_test(guard_reports),
        cmocka_unit_test(sanitizer_reports),
        cmocka_unit_test(flags_say_what_a_replay_needs),
        cmocka_unit_test(preloading_needs_no_call),
        cmocka_unit_test(a_bad_setting_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
