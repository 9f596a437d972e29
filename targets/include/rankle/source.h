/* Writing reproducers: literals in Python and C, and templates to put them in. */
#ifndef RANKLE_SOURCE_H
#define RANKLE_SOURCE_H

#include <rankle/plugin.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rk_language { RK_PYTHON, RK_C } rk_language;

/* Any string, quoted and escaped so that it stays text. */
void rk_write_string(FILE *out, rk_language language, const char *text);
/* Any bytes, as a Python literal of ASCII: b"a\xff". */
void rk_write_python_bytes(FILE *out, rk_string text);
/* 1.5, float("nan") or NAN, True or 1, INT64_MIN in C. */
void rk_write_scalar(FILE *out, rk_language language, rk_dtype dtype, rk_scalar value);
/* The element at a row-major position. A complex one is complex(1.0, 2.0) in Python, two numbers in C. */
void rk_write_element(FILE *out, rk_language language, const rk_tensor *tensor, int64_t position);
/* All elements, row-major, with commas between them and no brackets. */
void rk_write_elements(FILE *out, rk_language language, const rk_tensor *tensor);
/* Whether there are elements, and all have the same bits. */
bool rk_tensor_is_uniform(const rk_tensor *tensor);
/* Integers with commas between them and no brackets. */
void rk_write_ints(FILE *out, rk_language language, const int64_t *values, size_t count);
/* An attribute that is no tensor, as a Python value. */
void rk_write_python_attr(FILE *out, const rk_attr *attr);

/* The text for each {{name}} in a template. Zero it, write to the streams that rk_form_field gives, and end
 * with rk_form_add, which frees them. */
typedef struct rk_form {
    size_t count;
    struct {
        const char *name;
        FILE *stream;
        char *text;
        size_t size;
    } fields[24];
} rk_form;

/* The same name gives the same stream. */
FILE *rk_form_field(rk_form *form, const char *name);
/* Fills the template at `path` into `out`, and frees the form. Fields are not searched for more names. A name
 * with no field is empty, and takes its line with it if it stands alone there. */
rk_status rk_form_write(rk_form *form, const char *path, FILE *out, rk_message *message);
/* The same, from the template FOLDER/STEM.in. */
rk_status rk_form_write_from(rk_form *form, const char *folder, const char *stem, FILE *out,
                             rk_message *message);
/* Frees a form, unless it has been written. */
void rk_form_discard(rk_form *form);
/* Fills the template NAME.in from the plug-in's folder, adds it as the file NAME, and frees the form. */
rk_status rk_form_add(rk_form *form, const char *name, rk_files *files, rk_message *message);
/* The same, from the template FOLDER/STEM.in. */
rk_status rk_form_add_from(rk_form *form, const char *folder, const char *stem, const char *name,
                           rk_files *files, rk_message *message);

/* Beside repro.py, which makes the very call that the plug-in does, a plug-in may add forms that are nearer
 * to what a person would write, numbered from 1, the plainest first. Triage keeps the first that fails as
 * repro.py does, in its place. */
#define RK_PLAINER_SCRIPT "repro-%u.py"
/* Fills repro.py.in, adds it as that plainer form or for 0 as repro.py, and frees the form. */
rk_status rk_form_add_script(rk_form *form, unsigned plainer, rk_files *files, rk_message *message);

bool rk_is_python_keyword(const char *name);
/* An identifier as a variable: with an underscore after it if Python or the script needs the name. `taken`
 * lists the script's own names, as in rankle/names.h. */
void rk_write_variable(FILE *out, const char *name, const char *taken);

/* Adds a tensor that is differentiated to the fields of a script's function: {{parameters}}, {{variables}}
 * (what to call it with) and {{body}}. `item` is its place in the list `name`, or -1. `taken` is as above. */
void rk_form_differentiate(rk_form *form, const char *name, const char *taken, int64_t item);

/* Writes the end of a script that has an expectation, and frees the form, which may have fields of the
 * caller's. For a wrong element it fills the plug-in's check.py.in, with {{output}}, {{element}}, {{number}}
 * (Python's type for it), {{expected}} and {{differs}} (a test of the variables `actual` and `expected`).
 * Otherwise it fills check_shape.py.in, with {{output}}, {{dtype}} and {{dims}}. */
rk_status rk_form_write_check(rk_form *form, const rk_expectation *expectation, const rk_files *files,
                              FILE *out, rk_message *message);

/* Writes the fields that C reproducers share: {{op}}, {{opset}}, {{outputs}}, {{input_count}} and {{inputs}}
 * (an initialiser for each rk_tensor), {{attr_count}} and {{attrs}}, {{check}} (a statement that tests the
 * template's `result`), and {{helpers}} (the functions that those call, and `print`). RK_UNSUPPORTED for a
 * list of tensors. */
rk_status rk_form_c_call(rk_form *form, const char *templates, const rk_request *request,
                         const rk_expectation *expectation, rk_message *message);
/* The reproducer of a plug-in that has none of its own: a repro.c that calls its `run`. */
rk_status rk_reproduce_through_plugin(const rk_request *request, const rk_expectation *expectation,
                                      rk_files *files, rk_message *message);

#ifdef __cplusplus
}
#endif
#endif
