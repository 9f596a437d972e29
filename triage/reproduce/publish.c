#include "triage/reproduce/publish.h"

#include "case/formats/json.h"
#include "findings/causes.h"
#include "findings/store.h"
#include "host/files/tree.h"
#include "host/text/privacy.h"
#include "triage/reproduce/issue.h"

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

static void describe(rk_finding *finding, const rk_evidence *evidence, const rk_worker *worker) {
    const rk_wrong *wrong = evidence->wrong;
    replace(&finding->op, g_strdup(evidence->minimal->op));
    replace(&finding->library_version, g_strdup(rk_worker_version(worker)));
    const char *summary = finding->summary ? finding->summary : wrong ? wrong->summary : finding->signature;
    replace(&finding->summary, rk_without_private_paths(summary));
    if (wrong) {
        replace(&finding->oracle, g_strdup(wrong->oracle));
        replace(&finding->difference, g_strdup(wrong->difference));
    }
}

/* A script has only to show a crash, but a unit test stays after the fix, and should check the result. */
static void expect_reference_in_unit_test(GHashTable *files, const rk_case *minimal, rk_worker *worker) {
    static const char name[] = "repro_test.cc";
    RK_SCOPED_ARENA(arena);
    if (!g_hash_table_contains(files, name) || !g_str_has_prefix(minimal->op, "onnx::") ||
        minimal->transformation_count)
        return;
    rk_run reference = rk_worker_reference(worker, &arena, minimal);
    if (!reference.compared)
        return;
    rk_wrong claim = {
        RK_WRONG_RESULT, "reference", "value", "", "", .element = -1, .expected = reference.outputs};
    g_autoptr(GHashTable) checking = rk_worker_reproduce(worker, minimal, &claim, NULL);
    if (checking && g_hash_table_contains(checking, name))
        g_hash_table_insert(files, g_strdup(name), g_bytes_ref(g_hash_table_lookup(checking, name)));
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

bool rk_finding_publish(rk_finding *finding, const char *campaign, const rk_evidence *evidence,
                        rk_worker *worker, rk_runner *runner, GError **error) {
    describe(finding, evidence, worker);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GHashTable) files = write_reproducers(evidence, worker, runner, &refusal);
    g_auto(rk_reproduction) reproduction = {0};
    if (files) {
        if (!evidence->wrong)
            expect_reference_in_unit_test(files, evidence->minimal, worker);
        rk_reproduction_check(runner, finding, evidence, files, &reproduction);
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
    RK_SCOPED_ARENA(arena);
    rk_case native;
    bool lowered = rk_worker_lower(worker, &arena, evidence->minimal, &native, NULL);
    char *issue =
        rk_issue_write(finding, lowered ? native.op : finding->op, runner, &reproduction, files, error);
    if (!issue)
        return false;
    add_text(files, "issue.md", issue);
    return rk_finding_write(finding, campaign, files, error);
}
