/* A call as a tf.raw_ops script. */
#include "call.h"

#include <rankle/source.h>

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Python renames these arguments, and the registry does not say so. NULL stands for every operator. */
static const struct {
    const char *op, *name, *keyword;
} keywords[] = {
    {NULL, "reduction_indices", "axis"},
    {"ExpandDims", "dim", "axis"},
    {"Split", "split_dim", "axis"},
    {"SplitV", "split_dim", "axis"},
    {"Squeeze", "squeeze_dims", "axis"},
    {"Select", "t", "x"},
    {"Select", "e", "y"},
    {"Where", "input", "condition"},
};

static const char *keyword(const char *op, const char *name) {
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
        if (strcmp(keywords[i].name, name) == 0 && (!keywords[i].op || strcmp(keywords[i].op, op) == 0))
            return keywords[i].keyword;
    return name;
}

static void write_tensor(FILE *out, const DLTensor *from) {
    rk_tensor tensor = rk_dlpack_to(from);
    bool uniform = rk_tensor_is_uniform(&tensor);
    /* Python caches the tensors of bare numbers by equality, under which -0.0 is 0.0. */
    bool bare = uniform && !(rk_dtype_in(tensor.dtype, RK_FLOATS | RK_COMPLEX) &&
                             signbit(rk_load(tensor.dtype, tensor.data, 0).real) &&
                             rk_load(tensor.dtype, tensor.data, 0).real == 0);
    /* A bare number that is only reshaped stays inside its tensor's header, where no checker sees past it. */
    bare &= tensor.shape.rank == 0 || rk_shape_count(&tensor.shape) > 1;
    fputs(bare ? "tf.constant(" : "tf.constant([", out);
    if (uniform)
        rk_write_element(out, RK_PYTHON, &tensor, 0);
    else
        rk_write_elements(out, RK_PYTHON, &tensor);
    fputs(bare ? "" : "]", out);
    if (!bare || tensor.shape.rank)
        fprintf(out, ", shape=%s", rk_shape_format(&tensor.shape).text);
    fprintf(out, ", dtype=tf.%s)", rk_dtype_name(tensor.dtype));
}

static void write_input(FILE *out, const char *name, const rk_argument *argument) {
    fprintf(out, "%s = %s", name, argument->is_list ? "[\n" : "");
    for (size_t i = 0; i < argument->count; i++) {
        fputs(argument->is_list ? "    " : "", out);
        write_tensor(out, &argument->items[i].tensor);
        fputs(argument->is_list ? ",\n" : "", out);
    }
    fputs(argument->is_list ? "]\n" : "\n", out);
}

static void write_item(FILE *out, const rk_attr *attr, rk_attr_type type, size_t index) {
    if (type == RK_TYPE_STRING)
        rk_write_string(out, RK_PYTHON, attr->strings[index]);
    else if (type == RK_TYPE_DTYPE)
        fprintf(out, "tf.%s", rk_tf_type_name(rk_tf_type_parse(attr->strings[index])));
    else if (type == RK_TYPE_FLOAT)
        rk_write_scalar(out, RK_PYTHON, RK_FLOAT32, (rk_scalar){.real = (float)rk_tf_real(attr, index)});
    else if (type == RK_TYPE_SHAPE && attr->ints[index] < 0)
        fputs("None", out);
    else
        rk_write_scalar(out, RK_PYTHON, type == RK_TYPE_BOOL ? RK_BOOL : RK_INT64,
                        (rk_scalar){.sint = attr->ints[index]});
}

static void write_attr(FILE *out, const rk_attr *attr, rk_attr_type type) {
    fputs(attr->is_list ? "[" : "", out);
    for (size_t i = 0; i < attr->count; i++) {
        fputs(i ? ", " : "", out);
        write_item(out, attr, type, i);
    }
    fputs(attr->is_list ? "]" : "", out);
}

/* tf.raw_ops lacks private operators. They go to the function that it calls, which takes no keywords. */
static void write_call(rk_form *form, const rk_request *request, const rk_tf_call *call) {
    const rk_schema *schema = &call->entry->schema;
    const char *op = call->entry->definition->name;
    bool is_private = schema->flags & RK_PRIVATE;
    FILE *arguments = rk_form_field(form, "arguments");
    if (is_private) {
        fputs("from tensorflow.python import pywrap_tfe\nfrom tensorflow.python.eager import context",
              rk_form_field(form, "imports"));
        fputs("pywrap_tfe.TFE_Py_FastPathExecute", rk_form_field(form, "function"));
        fprintf(arguments, "        context.context(), \"%s\", None,\n", op);
    } else {
        fprintf(rk_form_field(form, "function"), "tf.raw_ops.%s", op);
    }
    for (size_t i = 0; i < schema->input_count; i++) {
        const char *name = keyword(op, schema->inputs[i].name);
        write_input(rk_form_field(form, "inputs"), name, &request->inputs[i]);
        fprintf(arguments, "        %s%s%s,\n", is_private ? "" : name, is_private ? "" : "=", name);
    }
    for (size_t i = 0; i < schema->attr_count; i++) {
        if (!call->attrs[i])
            continue;
        fprintf(arguments,
                is_private ? "        \"%s\", " : "        %s=", keyword(op, schema->attrs[i].name));
        write_attr(arguments, call->attrs[i], schema->attrs[i].type);
        fputs(",\n", arguments);
    }
}

static rk_status write_check(rk_form *script, const rk_expectation *expectation, const char *folder,
                             rk_message *message) {
    rk_form form = {0};
    fprintf(rk_form_field(&form, "output"), "%zu", expectation->output);
    write_tensor(rk_form_field(&form, "expected"), &expectation->tensor);
    FILE *differs = rk_form_field(&form, "differs");
    fputs("actual.shape != expected.shape or actual.dtype != expected.dtype", differs);
    if (expectation->element >= 0) {
        bool exact =
            rk_dtype_in(rk_dlpack_to(&expectation->tensor).dtype, RK_INTEGERS) && expectation->tolerance < 1;
        fputs("import numpy as np\n", rk_form_field(script, "imports"));
        fprintf(differs,
                exact ? " or (\n        actual.numpy().flat[%" PRId64 "] != expected.numpy().flat[%" PRId64
                        "]"
                      : " or not np.isclose(\n        complex(actual.numpy().flat[%" PRId64
                        "]), complex(expected.numpy().flat[%" PRId64 "])",
                expectation->element, expectation->element);
        if (!exact) {
            fputs(", rtol=0, equal_nan=True, atol=", differs);
            rk_write_scalar(differs, RK_PYTHON, RK_FLOAT64, (rk_scalar){.real = expectation->tolerance});
        }
        fputs("\n    )", differs);
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/check.py.in", folder);
    return rk_form_write(&form, path, rk_form_field(script, "check"), message);
}

rk_status rk_tf_reproduce(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                          rk_message *message) {
    rk_tf_call call;
    RK_TRY(rk_tf_match(request, &call, message));
    rk_form form = {0};
    fprintf(rk_form_field(&form, "threads"), "%d", request->threads);
    const char *onednn = getenv("TF_ENABLE_ONEDNN_OPTS");
    fputs(onednn && strcmp(onednn, "1") == 0 ? "1" : "0", rk_form_field(&form, "onednn"));
    rk_status checked = expectation ? write_check(&form, expectation, files->folder, message) : RK_OK;
    write_call(&form, request, &call);
    RK_TRY(rk_form_add(&form, "repro.py", files, message));
    return checked;
}
