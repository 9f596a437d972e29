#include "findings/report/listing.h"

#include "findings/causes.h"
#include "findings/issue_parts.h"
#include "findings/report/file.h"
#include "host/files/tree.h"
#include "host/text/messages.h"

#include <string.h>

enum { LOG_LIMIT = 16 << 10, FILE_LIMIT = 64 << 10, BUDGET = 3 << 20 };

typedef struct listing {
    json_object *report;
    const char *folder;
    GHashTable *documents; /* an rk_finding -> its finding.json */
    GHashTable *indices;   /* a text -> its place in `texts` */
    size_t spent[2];       /* bytes of text; reproducers have the second budget to themselves */
} listing;

static void put_document(void *document) {
    json_object_put(document);
}

/* Enough of a finding to rank it. Unlike rk_finding_load, it takes a file with members missing. */
static rk_finding *finding_of(json_object *document, const char *id, GError **error) {
    for (const char *const *name = RK_NAMES("op", "target", "kind", "signature"); *name; name++)
        if (!rk_json_get_text(document, *name)) {
            rk_refuse(error, "it has no text for \"%s\"", *name);
            return NULL;
        }
    rk_finding *finding = rk_finding_blank();
    /* Until Rankle has ranked a finding, a member with one of the optional names is a user's. */
    bool is_ranked = rk_json_get_text(document, "priority_reason");
    for (const rk_field *field = rk_finding_fields; field->name; field++) {
        if (field->is_optional && !is_ranked)
            json_object_object_del(document, field->name);
        else if (field->type == RK_FIELD_TEXT)
            RK_FIELD(char *, finding, field) = g_strdup(rk_json_get_text(document, field->name));
        else if (field->type == RK_FIELD_FLAG)
            RK_FIELD(bool, finding, field) = rk_json_get_flag(document, field->name);
    }
    g_free(finding->id);
    finding->id = g_strdup(id);
    finding->kind = rk_kind_named(rk_json_get_text(document, "kind"));
    if (!finding->kind && !finding->title)
        finding->title = g_strdup_printf("%s in %s", rk_json_get_text(document, "kind"), finding->op);
    if (g_strcmp0(rk_json_get_text(document, "state"), "fixed") == 0)
        rk_finding_fix(finding, "any");
    return finding;
}

static void read_finding(listing *self, const char *id, GPtrArray *findings) {
    g_autofree char *folder = g_build_filename(self->folder, "findings", id, NULL),
                    *relative = g_build_filename("findings", id, "finding.json", NULL),
                    *path = g_build_filename(self->folder, relative, NULL);
    if (g_file_test(folder, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) document = rk_json_read_object(path, &error);
    rk_finding *finding = document ? finding_of(document, id, &error) : NULL;
    if (!finding) {
        rk_report_problem(self->report, relative, error);
        return;
    }
    g_ptr_array_add(findings, finding);
    g_hash_table_insert(self->documents, finding, g_steal_pointer(&document));
}

static char *read_text(const listing *self, const char *id, const char *name, bool *trimmed, GError **error) {
    g_autofree char *path = g_build_filename(self->folder, "findings", id, name, NULL);
    return rk_report_read_file(path, g_str_equal(name, "log.txt") ? LOG_LIMIT : FILE_LIMIT, trimmed, error);
}

static bool is_reproducer(const char *name) {
    return g_str_has_prefix(name, "repro.") || g_str_equal(name, "guard.py");
}

/* Its index in `texts`, where a text that findings share stands once; or -1. */
static int embed(listing *self, const char *id, const char *name) {
    size_t *spent = &self->spent[is_reproducer(name)];
    if (*spent >= BUDGET)
        return -1;
    g_autoptr(GError) error = NULL;
    bool trimmed = false;
    g_autofree char *text = read_text(self, id, name, &trimmed, &error);
    if (!text) {
        g_autofree char *relative = g_build_filename("findings", id, name, NULL);
        rk_report_problem(self->report, relative, error);
        return -1;
    }
    void *known;
    if (g_hash_table_lookup_extended(self->indices, text, NULL, &known))
        return *(int *)known;
    json_object *texts = json_object_object_get(self->report, "texts"),
                *entry = rk_json_add_object(texts, NULL);
    rk_json_add_text(entry, "text", text);
    rk_json_add(entry, "trimmed", json_object_new_boolean(trimmed));
    int index = (int)rk_json_length(texts) - 1;
    *spent += strlen(text);
    g_hash_table_insert(self->indices, g_steal_pointer(&text), g_memdup2(&index, sizeof index));
    return index;
}

static void add_files(listing *self, json_object *row, const char *id) {
    g_autofree char *folder = g_build_filename(self->folder, "findings", id, NULL);
    g_auto(GStrv) names = rk_list_folder(folder);
    json_object *files = rk_json_add_object(row, "files");
    for (char **name = names; *name; name++) {
        bool is_text = is_reproducer(*name) || g_str_has_prefix(*name, "repro_") ||
                       g_strv_contains(RK_NAMES("case.json", "log.txt", "issue.md"), *name);
        if (g_utf8_validate(*name, -1, NULL) &&
            (is_text || g_strv_contains(RK_NAMES("model.onnx", "inputs.bin"), *name)))
            rk_json_add(files, *name, json_object_new_int(is_text ? embed(self, id, *name) : -1));
    }
    bool trimmed;
    g_autofree char *issue = read_text(self, id, "issue.md", &trimmed, NULL),
                    *command = rk_issue_command(issue);
    rk_json_add_text(row, "run", command);
}

static void copy_members(json_object *row, json_object *document) {
    for (const char *const *name =
             RK_NAMES("op", "target", "library_version", "kind", "signature", "variant", "summary", "trigger",
                      "cause_class", "reproduced_note", "explanation", "nearest", "validity", "state",
                      "oracle", "difference");
         *name; name++)
        rk_json_add_text(row, *name, rk_json_get_text(document, *name));
    for (const char *const *name = RK_NAMES("reproduced", "suppressed"); *name; name++)
        rk_json_add(row, *name, json_object_new_boolean(rk_json_get_flag(document, *name)));
    for (const char *const *name = RK_NAMES("operators", "dtypes", "passes"); *name; name++) {
        json_object *list = json_object_object_get(document, *name), *copy = rk_json_add_list(row, *name);
        for (size_t i = 0; i < rk_json_length(list); i++)
            if (json_object_is_type(json_object_array_get_idx(list, i), json_type_string))
                rk_json_add_text(copy, NULL, json_object_get_string(json_object_array_get_idx(list, i)));
    }
    int32_t count = json_object_get_int(rk_json_get(document, "count", json_type_int));
    rk_json_add(row, "count", json_object_new_int(MAX(count, 1)));
    if (rk_json_get_amount(document, "rate") > 0)
        rk_json_add(row, "rate", json_object_new_double(rk_json_get_amount(document, "rate")));
}

static void add_finding(listing *self, const rk_finding *finding, guint group) {
    json_object *row = rk_json_add_object(json_object_object_get(self->report, "findings"), NULL);
    g_autofree char *escaped = g_uri_escape_string(finding->id, NULL, FALSE),
                    *uri = g_strconcat("findings/", escaped, NULL);
    const rk_cause_class *class = rk_cause_class_named(finding->cause_class);
    rk_json_add_text(row, "id", finding->id);
    rk_json_add_text(row, "uri", uri);
    rk_json_add_text(row, "title", finding->title);
    rk_json_add(row, "priority", json_object_new_int64(finding->priority));
    rk_json_add_text(row, "priority_reason", finding->priority_reason);
    rk_json_add(row, "group", json_object_new_int64(group));
    rk_json_add_text(row, "class", class ? class->title : NULL);
    copy_members(row, g_hash_table_lookup(self->documents, finding));
    add_files(self, row, finding->id);
    if (!rk_json_get_text(row, "run"))
        rk_json_add_text(row, "run", finding->command);
}

bool rk_report_add_findings(json_object *report, const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, "findings", NULL);
    g_autoptr(GError) failure = NULL;
    g_auto(GStrv) ids = rk_read_folder(path, &failure);
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autoptr(GHashTable) documents = g_hash_table_new_full(NULL, NULL, NULL, put_document);
    g_autoptr(GHashTable) indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    listing self = {report, folder, documents, indices, {0}};
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func((GDestroyNotify)rk_finding_free);
    for (char **id = ids; *id; id++)
        read_finding(&self, *id, findings);
    rk_json_add_list(report, "findings");
    rk_json_add_list(report, "texts");
    g_autoptr(GPtrArray) causes = rk_causes_of(findings);
    for (guint i = 0; i < causes->len; i++) {
        const GPtrArray *cause = causes->pdata[i];
        for (guint k = 0; k < cause->len; k++)
            add_finding(&self, cause->pdata[k], i);
    }
    return true;
}
