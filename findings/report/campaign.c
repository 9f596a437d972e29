#include "findings/report/campaign.h"

#include "findings/report/file.h"
#include "harnesses/translation.h"

#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

enum { LOG_LIMIT = 16 << 10, FILE_LIMIT = 64 << 10, JSON_LIMIT = 256 << 20 };

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FAIL(error, ...) (g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, __VA_ARGS__), NULL)

typedef struct campaign {
    const char *folder;
    json_object *findings, *operators, *timeline, *problems;
} campaign;

static json_object *new_text(const char *bytes, gssize size) {
    g_autofree char *valid = g_utf8_make_valid(bytes, size);
    return json_object_new_string(valid);
}

static json_object *add_array(json_object *to, const char *name) {
    json_object *array = json_object_new_array();
    json_object_object_add(to, name, array);
    return array;
}

/* NULL if it is absent, or of another type. */
static json_object *member(json_object *object, const char *name, json_type type) {
    json_object *value = json_object_object_get(object, name);
    return json_object_is_type(value, type) ? value : NULL;
}

static double number(json_object *object, const char *name) {
    return json_object_get_double(json_object_object_get(object, name));
}

static json_object *copy_text(json_object *value) {
    return new_text(json_object_get_string(value), json_object_get_string_len(value));
}

static void copy_numbers(json_object *to, json_object *from, const char *const *names) {
    for (; *names; names++) {
        double value = number(from, *names);
        json_object_object_add(to, *names, json_object_new_double(isfinite(value) && value > 0 ? value : 0));
    }
}

static void add_problem(const campaign *state, const char *relative, const GError *error) {
    g_autofree char *text = g_strdup_printf("%s: %s", relative, error->message);
    g_autofree char *printable = g_strescape(text, "\"");
    g_printerr("rankle: left out of the report: %s\n", printable);
    json_object_array_add(state->problems, new_text(text, -1));
}

static json_object *read_json(const char *path, GError **error) {
    bool trimmed = false;
    g_autofree char *text = rk_report_read_file(path, JSON_LIMIT, &trimmed, error);
    if (!text)
        return NULL;
    if (trimmed)
        return FAIL(error, "larger than %d MB", JSON_LIMIT >> 20);
    enum json_tokener_error fault;
    g_autoptr(json_object) document = json_tokener_parse_verbose(text, &fault);
    if (fault != json_tokener_success)
        return FAIL(error, "not JSON: %s", json_tokener_error_desc(fault));
    if (!json_object_is_type(document, json_type_object))
        return FAIL(error, "not a JSON object");
    if (json_object_object_get(document, "version") && number(document, "version") != 1)
        return FAIL(error, "its version is not 1");
    return g_steal_pointer(&document);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Hidden names are left out: a finding that is still being written has one. */
static GPtrArray *sorted_names(const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

static json_object *new_uri(const char *relative) {
    g_autofree char *uri = g_uri_escape_string(relative, "/", FALSE);
    return json_object_new_string(uri);
}

static void add_file(const campaign *state, json_object *files, const char *id, const char *name) {
    bool is_text = g_strv_contains(NAMES("case.json", "log.txt", "issue.md"), name) ||
                   g_str_has_prefix(name, "repro.") || g_str_has_prefix(name, "repro_");
    if (!is_text && strcmp(name, "model.onnx") != 0)
        return;
    g_autofree char *relative = g_build_filename("findings", id, name, NULL);
    g_autofree char *path = g_build_filename(state->folder, relative, NULL);
    g_autoptr(GError) error = NULL;
    bool trimmed = false;
    size_t limit = strcmp(name, "log.txt") == 0 ? LOG_LIMIT : FILE_LIMIT;
    g_autofree char *text = is_text ? rk_report_read_file(path, limit, &trimmed, &error) : NULL;
    if (error) {
        add_problem(state, relative, error);
        return;
    }
    json_object *file = json_object_new_object();
    json_object_object_add(file, "name", new_text(name, -1));
    json_object_object_add(file, "uri", new_uri(relative));
    json_object_object_add(file, "text", text ? json_object_new_string(text) : NULL);
    json_object_object_add(file, "trimmed", json_object_new_boolean(trimmed));
    json_object_array_add(files, file);
}

static json_object *copy_finding(json_object *from, GError **error) {
    for (const char *const *name = NAMES("op", "target", "kind", "signature"); *name; name++)
        if (!member(from, *name, json_type_string))
            return FAIL(error, "it has no text for \"%s\"", *name);
    json_object *finding = json_object_new_object(), *value;
    for (const char *const *name = NAMES("op", "target", "kind", "signature", "summary", "reproduced_note",
                                         "explanation", "state", "oracle", "difference");
         *name; name++)
        if ((value = member(from, *name, json_type_string)))
            json_object_object_add(finding, *name, copy_text(value));
    for (const char *const *name = NAMES("reproduced", "suppressed"); *name; name++)
        if ((value = member(from, *name, json_type_boolean)))
            json_object_object_add(finding, *name, json_object_get(value));
    for (const char *const *name = NAMES("operators", "dtypes"); *name; name++) {
        json_object *list = member(from, *name, json_type_array), *copy = add_array(finding, *name);
        for (size_t i = 0; list && i < json_object_array_length(list); i++)
            if (json_object_is_type(value = json_object_array_get_idx(list, i), json_type_string))
                json_object_array_add(copy, copy_text(value));
    }
    int32_t count = json_object_get_int(member(from, "count", json_type_int));
    json_object_object_add(finding, "count", json_object_new_int(MAX(count, 1)));
    if (json_object_object_get(from, "rate"))
        copy_numbers(finding, from, NAMES("rate"));
    return finding;
}

static void add_finding(const campaign *state, const char *id) {
    g_autofree char *relative = g_build_filename("findings", id, NULL);
    g_autofree char *folder = g_build_filename(state->folder, relative, NULL);
    g_autofree char *path = g_build_filename(folder, "finding.json", NULL);
    if (g_file_test(folder, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = sorted_names(folder, &error);
    g_autoptr(json_object) document = names ? read_json(path, &error) : NULL;
    json_object *finding = document ? copy_finding(document, &error) : NULL;
    if (!finding) {
        g_autofree char *name = g_build_filename(relative, "finding.json", NULL);
        add_problem(state, name, error);
        return;
    }
    json_object_object_add(finding, "id", new_text(id, -1));
    json_object_object_add(finding, "uri", new_uri(relative));
    json_object *files = add_array(finding, "files");
    for (guint i = 0; i < names->len; i++)
        add_file(state, files, id, names->pdata[i]);
    json_object_array_add(state->findings, finding);
}

/* Why the operator's harness has tested little, or NULL. */
static const char *flag_of(json_object *row) {
    double cases = number(row, "cases"), accepted = number(row, "accepted");
    if (number(row, "skipped") > cases)
        return "mostly skipped";
    if (cases == 0)
        return "no cases";
    if (accepted == 0)
        return "nothing accepted";
    return accepted < cases / 100 ? "almost nothing accepted" : NULL;
}

/* Figures go by a described operator's short name, and findings by the library's name for it. */
static void add_native_names(json_object *names, const char *name) {
    const rk_operator *described = strchr(name, ':') ? NULL : rk_operator_find(name);
    if (!described)
        return;
    json_object_array_add(names, json_object_new_string(described->op));
    const char *natives[RK_MOST_NATIVES];
    for (size_t i = 0, count = rk_natives_of(described, natives, RK_MOST_NATIVES); i < count; i++)
        json_object_array_add(names, json_object_new_string(natives[i]));
}

/* The references that compared the operator's results, or why none did. */
static json_object *judges_of(json_object *counts) {
    json_object *references = member(counts, "references", json_type_object),
                *rows = references ? references : member(counts, "excluded", json_type_object);
    if (!rows)
        return new_text(number(counts, "accepted") > 0 ? "none gave an answer" : "none: no result", -1);
    g_autoptr(GString) text = g_string_new(references ? "" : "none, excluded by: ");
    size_t start = text->len;
    json_object_iter row;
    json_object_object_foreachC(rows, row)
        g_string_append_printf(text, "%s%s", text->len > start ? ", " : "", row.key);
    return new_text(text->str, -1);
}

static void add_operators(const campaign *state, json_object *operators) {
    json_object_object_foreach(operators, name, counts) {
        json_object *row = json_object_new_object();
        json_object_object_add(row, "name", new_text(name, -1));
        add_native_names(add_array(row, "native"), name);
        copy_numbers(row, counts, NAMES("cases", "accepted", "compared", "skipped", "blocks", "seconds"));
        json_object_object_add(row, "references", judges_of(counts));
        const char *flag = flag_of(row);
        if (flag)
            json_object_object_add(row, "flag", json_object_new_string(flag));
        json_object_array_add(state->operators, row);
    }
}

static void add_statistics(const campaign *state, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) document = read_json(path, &error);
    if (error && error->code != G_FILE_ERROR_NOENT)
        add_problem(state, "stats.json", error);
    json_object *operators = member(document, "operators", json_type_object);
    json_object *timeline = member(document, "timeline", json_type_array);
    if (operators)
        add_operators(state, operators);
    for (size_t i = 0; timeline && i < json_object_array_length(timeline); i++) {
        json_object *point = json_object_new_object();
        copy_numbers(point, json_object_array_get_idx(timeline, i),
                     NAMES("seconds", "blocks", "cases", "findings"));
        json_object_array_add(state->timeline, point);
    }
}

json_object *rk_report_read_campaign(const char *folder, GError **error) {
    g_autofree char *findings = g_build_filename(folder, "findings", NULL);
    g_autofree char *statistics = g_build_filename(folder, "stats.json", NULL);
    g_autoptr(GPtrArray) ids = NULL;
    if (g_file_test(findings, G_FILE_TEST_EXISTS)) {
        if (!(ids = sorted_names(findings, error)))
            return NULL;
    } else if (!g_file_test(statistics, G_FILE_TEST_EXISTS)) {
        return FAIL(error, "%s is not a campaign: it has neither findings/ nor stats.json", folder);
    }
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *name = g_path_get_basename(absolute);
    json_object *document = json_object_new_object();
    json_object_object_add(document, "name", new_text(name, -1));
    campaign state = {folder, add_array(document, "findings"), add_array(document, "operators"),
                      add_array(document, "timeline"), add_array(document, "problems")};
    for (guint i = 0; ids && i < ids->len; i++)
        add_finding(&state, ids->pdata[i]);
    add_statistics(&state, statistics);
    return document;
}
