#include "findings/report/document.h"

#include "findings/report/file.h"

#include <math.h>

enum { JSON_LIMIT = 256 << 20 };

#define FAIL(error, ...) (g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, __VA_ARGS__), NULL)

json_object *rk_json_read_object(const char *path, GError **error) {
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
    if (json_object_object_get(document, "version") && rk_json_get_amount(document, "version") != 1)
        return FAIL(error, "its version is not 1");
    return g_steal_pointer(&document);
}

json_object *rk_json_get(json_object *object, const char *name, json_type type) {
    json_object *value = json_object_object_get(object, name);
    return json_object_is_type(value, type) ? value : NULL;
}

const char *rk_json_get_text(json_object *object, const char *name) {
    return json_object_get_string(rk_json_get(object, name, json_type_string));
}

bool rk_json_get_flag(json_object *object, const char *name) {
    return json_object_get_boolean(rk_json_get(object, name, json_type_boolean));
}

double rk_json_get_amount(json_object *object, const char *name) {
    const double most = 1e18;
    double value = json_object_get_double(json_object_object_get(object, name));
    return isfinite(value) && value > 0 ? MIN(value, most) : 0;
}

size_t rk_json_length(json_object *list) {
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

json_object *rk_json_add(json_object *to, const char *name, json_object *value) {
    if (name)
        json_object_object_add(to, name, value);
    else
        json_object_array_add(to, value);
    return value;
}

json_object *rk_json_add_object(json_object *to, const char *name) {
    return rk_json_add(to, name, json_object_new_object());
}

json_object *rk_json_add_list(json_object *to, const char *name) {
    return rk_json_add(to, name, json_object_new_array());
}

json_object *rk_json_add_text(json_object *to, const char *name, const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? rk_json_add(to, name, json_object_new_string(valid)) : NULL;
}

void rk_report_problem(json_object *report, const char *relative, const GError *error) {
    g_autofree char *text = g_strdup_printf("%s: %s", relative, error->message);
    g_autofree char *printable = g_strescape(text, "\"");
    g_printerr("rankle: left out of the report: %s\n", printable);
    rk_json_add_text(json_object_object_get(report, "problems"), NULL, text);
}
