#include "reproduce.h"

#include "schemas.h"

#include <rankle/source.h>

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

static void write_shape(FILE *out, const rk_shape *shape) {
    fputc('[', out);
    rk_write_ints(out, RK_PYTHON, shape->dims, (size_t)shape->rank);
    fputc(']', out);
}

static void write_array(FILE *out, const rk_tensor *tensor) {
    int64_t count = rk_shape_count(&tensor->shape);
    bool is_fill = count > 1 && rk_tensor_is_uniform(tensor), is_flat = count && !is_fill;
    if (is_flat) {
        fputs(tensor->shape.rank ? "np.array([" : "np.array(", out);
        rk_write_elements(out, RK_PYTHON, tensor);
        fputs(tensor->shape.rank ? "]" : "", out);
    } else {
        fputs(is_fill ? "np.full(" : "np.zeros(", out);
        write_shape(out, &tensor->shape);
    }
    if (is_fill) {
        fputs(", ", out);
        rk_write_element(out, RK_PYTHON, tensor, 0);
    }
    fprintf(out, ", dtype=np.%s%s)", rk_dtype_name(tensor->dtype), tensor->dtype == RK_BOOL ? "_" : "");
    if (is_flat && tensor->shape.rank > 1) {
        fputs(".reshape(", out);
        rk_write_ints(out, RK_PYTHON, tensor->shape.dims, (size_t)tensor->shape.rank);
        fputc(')', out);
    }
}

static void write_onnx_type(FILE *out, rk_dtype dtype) {
    const char *name = dtype == RK_FLOAT32 ? "float" : dtype == RK_FLOAT64 ? "double" : rk_dtype_name(dtype);
    for (fputs("onnx.TensorProto.", out); *name; name++)
        fputc(toupper(*name), out);
}

/* A field, after a comma if it has an item already. */
static FILE *next_item(rk_form *form, const char *name) {
    FILE *out = rk_form_field(form, name);
    fputs(ftell(out) ? ", " : "", out);
    return out;
}

/* Returns whether loading can compute: it folds constants, and an operator with nothing to feed. */
static bool write_inputs(rk_form *form, const rk_ort_model *model) {
    const rk_request *request = model->request;
    bool feeds = false, constants = false;
    for (size_t i = 0; i < request->input_count; i++) {
        const char *name = model->node.input[i];
        fprintf(next_item(form, "input_names"), "\"%s\"", name);
        if (!request->inputs[i].count)
            continue;
        rk_tensor tensor = rk_dlpack_to(&request->inputs[i].items->tensor);
        FILE *out = rk_form_field(form, "arrays");
        fprintf(out, "%s = ", name);
        write_array(out, &tensor);
        fputc('\n', out);
        if (request->inputs[i].items->constant) {
            fprintf(next_item(form, "initializers"), "onnx.numpy_helper.from_array(%s, \"%s\")", name, name);
            constants = true;
            continue;
        }
        feeds = true;
        fprintf(next_item(form, "feeds"), "\"%s\": %s", name, name);
        out = rk_form_field(form, "inputs");
        fprintf(out, "\n        helper.make_tensor_value_info(\"%s\", ", name);
        write_onnx_type(out, tensor.dtype);
        fprintf(out, request->static_shapes ? ", %s.shape)," : ", None),", name);
    }
    fputs(feeds ? "\n    " : "", rk_form_field(form, "inputs"));
    return constants || !feeds;
}

static void write_attr_value(FILE *out, const rk_ort_model *model, const rk_attr *attr) {
    if (attr->kind == RK_ATTR_TENSOR) {
        fputs("onnx.numpy_helper.from_array(", out);
        write_array(out, attr->tensor);
        fputc(')', out);
        return;
    }
    rk_dtype dtype = rk_ort_attr_dtype(model, attr);
    if (dtype)
        write_onnx_type(out, dtype);
    else
        rk_write_python_attr(out, attr);
}

/* A name that the schema does not vouch for may be any text, and so is written as a string. */
static void write_attr(rk_form *form, const rk_ort_model *model, const rk_attr *attr) {
    FILE *out = rk_form_field(form, "more_attributes");
    if (attr->is_list && attr->count == 0) {
        fputs("node.attribute.add(name=", out);
        rk_write_string(out, RK_PYTHON, attr->name);
        fprintf(out, ", type=onnx.AttributeProto.%s)\n",
                attr->kind == RK_ATTR_INT     ? "INTS"
                : attr->kind == RK_ATTR_FLOAT ? "FLOATS"
                                              : "STRINGS");
    } else if (rk_ort_schema_attr(model->schema, attr->name)) {
        out = rk_form_field(form, "keywords");
        fprintf(out, ", %s=", attr->name);
        write_attr_value(out, model, attr);
    } else {
        fputs("node.attribute.append(helper.make_attribute(", out);
        rk_write_string(out, RK_PYTHON, attr->name);
        fputs(", ", out);
        write_attr_value(out, model, attr);
        fputs("))\n", out);
    }
}

static rk_status write_check(FILE *out, const rk_expectation *expectation, const rk_files *files,
                             rk_message *message) {
    rk_form form = {0};
    rk_tensor expected = rk_dlpack_to(&expectation->tensor);
    write_array(rk_form_field(&form, "expected"), &expected);
    fprintf(rk_form_field(&form, "output"), "%zu", expectation->output);
    FILE *test = rk_form_field(&form, "value_test");
    int64_t at = expectation->element;
    if (at >= 0 && (rk_dtype_in(expected.dtype, RK_FLOATS) || expectation->tolerance >= 1)) {
        fprintf(test,
                " or not np.isclose(\n    float(actual.flat[%" PRId64 "]), float(expected.flat[%" PRId64
                "]), rtol=0, atol=",
                at, at);
        rk_write_scalar(test, RK_PYTHON, RK_FLOAT64, (rk_scalar){.real = expectation->tolerance});
        fputs(", equal_nan=True\n)", test);
    } else if (at >= 0) {
        fprintf(test, " or actual.flat[%" PRId64 "] != expected.flat[%" PRId64 "]", at, at);
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/check.py.in", files->folder);
    return rk_form_write(&form, path, out, message);
}

static rk_status add_script(const rk_ort_model *model, const rk_expectation *expectation, rk_files *files,
                            rk_message *message) {
    rk_form form = {0};
    const Onnx__NodeProto *node = &model->node;
    if (write_inputs(&form, model)) {
        fputs("import resource", rk_form_field(&form, "resource"));
        fputs("print(\"peak memory after loading:\", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // "
              "1024, \"MiB\")",
              rk_form_field(&form, "peak"));
    }
    rk_write_string(rk_form_field(&form, "op_type"), RK_PYTHON, node->op_type);
    rk_write_string(rk_form_field(&form, "domain"), RK_PYTHON, node->domain ? node->domain : "");
    if (node->domain) {
        fputs(", domain=", rk_form_field(&form, "keywords"));
        rk_write_string(rk_form_field(&form, "keywords"), RK_PYTHON, node->domain);
    }
    for (size_t i = 0; i < node->n_output; i++)
        fprintf(next_item(&form, "output_names"), "\"%s\"", node->output[i]);
    for (size_t i = 0; i < node->n_attribute; i++)
        write_attr(&form, model, &model->attrs[i]);
    fprintf(rk_form_field(&form, "opset"), "%" PRId64, model->opset);
    fprintf(rk_form_field(&form, "ir_version"), "%d", RK_ORT_IR_VERSION);
    fprintf(rk_form_field(&form, "threads"), "%d", model->request->threads);
    fputs(model->request->unoptimized ? "ORT_DISABLE_ALL" : "ORT_ENABLE_ALL", rk_form_field(&form, "level"));
    rk_status checked =
        expectation ? write_check(rk_form_field(&form, "check"), expectation, files, message) : RK_OK;
    RK_TRY(rk_form_add(&form, "repro.py", files, message));
    return checked;
}

rk_status rk_ort_reproduce(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                           rk_message *message) {
    rk_ort_model model;
    RK_TRY(rk_ort_request_check(request, message));
    if (expectation)
        RK_TRY(rk_ort_dtype_check(rk_dlpack_dtype(&expectation->tensor), message));
    RK_TRY(rk_ort_model_build(&model, request, message));
    rk_status status = add_script(&model, expectation, files, message);
    if (status == RK_OK)
        status = rk_ort_add_gtest(&model, expectation, files, message);
    if (status == RK_OK)
        files->add(files, "model.onnx", model.bytes, model.size);
    rk_ort_model_free(&model);
    return status;
}
