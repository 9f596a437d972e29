/* A call as a tf.raw_ops script. */
#include "call.h"
#include "reproduce_gradient.h"

#include <rankle/loaded.h>
#include <rankle/source.h>

#include <math.h>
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

static const char *keyword(const rk_tf_operator *entry, const char *name) {
    const char *op = entry->definition->name;
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords && !entry->file; i++)
        if (strcmp(keywords[i].name, name) == 0 && (!keywords[i].op || strcmp(keywords[i].op, op) == 0))
            return keywords[i].keyword;
    return name;
}

static bool are_strings_uniform(const rk_operand *parts, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        rk_string first = rk_operand_string(parts, 0), other = rk_operand_string(parts, i);
        if (other.size != first.size || memcmp(other.bytes, first.bytes, first.size) != 0)
            return false;
    }
    return count > 0;
}

static void write_strings(FILE *out, const rk_operand *parts, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", out);
        rk_write_python_bytes(out, rk_operand_string(parts, i));
    }
}

static void write_tensor(FILE *out, const rk_argument *argument, size_t index) {
    const rk_operand *value = rk_argument_value(argument, index);
    rk_tensor tensor = rk_dlpack_to(&value->tensor);
    int64_t count = rk_shape_count(&tensor.shape);
    bool has_strings = argument->kind == RK_VALUE_STRINGS;
    bool uniform = has_strings ? are_strings_uniform(value, count) : rk_tensor_is_uniform(&tensor);
    /* Python caches the tensors of bare numbers by equality, under which -0.0 is 0.0. */
    bool bare = uniform && !(rk_dtype_in(tensor.dtype, RK_FLOATS | RK_COMPLEX) &&
                             signbit(rk_load(tensor.dtype, tensor.data, 0).real) &&
                             rk_load(tensor.dtype, tensor.data, 0).real == 0);
    /* A bare number that is only reshaped stays inside its tensor's header, where no checker sees past it. */
    bare &= tensor.shape.rank == 0 || count > 1;
    fputs(bare ? "tf.constant(" : "tf.constant([", out);
    if (has_strings)
        write_strings(out, value, uniform ? 1 : count);
    else if (uniform)
        rk_write_element(out, RK_PYTHON, &tensor, 0);
    else
        rk_write_elements(out, RK_PYTHON, &tensor);
    fputs(bare ? "" : "]", out);
    if (!bare || tensor.shape.rank)
        fprintf(out, ", shape=%s", rk_shape_format(&tensor.shape).text);
    fprintf(out, ", dtype=tf.%s)", rk_tf_type_name(rk_tf_type_at(argument, index)));
}

static void write_input(FILE *out, const rk_argument *argument) {
    bool is_list = rk_argument_is_list(argument);
    fputs(is_list ? "[\n" : "", out);
    for (size_t i = 0; i < rk_argument_length(argument); i++) {
        fputs(is_list ? "        " : "", out);
        write_tensor(out, argument, i);
        fputs(is_list ? ",\n" : "", out);
    }
    fputs(is_list ? "    ]" : "", out);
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
        fprintf(arguments, "    context.context(), \"%s\", None,\n", op);
    } else if (call->entry->file) {
        FILE *out = rk_form_field(form, "function");
        fputs("tf.load_op_library(", out);
        rk_write_string(out, RK_PYTHON, call->entry->file);
        fprintf(out, ").%s", op);
    } else {
        fprintf(rk_form_field(form, "function"), "tf.raw_ops.%s", op);
    }
    const char *in_function = request->derivative.mode ? "    " : "";
    for (size_t i = 0; i < schema->input_count; i++) {
        fputs(in_function, arguments);
        fprintf(arguments, is_private ? "    " : "    %s=", keyword(call->entry, schema->inputs[i].name));
        write_input(rk_tf_stream_for_input(form, request, i, schema->inputs[i].name), &request->inputs[i]);
        fputs(",\n", arguments);
    }
    for (size_t i = 0; i < schema->attr_count; i++) {
        if (!call->attrs[i])
            continue;
        fputs(in_function, arguments);
        fprintf(arguments,
                is_private ? "    \"%s\", " : "    %s=", keyword(call->entry, schema->attrs[i].name));
        write_attr(arguments, call->attrs[i], schema->attrs[i].type);
        fputs(",\n", arguments);
    }
}

/* Whether TF_ENABLE_ONEDNN_OPTS can choose the operator's kernel. */
static bool has_onednn_kernel(const char *op) {
    static const char *const prefixes[] = {"_Mkl", "_MklNative", "_MklEager"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        char name[256];
        snprintf(name, sizeof name, RK_TF_PREFIX "%s%s", prefixes[i], op);
        if (rk_tf_catalog_find(name))
            return true;
    }
    return strstr(op, "Mkl") || strstr(op, "Quantize") || strncmp(op, "_Fused", strlen("_Fused")) == 0;
}

/* The plain form leaves to their defaults the settings that should not matter. */
static rk_status add_script(const rk_request *request, const rk_tf_call *call, bool is_plain,
                            const rk_expectation *expectation, rk_files *files, rk_message *message) {
    rk_form form = {0};
    if (!is_plain || request->threads > 1)
        fprintf(rk_form_field(&form, "threads"), "tf.config.threading.set_intra_op_parallelism_threads(%d)",
                request->threads);
    if (!is_plain || has_onednn_kernel(call->entry->definition->name))
        fprintf(rk_form_field(&form, "environment"),
                "import os\n\nos.environ[\"TF_ENABLE_ONEDNN_OPTS\"] = \"%d\"  # the default depends on the "
                "processor\n\n",
                rk_tf_uses_onednn());
    /* The call itself loads the operator's own file. */
    if (!call->entry->file || rk_loaded_files()[1] || call->entry->schema.flags & RK_PRIVATE)
        rk_write_loading(rk_form_field(&form, "loading"), "tf.load_op_library(", ")");
    write_call(&form, request, call);
    if (request->derivative.mode)
        return rk_tf_add_gradient_script(&form, request, is_plain, expectation, files, message);
    rk_status checked = expectation ? rk_form_write_check(&(rk_form){0}, expectation, files,
                                                          rk_form_field(&form, "check"), message)
                                    : RK_OK;
    RK_TRY(rk_form_add_script(&form, is_plain, files, message));
    return checked;
}

rk_status rk_tf_reproduce(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                          rk_message *message) {
    rk_tf_call call;
    RK_TRY(rk_tf_match(request, &call, message));
    RK_TRY(add_script(request, &call, false, expectation, files, message));
    return add_script(request, &call, true, expectation, files, message);
}
