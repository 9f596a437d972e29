#include "triage/reproduce/policy.h"

#include "findings/issue_parts.h"
#include "host/home.h"

#include <string.h>

static char *value_of(GKeyFile *policy, const char *group, const char *key) {
    return g_key_file_get_string(policy, group, key, NULL);
}

static bool is_security_matter(GKeyFile *policy, const rk_finding *finding) {
    g_autofree char *inputs = value_of(policy, "security", "inputs");
    return rk_kinds[finding->kind].is_memory_error &&
           (g_strcmp0(inputs, "valid") != 0 || g_strcmp0(finding->input, "valid") == 0);
}

static void write_advice(FILE *out, GKeyFile *policy, const char *key, bool applies) {
    g_autofree char *advice = applies ? value_of(policy, "advice", key) : NULL;
    if (advice)
        fprintf(out, "\n%s", advice);
}

/* In a comment, which the reporter sees and the issue's readers do not. */
static void write_own_words(FILE *out, GKeyFile *policy, const rk_finding *finding) {
    fputs("<!-- Your own words go here: what you checked, and why this matters to you.", out);
    write_advice(out, policy, "always", true);
    write_advice(out, policy, "ordinary-memory-error",
                 rk_kinds[finding->kind].is_memory_error && !is_security_matter(policy, finding));
    write_advice(out, policy, "resources", finding->kind == RK_MEMORY || finding->kind == RK_HANG);
    write_advice(out, policy, "wrong-result", finding->kind == RK_WRONG_RESULT);
    write_advice(out, policy, "private", g_strcmp0(finding->exposure, "private") == 0);
    fputs(" -->\n", out);
}

static void write_choice(FILE *out, GKeyFile *policy, const char *group, const char *key) {
    g_autofree char *choice = value_of(policy, group, key);
    fputs(choice ? choice : key, out);
}

void rk_policy_write(rk_form *form, const rk_target *target, const rk_finding *finding, const char *machine) {
    g_autofree char *targets = rk_home_path("share/rankle/targets");
    g_autofree char *path = g_build_filename(targets, target->name, "issue.ini", NULL);
    g_autoptr(GKeyFile) policy = g_key_file_new();
    /* A fault in a custom operator is its author's to hear of, not the project's. */
    if (!target->loaded)
        g_key_file_load_from_file(policy, path, G_KEY_FILE_NONE, NULL);
    if (target->security_policy && !target->loaded && is_security_matter(policy, finding)) {
        FILE *out = rk_form_field(form, "security");
        fputs("\n" RK_ISSUE_SECURITY " Read the project's policy before you post it in public: ", out);
        rk_issue_text(out, target->security_policy);
        fputc('\n', out);
    }
    write_own_words(rk_form_field(form, "own_words"), policy, finding);
    write_choice(rk_form_field(form, "installation"), policy, "installation",
                 strstr(target->label, "@local") ? "local" : "package");
    write_choice(rk_form_field(form, "platform"), policy, "platform", machine);
    fputs(finding->library_version && strstr(finding->library_version, "dev") ? "Yes" : "No",
          rk_form_field(form, "nightly"));
}
