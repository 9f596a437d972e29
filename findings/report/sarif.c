#include "findings/report/sarif.h"

#include <glib.h>
#include <stdbool.h>

/* Without a name, it appends to an array. */
static json_object *add(json_object *to, const char *name, json_object *value) {
    if (name)
        json_object_object_add(to, name, value);
    else
        json_object_array_add(to, value);
    return value;
}

static json_object *add_object(json_object *to, const char *name) {
    return add(to, name, json_object_new_object());
}

static json_object *add_list(json_object *to, const char *name) {
    return add(to, name, json_object_new_array());
}

static void add_text(json_object *to, const char *name, const char *text) {
    add(to, name, json_object_new_string(text));
}

static const char *text_of(json_object *object, const char *name) {
    return json_object_get_string(json_object_object_get(object, name));
}

static bool is_set(json_object *object, const char *name) {
    return json_object_get_boolean(json_object_object_get(object, name));
}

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
    add_text(add_object(to, name), "text", escaped->str);
}

/* A released binary has no source line to point at, so the place is the case that fails. */
static void add_location(json_object *result, json_object *finding) {
    json_object *files = json_object_object_get(finding, "files");
    const char *name = "finding.json";
    for (size_t i = 0; i < json_object_array_length(files); i++)
        if (strcmp(text_of(json_object_array_get_idx(files, i), "name"), "case.json") == 0)
            name = "case.json";
    g_autofree char *uri = g_strconcat(text_of(finding, "uri"), "/", name, NULL);
    json_object *location = add_object(add_list(result, "locations"), NULL);
    json_object *physical = add_object(location, "physicalLocation");
    add_text(add_object(physical, "artifactLocation"), "uri", uri);
    add(add_object(physical, "region"), "startLine", json_object_new_int(1));
    json_object *logical = add_object(add_list(location, "logicalLocations"), NULL);
    add_text(logical, "fullyQualifiedName", text_of(finding, "op"));
    add_text(logical, "kind", "function");
}

static void add_result(json_object *results, json_object *finding) {
    static const char *const properties[] = {"id",     "op",        "operators",  "dtypes",
                                             "target", "signature", "reproduced", "reproduced_note",
                                             "oracle", "rate",      "difference"};
    const char *kind = text_of(finding, "kind"), *signature = text_of(finding, "signature");
    const char *summary = text_of(finding, "summary"), *explanation = text_of(finding, "explanation");
    g_autofree char *message = g_strdup_printf(
        "%s on %s: %s%s%s", text_of(finding, "op"), text_of(finding, "target"),
        summary && *summary ? summary : signature, explanation ? "\n" : "", explanation ? explanation : "");
    g_autofree char *identity = g_strjoin("\n", text_of(finding, "target"), kind, signature, NULL);
    g_autofree char *fingerprint = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);

    json_object *result = add_object(results, NULL), *value;
    add_text(result, "ruleId", kind);
    add_text(result, "level", is_set(finding, "reproduced") ? "error" : "warning");
    add_message(result, "message", message);
    add_location(result, finding);
    add_text(add_object(result, "partialFingerprints"), "signature/v1", fingerprint);
    add(result, "occurrenceCount", json_object_get(json_object_object_get(finding, "count")));
    /* Either every result has this list or none has. */
    json_object *suppressions = add_list(result, "suppressions");
    if (is_set(finding, "suppressed"))
        add_text(add_object(suppressions, NULL), "kind", "external");
    json_object *bag = add_object(result, "properties");
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        if (json_object_object_get_ex(finding, properties[i], &value))
            add(bag, properties[i], json_object_get(value));
}

static void add_rules(json_object *rules, json_object *findings) {
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_object_array_length(findings); i++) {
        const char *kind = text_of(json_object_array_get_idx(findings, i), "kind");
        if (!g_hash_table_add(kinds, (char *)kind))
            continue;
        g_autofree char *description = g_strdup_printf("A tensor operator failed under fuzzing: %s.", kind);
        json_object *rule = add_object(rules, NULL);
        add_text(rule, "id", kind);
        add_message(rule, "shortDescription", description);
    }
}

static void add_invocation(json_object *run, json_object *problems) {
    json_object *invocation = add_object(add_list(run, "invocations"), NULL);
    add(invocation, "executionSuccessful", json_object_new_boolean(json_object_array_length(problems) == 0));
    json_object *notifications = add_list(invocation, "toolExecutionNotifications");
    for (size_t i = 0; i < json_object_array_length(problems); i++)
        add_message(add_object(notifications, NULL), "message",
                    json_object_get_string(json_object_array_get_idx(problems, i)));
}

json_object *rk_report_sarif(json_object *campaign) {
    json_object *log = json_object_new_object(), *findings = json_object_object_get(campaign, "findings");
    add_text(log, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    add_text(log, "version", "2.1.0");
    json_object *run = add_object(add_list(log, "runs"), NULL);
    json_object *driver = add_object(add_object(run, "tool"), "driver");
    add_text(driver, "name", "Rankle");
    add_rules(add_list(driver, "rules"), findings);
    add_invocation(run, json_object_object_get(campaign, "problems"));
    json_object *results = add_list(run, "results");
    for (size_t i = 0; i < json_object_array_length(findings); i++)
        if (g_strcmp0(text_of(json_object_array_get_idx(findings, i), "state"), "fixed") != 0)
            add_result(results, json_object_array_get_idx(findings, i));
    return log;
}
