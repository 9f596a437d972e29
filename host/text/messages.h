/* Errors, and what the command prints. */
#ifndef RK_HOST_TEXT_MESSAGES_H
#define RK_HOST_TEXT_MESSAGES_H

#include "host/text/printable.h"

#include <glib.h>
#include <json-c/json.h>
#include <stdbool.h>
#include <stdio.h>

enum { RK_EXIT_CLEAN, RK_EXIT_FINDINGS, RK_EXIT_FAULT };

/* Sets `error`, and returns false. */
G_GNUC_PRINTF(2, 3) bool rk_refuse(GError **error, const char *format, ...);

/* One line, with control characters made harmless: for any that may hold a path or a name. */
G_GNUC_PRINTF(2, 3) void rk_say(FILE *out, const char *format, ...);
/* The same on standard error, after the command's name. Both return RK_EXIT_FAULT. */
G_GNUC_PRINTF(1, 2) int rk_complain(const char *format, ...);
int rk_complain_of(const GError *error);

/* A JSON string from any bytes. */
json_object *rk_json_text(const char *text);
/* Prints the document on standard output, and puts it. */
void rk_print_json(json_object *document);
/* The same for a part of a document, with no end of line. */
void rk_print_json_value(json_object *value);

#endif
