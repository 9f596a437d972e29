#include "host/text/messages.h"

#include <stdio.h>

bool rk_refuse(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

int rk_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = rk_printable(text);
    fprintf(stderr, "rankle: %s\n", line);
    return RK_EXIT_FAULT;
}

int rk_complain_of(const GError *error) {
    return rk_complain("%s", error->message);
}

json_object *rk_json_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

void rk_print_json(json_object *document) {
    puts(json_object_to_json_string_ext(document, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(document);
}
