#include "triage/reproduce/publish.h"

#include "case/formats/json.h"
#include "findings/causes.h"
#include "findings/store.h"
#include "host/files/tree.h"
#include "host/text/privacy.h"
#include "triage/graphs/workaround.h"
#include "triage/replay.h"
#include "triage/reproduce/issue.h"
#include "triage/reproduce/magnify.h"
#include "triage/reproduce/unit_test.h"

#include <string.h>

static void replace(char **text, char *with) {
    g_free(*text);
    *text = with;
}

static void add_text(GHashTable *files, const char *name, char *text) {
    g_hash_table_insert(files, g_strdup(name), g_bytes_new_take(text, strlen(text)));
}

static void add_cases(GHashTable *files, const rk_evidence *evidence) {
    rk_case minimal = *evidence->minimal;
    if (evidence->wrong) {
        minimal.expected = evidence->wrong->promised;
        minimal.tolerance = evidence->wrong->closeness;
    }
    add_text(files, "case.json", rk_case_write_json(&minimal));
    if (evidence->passing)
        add_text(files, "passing.json", rk_case_write_json(evidence->passing));
    RK_SCOPED_ARENA(arena);
    rk_bytes original = rk_case_pack(&arena, evidence->original);
    g_hash_table_insert(files, g_strdup("original.pb"), g_bytes_new(original.data, original.size));
}

static void describe(rk_finding *finding, const rk_evidence *evidence, rk_worker *worker) {
    const rk_wrong *wrong = evidence->wrong;
    replace(&finding->op, g_strdup(evidence->minimal->op));
    replace(&finding->library_version, g_strdup(rk_worker_version(worker)));
    const char *summary = finding->summary ? finding->summary : wrong ? wrong->summary : finding->signature;
    replace(&finding->summary, rk_without_private_paths(summary));
    RK_SCOPED_ARENA(arena);
    rk_case native;
    if (!finding->title && rk_worker_lower(worker, &arena, evidence->minimal, &native, NULL))
        finding->title = g_strdup_printf("%s in %s", rk_kinds[finding->kind].title, native.op);
    if (wrong) {
        replace(&finding->oracle, g_strdup(wrong->oracle));
        replace(&finding->difference, g_strdup(wrong->difference));
    }
}

/* Also tells the runner where the reproducer makes its second call, if it makes one. */
static GHashTable *write_reproducers(const rk_evidence *evidence, rk_worker *worker, rk_runner *runner,
                                     GError **error) {
    rk_runner_pair(runner, NULL);
    if (!evidence->wrong || !evidence->wrong->second.item)
        return rk_worker_reproduce(worker, evidence->minimal, evidence->wrong, error);
    rk_wrong wrong = *evidence->wrong;
    const rk_target *own = rk_runner_target(runner),
                    *second = wrong.second.on_other_target ? evidence->against : own;
    wrong.second.through_plugins =
        second != own && (!second->python || g_strcmp0(second->module, own->module) != 0);
    rk_runner_pair(runner, second);
    return rk_worker_reproduce(worker, evidence->minimal, &wrong, error);
}

static bool faults_in_same_place(const rk_finding *finding, const rk_evidence *evidence, rk_worker *worker,
                                 rk_arena *arena, const rk_case *item) {
    rk_run_options options = {
        .fresh = true, .no_outputs = true, .milliseconds = evidence->milliseconds, .cap = evidence->cap};
    rk_replayed replayed;
    if (!rk_replay(worker, arena, item, &options, &replayed, NULL) || !replayed.signature ||
        replayed.after_refusal)
        return false;
    /* The signature of a read that the poison showed names no function. */
    return evidence->wrong ? g_str_has_prefix(replayed.signature, "invalid access")
                           : g_str_equal(replayed.signature, finding->signature);
}

/* Replaces the script, and a model beside it, by those of an overrun that is great enough to crash by itself.
 */
static void prefer_unaided(const rk_finding *finding, const rk_evidence *evidence, rk_worker *worker,
                           rk_runner *runner, GHashTable *files, rk_reproduction *reproduction) {
    RK_SCOPED_ARENA(arena);
    rk_case magnified;
    if (finding->kind != RK_OUT_OF_BOUNDS || finding->after_refusal || !evidence->passing ||
        !g_hash_table_contains(files, "repro.py") ||
        !rk_magnify(&arena, evidence->minimal, evidence->passing, &magnified) ||
        !faults_in_same_place(finding, evidence, worker, &arena, &magnified))
        return;
    g_autoptr(GHashTable) others = rk_worker_reproduce(worker, &magnified, NULL, NULL);
    g_auto(rk_reproduction) unaided = {0};
    rk_runner_pair(runner, NULL);
    if (!others)
        return;
    rk_workaround_write(others, finding->passes);
    rk_reproduction_check_unaided(runner, finding, evidence, others, &unaided);
    if (!unaided.reproduced)
        return;
    for (const char *const *name = (const char *[]){"repro.py", "model.onnx", NULL}; *name; name++)
        if (g_hash_table_contains(others, *name))
            g_hash_table_insert(files, g_strdup(*name), g_bytes_ref(g_hash_table_lookup(others, *name)));
    g_hash_table_remove(files, RK_GUARD_SCRIPT);
    replace(&unaided.note, g_strconcat(unaided.note,
                                       " For that it goes much further out of range than the smallest "
                                       "failing case, which the log is from.",
                                       NULL));
    rk_reproduction_clear(reproduction);
    *reproduction = unaided;
    unaided = (rk_reproduction){0};
}

bool rk_finding_publish(rk_finding *finding, const char *campaign, const rk_evidence *evidence,
                        rk_worker *worker, rk_runner *runner, GError **error) {
    describe(finding, evidence, worker);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GHashTable) files = write_reproducers(evidence, worker, runner, &refusal);
    g_auto(rk_reproduction) reproduction = {0};
    if (files) {
        rk_workaround_write(files, finding->passes);
        rk_reproduction_check(runner, finding, evidence, files, &reproduction);
        rk_unit_test_finish(files, finding, evidence, worker,
                            reproduction.reproduced ? reproduction.needs_checker : finding->needs_checker);
        prefer_unaided(finding, evidence, worker, runner, files, &reproduction);
    } else {
        files = rk_tree_new_files();
        reproduction.note = g_strdup_printf("No reproducer could be written: %s", refusal->message);
    }
    finding->reproduced = reproduction.reproduced;
    if (reproduction.reproduced)
        finding->needs_checker = reproduction.needs_checker;
    replace(&finding->reproduced_note, rk_without_private_paths(reproduction.note));
    replace(&finding->command, g_strdup(reproduction.command.exact));
    rk_finding_rank(finding);

    g_autofree char *comparison = g_strconcat(finding->summary, "\n", reproduction.output, NULL);
    char *log = rk_without_private_paths(evidence->log && *evidence->log ? evidence->log : comparison);
    add_text(files, "log.txt", log);
    add_cases(files, evidence);
    char *issue = rk_issue_write(finding, runner, &reproduction, files, error);
    if (!issue)
        return false;
    add_text(files, "issue.md", issue);
    return rk_finding_write(finding, campaign, files, error);
}
