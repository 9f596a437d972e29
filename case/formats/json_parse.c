/* JSON text to json-c's objects. */
#include "case/formats/json.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = RK_MAX_RANK + 8 };

static size_t line_at(const char *text, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

/* json-c clamps an integer that needs more than 64 bits, and says nothing. */
static const char *find_clamped_integer(const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '"') {
            while (at[1] && *++at != '"')
                at += *at == '\\' && at[1];
        } else if (isdigit((unsigned char)*at)) {
            size_t length = strspn(at, "0123456789+-.eE");
            errno = 0;
            if (length > 18 && length == strspn(at, "0123456789")) {
                unsigned long long magnitude = strtoull(at, NULL, 10);
                if (errno || (at > text && at[-1] == '-' && magnitude > 1ULL << 63))
                    return at;
            }
            at += length - 1;
        }
    }
    return NULL;
}

rk_status rk_json_parse(rk_bytes bytes, json_object **document, rk_message *message) {
    *document = NULL;
    if (bytes.size > RK_MAX_BYTES)
        return RK_FAIL(message, RK_INVALID, "the file is above the limit of 256 MiB");
    if (bytes.size && memchr(bytes.data, 0, bytes.size))
        return RK_FAIL(message, RK_INVALID,
                       "JSON must be saved as UTF-8, and this holds NUL bytes (UTF-16?)");
    RK_SCOPED_ARENA(arena);
    char *text = rk_arena_take(&arena, bytes.size + 1);
    if (bytes.size)
        memcpy(text, bytes.data, bytes.size);
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;

    json_tokener *tokener = json_tokener_new_ex(DEEPEST);
    json_tokener_set_flags(tokener, JSON_TOKENER_VALIDATE_UTF8);
    json_object *parsed = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    end = end > strlen(text) ? strlen(text) : end;
    const char *fault = error == json_tokener_success ? NULL : json_tokener_error_desc(error);
    const char *clamped = find_clamped_integer(text);
    if (!fault && text[end + strspn(text + end, " \t\r\n")])
        fault = "more text follows the document";
    if (!fault && clamped) {
        fault = "an integer needs more than 64 bits; write a float with an exponent";
        end = (size_t)(clamped - text);
    }
    if (fault) {
        json_object_put(parsed);
        return RK_FAIL(message, RK_INVALID, "line %zu: malformed JSON: %s", line_at(text, end), fault);
    }
    *document = parsed;
    return RK_OK;
}

/* The end of the string or the comment that starts at `at`, or else the next character. */
static const char *token_end(const char *at) {
    if (*at == '"' || *at == '\'') {
        const char *end = at + 1;
        while (*end && *end != *at)
            end += 1 + (*end == '\\' && end[1]);
        return end + (*end != '\0');
    }
    if (*at != '/')
        return at + 1;
    const char *closer = at[1] == '*' ? "*/" : "\n", *end = at[1] ? strstr(at + 2, closer) : NULL;
    return end ? end + strlen(closer) : at + strlen(at);
}

static rk_status note_key(json_object *seen, const char *text, const char *start, rk_message *message) {
    json_tokener *tokener = json_tokener_new_ex(1);
    json_object *key = json_tokener_parse_ex(tokener, start, (int)(token_end(start) - start) + 1);
    json_tokener_free(tokener);
    const char *name = key ? json_object_get_string(key) : "";
    rk_status status = RK_OK;
    if (json_object_object_get_ex(seen, name, NULL))
        status = RK_FAIL(message, RK_INVALID, "line %zu: \"%.100s\" is defined twice",
                         line_at(text, (size_t)(start - text)), name);
    json_object_object_add(seen, name, NULL);
    json_object_put(key);
    return status;
}

rk_status rk_json_check_keys(rk_bytes bytes, rk_message *message) {
    RK_SCOPED_ARENA(arena);
    const char *text = memcpy(rk_arena_take(&arena, bytes.size + 1), bytes.data, bytes.size), *string = text;
    json_object *seen[DEEPEST];
    int depth = 0;
    rk_status status = RK_OK;
    for (const char *at = text; *at && status == RK_OK; at = token_end(at)) {
        if (*at == '"' || *at == '\'')
            string = at;
        else if (*at == '{' && depth < DEEPEST)
            seen[depth++] = json_object_new_object();
        else if (*at == '}' && depth)
            json_object_put(seen[--depth]);
        else if (*at == ':' && depth)
            status = note_key(seen[depth - 1], text, string, message);
    }
    while (depth)
        json_object_put(seen[--depth]);
    return status;
}
