#include "host/text/messages.h"

#include <string.h>

bool rk_refuse(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

G_GNUC_PRINTF(3, 0)
static void print_line(FILE *out, const char *start, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments), *line = rk_printable(text);
    fprintf(out, "%s%s\n", start, line);
}

void rk_say(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(out, "", format, arguments);
    va_end(arguments);
}

int rk_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, "rankle: ", format, arguments);
    va_end(arguments);
    return RK_EXIT_FAULT;
}

int rk_complain_of(const GError *error) {
    return rk_complain("%s", error->message);
}

json_object *rk_json_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

void rk_print_json_value(json_object *value) {
    const char *text =
        json_object_to_json_string_ext(value, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    /* json-c leaves DEL and U+0080 to U+009F as they are, and terminals act on those too. */
    for (size_t length; text[length = strcspn(text, "\x7F\xC2")];) {
        gunichar character = g_utf8_get_char(text + length);
        const char *next = g_utf8_next_char(text + length);
        bool is_control = g_unichar_iscntrl(character);
        fwrite(text, 1, is_control ? length : (size_t)(next - text), stdout);
        if (is_control)
            printf("\\u%04x", character);
        text = next;
    }
    fputs(text, stdout);
    json_object_put(value);
}

void rk_print_json(json_object *document) {
    rk_print_json_value(document);
    putchar('\n');
}
