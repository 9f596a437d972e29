/* Cases for tests, in JSON with ' for ". */
#ifndef RK_TESTS_JSON_CASE_H
#define RK_TESTS_JSON_CASE_H

#include "case/formats/json.h"
#include "tests/unit/check.h"

#include <glib.h>
#include <string.h>

static inline rk_status read_json_case(rk_arena *arena, const char *text, rk_case *item,
                                       rk_message *message) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return rk_case_read_json(arena, (rk_bytes){(const uint8_t *)json, strlen(json)}, item, message);
}

__attribute__((format(printf, 2, 3))) static inline rk_case json_case(rk_arena *arena, const char *format,
                                                                      ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    rk_case item;
    rk_message message;
    if (read_json_case(arena, text, &item, &message) != RK_OK)
        fail_msg("%s: %s", text, message.text);
    return item;
}

#endif
