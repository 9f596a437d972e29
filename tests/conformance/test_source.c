/* The literals and templates that reproducers are written with. */
#include "tests/conformance/rig.h"

#include <rankle/source.h>

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* `statement` writes to `out`. */
#define ASSERT_WRITES(statement, wanted)                                                                     \
    do {                                                                                                     \
        char written[512] = "";                                                                              \
        FILE *out = fmemopen(written, sizeof written, "w");                                                  \
        statement;                                                                                           \
        fclose(out);                                                                                         \
        assert_string_equal(written, wanted);                                                                \
    } while (0)

static void strings_stay_text(void **state) {
    (void)state;
    const char *text = "\"\\\n7?\?/\x7F\xC3\xA9";
    ASSERT_WRITES(rk_write_string(out, RK_PYTHON, text), "\"\\\"\\\\\\0127?\?/\\177\xC3\xA9\"");
    ASSERT_WRITES(rk_write_string(out, RK_C, text), "\"\\\"\\\\\\0127\\?\\?/\\177\\303\\251\"");
}

static void scalars_are_spelled_in_each_language(void **state) {
    (void)state;
    static const struct {
        rk_dtype dtype;
        rk_scalar value;
        const char *python, *c;
    } rows[] = {
        {RK_BOOL, {.uint = 1}, "True", "1"},
        {RK_INT64, {.sint = INT64_MIN}, "-9223372036854775808", "INT64_MIN"},
        {RK_UINT64, {.uint = UINT64_MAX}, "18446744073709551615", "18446744073709551615U"},
        {RK_FLOAT32, {.real = 2}, "2.0", "2.0"},
        {RK_FLOAT32, {.real = 0.1F}, "0.1", "0.1"},
        {RK_FLOAT16, {.real = NAN}, "float(\"nan\")", "NAN"},
        {RK_FLOAT64, {.real = -INFINITY}, "float(\"-inf\")", "-INFINITY"},
    };
    for (size_t i = 0; i < RK_COUNT(rows); i++) {
        ASSERT_WRITES(rk_write_scalar(out, RK_PYTHON, rows[i].dtype, rows[i].value), rows[i].python);
        ASSERT_WRITES(rk_write_scalar(out, RK_C, rows[i].dtype, rows[i].value), rows[i].c);
    }
}

static void elements_follow_the_strides(void **state) {
    (void)state;
    rk_tensor transposed = {RK_INT8, RK_SHAPE(2, 2), {1, 2}, (int8_t[]){1, 2, 3, 4}};
    rk_tensor complex = {RK_COMPLEX64, RK_SHAPE(2), {2}, (float[]){1, -2, 9, 9, 0.5F, 0}};
    ASSERT_WRITES(rk_write_elements(out, RK_C, &transposed), "1, 3, 2, 4");
    ASSERT_WRITES(rk_write_elements(out, RK_C, &complex), "1.0, -2.0, 0.5, 0.0");
    ASSERT_WRITES(rk_write_elements(out, RK_PYTHON, &complex), "complex(1.0, -2.0), complex(0.5, 0.0)");
}

static void uniform_means_the_same_bits(void **state) {
    (void)state;
    float values[] = {0, -0.0F, 0};
    assert_true(rk_tensor_is_uniform(&(rk_tensor){RK_FLOAT32, RK_SHAPE(2), {2}, values}));
    assert_false(rk_tensor_is_uniform(&(rk_tensor){RK_FLOAT32, RK_SHAPE(2), {1}, values}));
    assert_false(rk_tensor_is_uniform(&(rk_tensor){RK_FLOAT32, RK_SHAPE(0), {1}, values}));
}

static void attributes_are_python_values(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item = case_of_json(&arena, "{\"op\": \"any\", \"attrs\": {\"a\": null, \"b\": [false], \"c\": "
                                        "[1, \"inf\"], \"d\": \"x\", \"e\": [], \"f\": -3}}");
    const char *wanted[] = {"None", "[False]", "[1.0, float(\"inf\")]", "\"x\"", "[]", "-3"};
    for (size_t i = 0; i < RK_COUNT(wanted); i++)
        ASSERT_WRITES(rk_write_python_attr(out, &item.attrs[i]), wanted[i]);
}

static void fill(FILE *out, const char *template) {
    int file = memfd_create("template", 0);
    assert_int_equal(write(file, template, strlen(template)), strlen(template));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    rk_form form = {0};
    fputs("{{", rk_form_field(&form, "name"));
    fputs("one\ntwo\n", rk_form_field(&form, "name_lines"));
    fputs("name}}", rk_form_field(&form, "name"));
    assert_int_equal(rk_form_write(&form, path, out, NULL), RK_OK);
    close(file);
}

static void forms_fill_each_name_once(void **state) {
    (void)state;
    ASSERT_WRITES(fill(out, "a {{name}} b {{none}}.\n"), "a {{name}} b .\n");
    ASSERT_WRITES(fill(out, "a\n  {{none}}\n{{name_lines}}\nb"), "a\none\ntwo\nb");
    ASSERT_WRITES(fill(out, "{{1, 2}} {{}} {{{none}}} {{open"), "{{1, 2}} {{}} {} {{open");
}

static void a_missing_template_is_named(void **state) {
    (void)state;
    rk_form form = {0};
    rk_message message;
    fputs("freed all the same", rk_form_field(&form, "name"));
    assert_int_equal(rk_form_write(&form, "absent.in", stdout, &message), RK_INVALID);
    assert_mentions(message.text, "absent.in: No such file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_stay_text),
        cmocka_unit_test(scalars_are_spelled_in_each_language),
        cmocka_unit_test(elements_follow_the_strides),
        cmocka_unit_test(uniform_means_the_same_bits),
        cmocka_unit_test(attributes_are_python_values),
        cmocka_unit_test(forms_fill_each_name_once),
        cmocka_unit_test(a_missing_template_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
