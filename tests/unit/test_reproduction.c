/* When a reproducer counts as reproduced. The scripts make their own faults, through ctypes. */
#include "host/files/tree.h"
#include "probes/sandbox.h"
#include "tests/unit/check.h"
#include "triage/reproduce/reproduction.h"

#include <string.h>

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
     "shows nothing without", "librankle-guard.so"},
    {"out-of-bounds", BAD_ACCESS, LIBC "ctypes.memset(c.memalign(64, 4), 1, 4)", false, "did not fail", ""},
    {"crash", BAD_ACCESS, LIBC "c.abort()", false, "failed in another way: abort", ""},
    {"crash", BAD_ACCESS, "print('rejected: bad axis')", false, "cleanly rejected: bad axis", ""},
    {"abort", "failed check in f: a < b", LIBC "print(\"p: f: Assertion `a < b' failed.\")\nc.abort()", true,
     "same way", ""},
    {"abort", "failed check in f: a < b", LIBC "print(\"p: f: Assertion `c' failed.\")\nc.abort()", false,
     "another way", ""},
    {"wrong-result", "w", "print('wrong result')\nraise SystemExit(1)", true, "same way", ""},
    {"wrong-result", "w", "undefined_name", false, "an error of its own: NameError", ""},
    {"uninitialized", "u", LIBC "print(ctypes.string_at(c.memalign(64, 4), 4))", true, "RANKLE_POISON",
     "RANKLE_POISON=1"},
    {"out-of-bounds", "u", LIBC "print(ctypes.string_at(c.memalign(64, 4) + 4, 4))", true, "RANKLE_POISON",
     "RANKLE_POISON=1"},
    {"out-of-bounds", "u", LIBC "print(ctypes.string_at(c.memalign(64, 64), 68))", true, "outside a block",
     "librankle-guard.so"},
    {"uninitialized", "u", LIBC "print(os.getpid())", false, "do not follow the poison", ""},
    {"uninitialized", "u",
     LIBC "import sys, time\nprint('warning at', time.time_ns(), file=sys.stderr)\nprint(time.time_ns())\n"
          "print(ctypes.string_at(c.memalign(64, 4), 4))",
     true, "RANKLE_POISON", "RANKLE_POISON=1"},
    {"uninitialized", "u",
     "import os\nopen('runs', 'a').write('x')\nprint('second', os.path.getsize('runs') // 3)", false,
     "do not follow the poison", ""},
    {"crash", BAD_ACCESS, "import multiprocessing\nmultiprocessing.Lock()", false, "did not fail", ""},
    {"memory", "m", LIBC "c.memalign(64, 1 << 29)\nprint('after loading')", true, "refuses", "RANKLE_CAP="},
    {"memory", "m", LIBC "print('after loading')\nc.memalign(64, 1 << 29)", false, "did not fail", ""},
    {"hang", "hang in x", "while True: pass", true, "same way", ""},
    {"hang", "hang in x", "pass", false, "did not fail", ""},
    {"crash", BAD_ACCESS, "open('../../outside', 'w')", false, "PermissionError", ""},
    {"crash", BAD_ACCESS, "import socket\nsocket.socket()", false, "PermissionError", ""},
};

static void judge(rk_runner *runner, const char *name, const example *given) {
    g_autoptr(rk_finding) finding = rk_finding_new("t", rk_kind_named(given->kind), given->signature);
    finding->op = g_strdup("op");
    finding->oracle = strcmp(given->signature, BAD_ACCESS) == 0 ? NULL : g_strdup("poison");
    finding->summary =
        g_strdup(strstr(given->script, "1 << 40") ? "SIGSEGV on a read at address 0x10000000000."
                                                  : "SIGSEGV on a read at address 0x8.");
    g_autoptr(GHashTable) files = rk_tree_new_files();
    g_hash_table_insert(files, g_strdup(name), g_bytes_new_static(given->script, strlen(given->script)));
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
        cmocka_unit_test(a_reproducer_that_cannot_run_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
