/* Tests of kernels, with each call written as a Case in JSON. */
#ifndef RK_TESTS_WRITTEN_CASE_H
#define RK_TESTS_WRITTEN_CASE_H

#include "case/formats/json.h"
#include "harnesses/reference.h"
#include "tests/unit/check.h"

#include <stdio.h>
#include <string.h>

#define TENSOR(dtype, shape, values)                                                                         \
    "{\"dtype\":\"" dtype "\",\"shape\":[" shape "],\"values\":[" values "]},"
#define INT64S(shape, values) TENSOR("int64", shape, values)
#define OMITTED "null,"
#define ATTR(name, value) "\"" name "\":" value ","

/* The macros end each item with a comma, which JSON forbids after the last. */
static inline rk_case written_case(rk_arena *arena, const char *name, const char *inputs, const char *attrs,
                                   const char *expected) {
    const rk_operator *described = rk_operator_find(name);
    const char *parts[] = {inputs, attrs, expected};
    int lengths[3];
    for (size_t i = 0; i < 3; i++)
        lengths[i] = (int)strlen(parts[i]) - (*parts[i] != '\0');
    char text[2048];
    int size = snprintf(text, sizeof text,
                        "{\"op\":\"%s\",%s\"inputs\":[%.*s],\"attrs\":{%.*s},\"expected\":[%.*s]}",
                        described->op, described->opsets[0] ? "\"opset\":23," : "", lengths[0], inputs,
                        lengths[1], attrs, lengths[2], expected);
    rk_case item;
    rk_message message;
    if (rk_case_read_json(arena, (rk_bytes){(const uint8_t *)text, (size_t)size}, &item, &message) != RK_OK)
        fail_msg("%s: %s", text, message.text);
    return item;
}

static inline rk_arrays results_of(rk_arena *arena, const rk_case *item) {
    rk_arrays results;
    rk_message message;
    if (rk_reference_run(arena, item, 0, &results, &message) != RK_OK)
        fail_msg("%s: %s", item->op, message.text);
    return results;
}

static inline void assert_gives(const char *name, const char *inputs, const char *attrs,
                                const char *expected) {
    RK_SCOPED_ARENA(arena);
    rk_case item = written_case(&arena, name, inputs, attrs, expected);
    rk_arrays results = results_of(&arena, &item);
    assert_int_equal(results.count, item.expected.count);
    for (size_t i = 0; i < results.count; i++) {
        char *actual = rk_result_write_json(&results.items[i], 0),
             *wanted = rk_result_write_json(&item.expected.items[i], 0);
        assert_string_equal(actual, wanted);
        free(actual);
        free(wanted);
    }
}

/* `words` must be part of the message. */
static inline void assert_refuses(const char *name, const char *inputs, const char *attrs,
                                  const char *words) {
    RK_SCOPED_ARENA(arena);
    rk_case item = written_case(&arena, name, inputs, attrs, "");
    rk_arrays results;
    rk_message message;
    assert_int_not_equal(rk_reference_run(&arena, &item, 0, &results, &message), RK_OK);
    if (!strstr(message.text, words))
        fail_msg("%s: \"%s\" lacks \"%s\"", name, message.text, words);
}

static inline bool is_defined(const char *name, const char *inputs, const char *attrs) {
    RK_SCOPED_ARENA(arena);
    rk_case item = written_case(&arena, name, inputs, attrs, "");
    rk_arrays results = results_of(&arena, &item);
    return rk_operator_find(name)->undefined(&item, &results) == NULL;
}

#endif
