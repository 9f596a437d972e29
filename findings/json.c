/* finding.json. */
#include "case/formats/json.h"
#include "findings/finding.h"

#include <string.h>

enum { FINDING_VERSION = 1 };

static json_object *text_to_json(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return json_object_new_string(valid);
}

static json_object *table_to_json(GTree *table, const rk_field *field) {
    json_object *result = field->type == RK_FIELD_SET ? json_object_new_array() : json_object_new_object();
    RK_EACH_NODE (node, table) {
        g_autofree char *key = g_utf8_make_valid(g_tree_node_key(node), -1);
        const void *value = g_tree_node_value(node);
        if (field->type == RK_FIELD_SET)
            json_object_array_add(result, text_to_json(key));
        else if (field->type == RK_FIELD_TEXTS)
            json_object_object_add(result, key, text_to_json(value));
        else
            json_object_object_add(result, key, json_object_new_int64(*(const int64_t *)value));
    }
    return result;
}

/* NULL for a field that does not apply. */
static json_object *field_to_json(const rk_finding *finding, const rk_field *field) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    switch (field->type) {
    case RK_FIELD_TEXT:
        return RK_FIELD(char *, finding, field) ? text_to_json(RK_FIELD(char *, finding, field)) : NULL;
    case RK_FIELD_KIND:
        return text_to_json(rk_kinds[finding->kind].name);
    case RK_FIELD_FLAG:
        return json_object_new_boolean(RK_FIELD(bool, finding, field));
    case RK_FIELD_INT:
        return field->is_optional && !RK_FIELD(int64_t, finding, field)
                   ? NULL
                   : json_object_new_int64(RK_FIELD(int64_t, finding, field));
    case RK_FIELD_REAL:
        g_ascii_formatd(number, sizeof number, "%.3g", RK_FIELD(double, finding, field));
        return RK_FIELD(double, finding, field) > 0
                   ? json_object_new_double_s(RK_FIELD(double, finding, field), number)
                   : NULL;
    default:
        return field->is_optional && !g_tree_nnodes(RK_FIELD(GTree *, finding, field))
                   ? NULL
                   : table_to_json(RK_FIELD(GTree *, finding, field), field);
    }
}

/* The minimal case's operator may be fuzzed under a short name, and then any condition stands for it. */
static const char *main_condition(const rk_finding *finding) {
    GTreeNode *node = finding->op ? g_tree_lookup_node(finding->conditions, finding->op) : NULL;
    node = node ? node : g_tree_node_first(finding->conditions);
    return node ? g_tree_node_value(node) : NULL;
}

json_object *rk_finding_to_json(const rk_finding *finding) {
    json_object *document = json_object_new_object();
    json_object_object_add(document, "version", json_object_new_int(FINDING_VERSION));
    json_object_object_add(document, "state", text_to_json(rk_finding_is_fixed(finding) ? "fixed" : "open"));
    for (const rk_field *field = rk_finding_fields; field->name; field++) {
        if (field->offset == offsetof(rk_finding, counts))
            json_object_object_add(document, "count", json_object_new_int64(rk_finding_total(finding)));
        json_object *value = field_to_json(finding, field);
        if (value)
            json_object_object_add(document, field->name, value);
    }
    if (main_condition(finding))
        json_object_object_add(document, "condition", text_to_json(main_condition(finding)));
    RK_EACH_NODE (node, finding->added)
        json_object_object_add(document, g_tree_node_key(node), json_tokener_parse(g_tree_node_value(node)));
    return document;
}

static bool read_set(GTree *set, json_object *list) {
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        json_object *member = json_object_array_get_idx(list, i);
        if (!json_object_is_type(member, json_type_string))
            return false;
        g_tree_insert(set, g_strdup(json_object_get_string(member)), NULL);
    }
    return true;
}

static bool read_table(GTree *table, json_object *object, bool counts) {
    json_object_object_foreach(object, key, value) {
        int64_t count = counts ? json_object_get_int64(value) : 0;
        if (!json_object_is_type(value, counts ? json_type_int : json_type_string) || count < 0)
            return false;
        g_tree_insert(table, g_strdup(key),
                      counts ? g_memdup2(&count, sizeof count) : g_strdup(json_object_get_string(value)));
    }
    return true;
}

static bool read_field(rk_finding *finding, const rk_field *field, json_object *value) {
    switch (field->type) {
    case RK_FIELD_TEXT:
        RK_FIELD(char *, finding, field) = g_strdup(json_object_get_string(value));
        return json_object_is_type(value, json_type_string);
    case RK_FIELD_KIND:
        finding->kind = rk_kind_named(json_object_get_string(value));
        return finding->kind != RK_NO_KIND;
    case RK_FIELD_FLAG:
        RK_FIELD(bool, finding, field) = json_object_get_boolean(value);
        return json_object_is_type(value, json_type_boolean);
    case RK_FIELD_INT:
        RK_FIELD(int64_t, finding, field) = json_object_get_int64(value);
        return json_object_is_type(value, json_type_int);
    case RK_FIELD_REAL:
        RK_FIELD(double, finding, field) = json_object_get_double(value);
        return json_object_get_double(value) >= 0 && json_object_get_double(value) <= 1;
    case RK_FIELD_SET:
        return json_object_is_type(value, json_type_array) &&
               read_set(RK_FIELD(GTree *, finding, field), value);
    default:
        return json_object_is_type(value, json_type_object) &&
               read_table(RK_FIELD(GTree *, finding, field), value, field->type == RK_FIELD_COUNTS);
    }
}

static bool is_ours(const char *member) {
    for (const rk_field *field = rk_finding_fields; field->name; field++)
        if (strcmp(field->name, member) == 0)
            return true;
    return g_strv_contains((const char *[]){"version", "state", "count", "condition", NULL}, member);
}

/* Rankle writes the optional members only along with a reason for the priority. Without one, a member of such
 * a name is a user's own from before the name was taken. */
static void rename_users_members(json_object *document) {
    if (json_object_object_get(document, "priority_reason"))
        return;
    for (const rk_field *field = rk_finding_fields; field->name; field++) {
        json_object *value;
        if (!field->is_optional || !json_object_object_get_ex(document, field->name, &value))
            continue;
        g_autoptr(GString) name = g_string_new(field->name);
        while (json_object_object_get_ex(document, name->str, NULL))
            g_string_prepend(name, "user_");
        json_object_object_add(document, name->str, json_object_get(value));
        json_object_object_del(document, field->name);
    }
}

static rk_status read_document(rk_finding *finding, json_object *document, rk_message *message) {
    if (json_object_get_int(json_object_object_get(document, "version")) != FINDING_VERSION)
        return RK_FAIL(message, RK_INVALID, "not a finding of version %d", FINDING_VERSION);
    rename_users_members(document);
    for (const rk_field *field = rk_finding_fields; field->name; field++) {
        json_object *value = json_object_object_get(document, field->name);
        if (value && !read_field(finding, field, value))
            return RK_FAIL(message, RK_INVALID, "\"%s\" has a value that it cannot take", field->name);
    }
    if (!finding->op || !finding->target || !finding->kind || !finding->signature)
        return RK_FAIL(message, RK_INVALID, "a finding needs \"op\", \"target\", \"kind\" and \"signature\"");
    json_object_object_foreach(document, name, member) {
        if (!is_ours(name))
            g_tree_insert(finding->added, g_strdup(name), g_strdup(json_object_to_json_string(member)));
    }
    return RK_OK;
}

rk_finding *rk_finding_load(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, "finding.json", NULL);
    g_autofree char *text = NULL;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    g_autoptr(rk_finding) finding = rk_finding_blank();
    json_object *document = NULL;
    rk_message message;
    rk_status status = rk_json_parse((rk_bytes){(const uint8_t *)text, size}, &document, &message);
    if (status == RK_OK) {
        status = read_document(finding, document, &message);
        json_object_put(document);
    }
    if (status != RK_OK) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: %s", path, message.text);
        return NULL;
    }
    /* The ID becomes a path, so the file's own word for it is not taken. */
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_free(finding->id);
    finding->id = g_path_get_basename(absolute);
    finding->folder = g_strdup(folder);
    return g_steal_pointer(&finding);
}
