#include "triage/validity.h"

#include "harnesses/oracles/graphs/usual_rules.h"
#include "host/files/tree.h"
#include "host/home.h"
#include "host/text/pattern.h"
#include "host/text/privacy.h"

enum { MILLISECONDS = 5000 };

/* The whole line, the verdict and the reason; or NULL. */
static char **ask(GBytes *script, const rk_case *item, rk_worker *worker, rk_runner *runner) {
    g_autoptr(GHashTable) files = rk_worker_reproduce(worker, item, NULL, NULL);
    GBytes *call = files ? g_hash_table_lookup(files, "repro.py") : NULL;
    if (!call)
        return NULL;
    g_hash_table_insert(files, g_strdup("call.py"), g_bytes_ref(call));
    g_hash_table_insert(files, g_strdup("repro.py"), g_bytes_ref(script));
    g_auto(rk_ending) ending = {0};
    rk_runner_pair(runner, NULL);
    if (!rk_runner_prepare(runner, files, NULL) ||
        !rk_runner_try(runner,
                       &(rk_launch){.cap = (size_t)RK_DEFAULT_CAP << 20, .milliseconds = MILLISECONDS},
                       &ending, NULL) ||
        ending.wait_status)
        return NULL;
    g_autofree char *output = g_utf8_make_valid(ending.output, -1);
    return rk_pattern_groups("(?:^|\\n)(valid|invalid): (.{1,300}).*\\n$", output);
}

void rk_ask_library_of_validity(rk_finding *finding, const rk_conclusion *conclusion, rk_worker *worker,
                                rk_runner *runner) {
    const rk_target *target = rk_runner_target(runner);
    if (finding->input || finding->kind == RK_WRONG_RESULT || !target->python || !target->name)
        return;
    g_autofree char *targets = rk_home_path("share/rankle/targets"),
                    *folder = g_build_filename(targets, target->name, NULL), *text = NULL;
    g_auto(GStrv) judges = rk_paths_matching(folder, "validity_*.py");
    size_t size;
    if (!*judges || !g_file_get_contents(*judges, &text, &size, NULL))
        return;
    g_autoptr(GBytes) script = g_bytes_new(text, size);
    g_auto(GStrv) answer = ask(script, &conclusion->minimal, worker, runner);
    if (!answer)
        return;
    bool is_valid = g_str_equal(answer[1], "valid");
    /* A checker that has no type for a switch takes any integer for one. */
    if (is_valid && rk_has_odd_switch(&conclusion->minimal))
        return;
    /* If it refuses a call that works too, the refusal says nothing about the trigger. */
    const rk_case *passing = conclusion->explanation.passing;
    g_auto(GStrv) control = !is_valid && passing ? ask(script, passing, worker, runner) : NULL;
    if (control && g_str_equal(control[0], answer[0]))
        return;
    finding->input = g_strdup(answer[1]);
    finding->validity = rk_without_private_paths(answer[2]);
    if (is_valid)
        g_clear_pointer(&finding->cause_class, g_free);
}
