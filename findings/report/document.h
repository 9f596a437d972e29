/* JSON for a report. What is read may be damaged, or written by hand; what is made is well-formed UTF-8. */
#ifndef RK_FINDINGS_REPORT_DOCUMENT_H
#define RK_FINDINGS_REPORT_DOCUMENT_H

#include <glib.h>
#include <json-c/json.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

#define RK_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A new object, or NULL if the file holds none, or one of a later version. */
json_object *rk_json_read_object(const char *path, GError **error);

/* These give NULL, false or 0 for a member that is absent, or of another type. */
json_object *rk_json_get(json_object *object, const char *name, json_type type);
const char *rk_json_get_text(json_object *object, const char *name);
bool rk_json_get_flag(json_object *object, const char *name);
/* Finite, and not negative. */
double rk_json_get_amount(json_object *object, const char *name);
/* 0 for anything but an array. */
size_t rk_json_length(json_object *list);

/* Each adds a member, or without a name appends to an array, and returns it. NULL text adds nothing. */
json_object *rk_json_add(json_object *to, const char *name, json_object *value);
json_object *rk_json_add_object(json_object *to, const char *name);
json_object *rk_json_add_list(json_object *to, const char *name);
json_object *rk_json_add_text(json_object *to, const char *name, const char *text);

/* Names a file that could not be read, on standard error and in the report's `problems`. */
void rk_report_problem(json_object *report, const char *relative, const GError *error);

#endif
