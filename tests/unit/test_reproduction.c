/* When a reproducer counts as reproduced. The scripts make their own faults, through ctypes. */
#include "host/files/tree.h"
#include "probes/sandbox.h"
#include "tests/unit/check.h"
#include "triage/reproduce/reproduction.h"

#include <rankle/source.h>

#include <string.h>
#include <sys/wait.h>

#define LIBC "import ctypes, os\nc = ctypes.CDLL(None)\nc.memalign.restype = ctypes.c_void_p\n"
#define BAD_ACCESS "invalid access in kernel"

typedef struct example {
    const char *kind, *signature, *script;
    bool reproduced;
    const char *note, *command; /* parts of them */
} example;

static const example examples[] = {
    {"crash", BAD_ACCESS, LIBC "ctypes.string_at(8)", true, "with no checker.", "python3 repro.py"},
    {"crash", BAD_ACCESS, LIBC "ctypes.string_at(1 << 40)", true, "but need not always", "python3 repro.py"},
    {"out-of-bounds", BAD_ACCESS, LIBC "ctypes.memset(c.memalign(64, 4), 1, 5)", true,
     "shows nothing without", "python3 guard.py repro.py"},
    {"out-of-bounds", BAD_ACCESS, LIBC "ctypes.memset(c.memalign(64, 4) - 1, 1, 1)", true, "same way",
     "guard.py repro.py"},
    {"out-of-bounds", BAD_ACCESS, LIBC "ctypes.string_at(c.memalign(64, 4), 5)", true, "same way",
     "guard.py --tight"},
    {"use-after-free", BAD_ACCESS,
     LIBC "p = c.memalign(64, 4)\nc.free(ctypes.c_void_p(p))\nctypes.string_at(p, 1)", true, "same way",
     "guard.py repro.py"},
    /* More blocks than a process may have mappings. */
    {"out-of-bounds", BAD_ACCESS,
     LIBC "all = [c.memalign(64, 64) for _ in range(40000)]\nctypes.string_at(all[-1], 65)", true, "same way",
     "guard.py repro.py"},
    {"crash", BAD_ACCESS, "raise ValueError('bad axis')", false, "cleanly rejected: ValueError: bad axis",
     "python3 repro.py"},
    {"internal-error", "internal error in a.cpp: n > 0", "raise RuntimeError('n > 0 at a.cpp:7')", true,
     "same internal", ""},
    {"internal-error", "internal error in a.cpp: n > 0", "raise RuntimeError('m > 0 at a.cpp:7')", false,
     "rejected", ""},
    {"abort", "uncaught exception in f: E", LIBC "ctypes.string_at(8)", false, "another way", ""},
    {"abort", "uncaught exception in f: E",
     LIBC "print('in pybind11::detail::translate_exception')\nctypes.string_at(8)", true, "binding dies",
     "python3 repro.py"},
    {"refusal", "r", "raise SystemExit('refusal: no')", true, "is refused", ""},
    {"wrong-result", "w", "raise SystemExit('wrong result: 1')", true, "same way", ""},
    {"out-of-bounds", BAD_ACCESS, LIBC "ctypes.memset(c.memalign(64, 4), 1, 4)", false, "did not fail", ""},
    {"crash", BAD_ACCESS, LIBC "c.abort()", false, "failed in another way: abort", ""},
    {"crash", BAD_ACCESS, "print('rejected: bad axis')", false, "cleanly rejected: bad axis", ""},
    {"abort", "failed check in f: a < b", LIBC "print(\"p: f: Assertion `a < b' failed.\")\nc.abort()", true,
     "same way", ""},
    {"abort", "failed check in f: a < b", LIBC "print(\"p: f: Assertion `c' failed.\")\nc.abort()", false,
     "another way", ""},
    {"wrong-result", "w", "print('wrong result')\nraise SystemExit(1)", true, "same way", ""},
    {"wrong-result", "w", "undefined_name", false, "an error of its own: NameError", ""},
    {"uninitialized", "u", LIBC "print(ctypes.string_at(c.memalign(64, 4), 4))", true, "fresh memory",
     "MALLOC_PERTURB_="},
    {"out-of-bounds", "u", LIBC "print(ctypes.string_at(c.memalign(64, 4) + 4, 4))", true,
     "next to each block", "guard.py --fill"},
    {"out-of-bounds", "u", LIBC "print(ctypes.string_at(c.memalign(64, 64), 68))", true, "outside a block",
     "guard.py"},
    {"uninitialized", "u", LIBC "print(os.getpid())", false, "do not follow the poison", ""},
    {"uninitialized", "u",
     LIBC "import sys, time\nprint('warning at', time.time_ns(), file=sys.stderr)\nprint(time.time_ns())\n"
          "print(ctypes.string_at(c.memalign(64, 4), 4))",
     true, "fresh memory", "MALLOC_PERTURB_="},
    {"uninitialized", "u",
     "import os\nopen('runs', 'a').write('x')\nprint('second', os.path.getsize('runs') // 3)", false,
     "do not follow the poison", ""},
    {"crash", BAD_ACCESS, "import multiprocessing\nmultiprocessing.Lock()", false, "did not fail", ""},
    {"memory", "m", LIBC "c.memalign(64, 1 << 29)\nprint('after loading')", true, "refuses",
     "guard.py --cap"},
    {"memory", "m", LIBC "print('after loading')\nc.memalign(64, 1 << 29)", false, "did not fail", ""},
    {"hang", "hang in x", "while True: pass", true, "same way", ""},
    {"hang", "hang in x", "pass", false, "did not fail", ""},
    {"crash", BAD_ACCESS, "open('../../outside', 'w')", false, "PermissionError", ""},
    {"crash", BAD_ACCESS, "import socket\nsocket.socket()", false, "PermissionError", ""},
};

/* As a reader would: in a folder with the finding's files, and nothing else of Rankle's. */
static int run_portably(const char *folder, GHashTable *files, const char *command) {
    g_autofree char *line =
        g_strconcat("python() { /usr/bin/python3 \"$@\"; }; ulimit -c 0; ", command, NULL);
    int status;
    assert_true(rk_tree_write(folder, files, NULL));
    assert_true(g_spawn_sync(folder, (char *[]){"/bin/sh", "-c", line, NULL}, NULL,
                             G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                             &status, NULL));
    return status;
}

static void add_script(GHashTable *files, const char *name, const char *script) {
    g_hash_table_insert(files, g_strdup(name), g_bytes_new_static(script, strlen(script)));
}

/* `scripts` are repro.py and its plainer forms. Returns the number of the one that is kept. */
static int kept_of(rk_kind kind, const char *const *scripts, int *portable_status) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL),
                    *scratch = g_build_filename(folder, "scratch", NULL);
    rk_target target = {.label = "t", .python = "/usr/bin/python3", .environment = (char *[]){NULL}};
    g_autoptr(rk_runner) runner = rk_runner_new(&target, scratch);
    g_autoptr(rk_finding) finding = rk_finding_new("t", kind, BAD_ACCESS);
    finding->op = g_strdup("op");
    g_autoptr(GHashTable) files = rk_tree_new_files();
    for (unsigned i = 0; scripts[i]; i++) {
        g_autofree char *name = g_strdup_printf(RK_PLAINER_SCRIPT, i);
        add_script(files, i ? name : "repro.py", scripts[i]);
    }
    g_auto(rk_reproduction) result = {0};
    rk_reproduction_check(runner, finding, &(rk_evidence){0}, files, &result);
    assert_true(result.reproduced);
    assert_null(strchr(result.command.portable, '/'));
    assert_int_equal(g_hash_table_size(files), 1 + result.needs_checker);
    *portable_status = run_portably(folder, files, result.command.portable);
    rk_remove_tree(folder);
    int kept = 0;
    while (scripts[kept] != g_bytes_get_data(g_hash_table_lookup(files, "repro.py"), NULL))
        kept++;
    return kept;
}

static void the_plainest_form_that_fails_alike_is_kept(void **state) {
    (void)state;
    int status;
    const char *overruns[] = {LIBC "ctypes.string_at(c.memalign(64, 64), 99)", "print(1)", "missing()",
                              LIBC "ctypes.string_at(c.memalign(64, 64), 65)", NULL};
    assert_int_equal(kept_of(RK_OUT_OF_BOUNDS, overruns, &status), 3);
    assert_true(WTERMSIG(status) == SIGSEGV || WEXITSTATUS(status) == 128 + SIGSEGV);
    const char *results[] = {"raise SystemExit('wrong result: 1')", "raise SystemExit('wrong result: 2')",
                             NULL};
    assert_int_equal(kept_of(RK_WRONG_RESULT, results, &status), 0);
    assert_int_equal(WEXITSTATUS(status), 1);
}

static void judge(rk_runner *runner, const char *name, const example *given) {
    g_autoptr(rk_finding) finding = rk_finding_new("t", rk_kind_named(given->kind), given->signature);
    finding->op = g_strdup("op");
    finding->oracle = strcmp(given->signature, BAD_ACCESS) == 0 ? NULL : g_strdup("poison");
    finding->summary =
        g_strdup(strstr(given->script, "1 << 40") ? "SIGSEGV on a read at address 0x10000000000."
                                                  : "SIGSEGV on a read at address 0x8.");
    g_autoptr(GHashTable) files = rk_tree_new_files();
    add_script(files, name, given->script);
    g_auto(rk_reproduction) result = {0};
    rk_reproduction_check(runner, finding, &(rk_evidence){.milliseconds = 1}, files, &result);
    if (result.reproduced != given->reproduced || !strstr(result.note, given->note) ||
        !strstr(result.command.exact, given->command))
        fail_msg("%s\ngave: %s\n%s", given->script, result.note, result.command.exact);
}

static void judge_all(rk_target target, const char *name, const example *all, size_t count) {
    g_autofree char *folder = g_dir_make_tmp("rankle reproduction XXXXXX", NULL);
    g_autofree char *scratch = g_build_filename(folder, "scratch", NULL);
    target.label = "t";
    target.environment = (char *[]){NULL};
    rk_runner *runner = rk_runner_new(&target, scratch);
    for (size_t i = 0; i < count; i++)
        if (rk_sandbox_confines_writes() || !strstr(all[i].script, "outside"))
            judge(runner, name, &all[i]);
    rk_runner_free(runner);
    rk_remove_tree(folder);
}

static void only_the_same_failure_counts(void **state) {
    (void)state;
    judge_all((rk_target){.python = "/usr/bin/python3"}, "repro.py", examples, G_N_ELEMENTS(examples));
}

static void a_reproducer_that_cannot_run_says_why(void **state) {
    (void)state;
    judge_all((rk_target){0}, "repro.py", &(example){"crash", BAD_ACCESS, "", false, "has no Python", ""}, 1);
    judge_all((rk_target){.python = "/usr/bin/python3", .module = "no_such_library"}, "repro.py",
              &(example){"crash", BAD_ACCESS, "", false, "No module named 'no_such_library'", ""}, 1);
    judge_all((rk_target){.plugin = "/dev/null"}, "repro.c",
              &(example){"crash", BAD_ACCESS, "int main(", false, "does not compile: error: expected", ""},
              1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_same_failure_counts),
        cmocka_unit_test(the_plainest_form_that_fails_alike_is_kept),
        cmocka_unit_test(a_reproducer_that_cannot_run_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
