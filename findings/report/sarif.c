#include "findings/report/sarif.h"

#include "findings/report/kinds.h"

#include <stdlib.h>
#include <string.h>

static const char ROOT[] = "%SRCROOT%";

/* Even in plain text, SARIF reads {0} as a placeholder and [text](target) as a link. */
static void add_message(json_object *to, const char *name, const char *text) {
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (; *text; text++) {
        g_string_append_c(escaped, *text);
        if (*text == '{' || *text == '}')
            g_string_append_c(escaped, *text);
        else if (text[0] == ']' && text[1] == '(')
            g_string_append_c(escaped, ' ');
    }
    rk_json_add_text(rk_json_add_object(to, name), "text", escaped->str);
}

/* The folder's URI from the root of the Git repository that it is in, ready to have a name added; or NULL. */
static char *place_in_repository(const char *folder) {
    g_autofree char *real = realpath(folder, NULL);
    for (size_t end = real ? strlen(real) + 1 : 0; end-- > 0;) {
        g_autofree char *marker = g_strdup_printf("%.*s/.git", (int)end, real);
        if ((real[end] && real[end] != '/') || !g_file_test(marker, G_FILE_TEST_EXISTS))
            continue;
        g_autofree char *rest = g_strconcat(real + end, "/", NULL);
        return g_uri_escape_string(rest + strspn(rest, "/"), "/", FALSE);
    }
    return NULL;
}

/* A released binary has no source line to point at, so the place is the case that fails. */
static void add_location(json_object *result, json_object *finding, const char *place) {
    bool has_case = json_object_object_get(json_object_object_get(finding, "files"), "case.json");
    g_autofree char *uri = g_strconcat(place ? place : "", rk_json_get_text(finding, "uri"),
                                       has_case ? "/case.json" : "/finding.json", NULL);
    json_object *location = rk_json_add_object(rk_json_add_list(result, "locations"), NULL);
    json_object *physical = rk_json_add_object(location, "physicalLocation");
    json_object *artifact = rk_json_add_object(physical, "artifactLocation"),
                *region = rk_json_add_object(physical, "region");
    rk_json_add_text(artifact, "uri", uri);
    rk_json_add_text(artifact, "uriBaseId", place ? ROOT : NULL);
    for (const char *const *name = RK_NAMES("startLine", "startColumn", "endLine"); *name; name++)
        rk_json_add(region, *name, json_object_new_int(1));
    rk_json_add(region, "endColumn", json_object_new_int(2));
    json_object *logical = rk_json_add_object(rk_json_add_list(location, "logicalLocations"), NULL);
    rk_json_add_text(logical, "fullyQualifiedName", rk_json_get_text(finding, "op"));
    rk_json_add_text(logical, "kind", "function");
}

/* GitHub reads only the first. It comes from the ID, which stays when the finding's case or kind changes. */
static void add_fingerprints(json_object *fingerprints, json_object *finding) {
    g_autofree char *of_id =
                        g_compute_checksum_for_string(G_CHECKSUM_SHA256, rk_json_get_text(finding, "id"), -1),
                    *line_hash = g_strdup_printf("%.16s:1", of_id);
    g_autofree char *identity = g_strjoin(
                        "\n", rk_json_get_text(finding, "target"), rk_json_get_text(finding, "kind"),
                        rk_json_get_text(finding, "signature"), rk_json_get_text(finding, "variant"), NULL),
                    *of_signature = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    rk_json_add_text(fingerprints, "primaryLocationLineHash", line_hash);
    rk_json_add_text(fingerprints, "signature/v1", of_signature);
}

static void add_result(json_object *results, json_object *finding, const char *place) {
    const char *summary = rk_json_get_text(finding, "summary"), *command = rk_json_get_text(finding, "run");
    g_autofree char *message =
        g_strdup_printf("%s, on %s.\n%s\nPriority %.0f: %s.%s%s", rk_json_get_text(finding, "title"),
                        rk_json_get_text(finding, "target"),
                        summary && *summary ? summary : rk_json_get_text(finding, "signature"),
                        rk_json_get_amount(finding, "priority"), rk_json_get_text(finding, "priority_reason"),
                        command ? "\nIn the finding's folder, run: " : "", command ? command : "");
    json_object *result = rk_json_add_object(results, NULL), *value;
    rk_json_add_text(result, "ruleId", rk_json_get_text(finding, "kind"));
    rk_json_add_text(result, "level", rk_json_get_flag(finding, "reproduced") ? "error" : "warning");
    add_message(result, "message", message);
    add_location(result, finding, place);
    add_fingerprints(rk_json_add_object(result, "partialFingerprints"), finding);
    rk_json_add(result, "occurrenceCount", json_object_get(json_object_object_get(finding, "count")));
    json_object *bag = rk_json_add_object(result, "properties");
    for (const char *const *name =
             RK_NAMES("id", "title", "trigger", "priority", "op", "operators", "dtypes", "target",
                      "signature", "reproduced", "reproduced_note", "oracle", "rate", "difference");
         *name; name++)
        if (json_object_object_get_ex(finding, *name, &value))
            rk_json_add(bag, *name, json_object_get(value));
}

static void add_rule(json_object *rules, const char *name) {
    rk_kind kind = rk_kind_named(name);
    json_object *rule = rk_json_add_object(rules, NULL);
    rk_json_add_text(rule, "id", name);
    add_message(rule, "shortDescription", kind ? rk_kinds[kind].title : "Failure under fuzzing");
    add_message(rule, "fullDescription", rk_kind_meaning(kind));
    add_message(rule, "help",
                "Beside the file that this alert points to are a reproducer, the log, and a full account in "
                "issue.md. "
                "After a fix, `rankle fuzz` or `rankle triage` marks the finding fixed, and the next report "
                "leaves it out.");
    if (rk_kinds[kind].is_memory_error)
        rk_json_add_text(rk_json_add_list(rk_json_add_object(rule, "properties"), "tags"), NULL,
                         "memory-safety");
}

static void add_invocation(json_object *run, json_object *problems) {
    json_object *invocation = rk_json_add_object(rk_json_add_list(run, "invocations"), NULL);
    rk_json_add(invocation, "executionSuccessful", json_object_new_boolean(rk_json_length(problems) == 0));
    json_object *notifications = rk_json_add_list(invocation, "toolExecutionNotifications");
    for (size_t i = 0; i < rk_json_length(problems); i++)
        add_message(rk_json_add_object(notifications, NULL), "message",
                    json_object_get_string(json_object_array_get_idx(problems, i)));
}

json_object *rk_report_sarif(json_object *campaign, const char *folder) {
    json_object *log = json_object_new_object(), *findings = json_object_object_get(campaign, "findings");
    rk_json_add_text(log, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    rk_json_add_text(log, "version", "2.1.0");
    json_object *run = rk_json_add_object(rk_json_add_list(log, "runs"), NULL);
    json_object *driver = rk_json_add_object(rk_json_add_object(run, "tool"), "driver");
    rk_json_add_text(driver, "name", "Rankle");
    rk_json_add_text(driver, "semanticVersion", RANKLE_VERSION);
    g_autofree char *place = place_in_repository(folder);
    if (place)
        add_message(rk_json_add_object(rk_json_add_object(run, "originalUriBaseIds"), ROOT), "description",
                    "The root of the repository.");
    add_invocation(run, json_object_object_get(campaign, "problems"));
    json_object *rules = rk_json_add_list(driver, "rules"), *results = rk_json_add_list(run, "results");
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < rk_json_length(findings); i++) {
        json_object *finding = json_object_array_get_idx(findings, i);
        /* GitHub does not read a result's `suppressions`: it opens an alert for every result. */
        if (rk_json_get_flag(finding, "suppressed") ||
            g_strcmp0(rk_json_get_text(finding, "state"), "fixed") == 0)
            continue;
        if (g_hash_table_add(kinds, (char *)rk_json_get_text(finding, "kind")))
            add_rule(rules, rk_json_get_text(finding, "kind"));
        add_result(results, finding, place);
    }
    return log;
}
