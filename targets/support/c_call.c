#include "targets/support/c_call.h"

#include "kernels/core/walk.h"

#include <ctype.h>
#include <inttypes.h>

static void write_dtype(FILE *out, rk_dtype dtype) {
    fputs("RK_", out);
    for (const char *at = rk_dtype_name(dtype); *at; at++)
        fputc(toupper((unsigned char)*at), out);
}

static void write_shape(FILE *out, const rk_shape *shape) {
    fputs(shape->rank ? "RK_SHAPE(" : "RK_SCALAR_SHAPE", out);
    rk_write_ints(out, RK_C, shape->dims, (size_t)shape->rank);
    fputs(shape->rank ? ")" : "", out);
}

/* A call of the template's `view`. The buffer is spelt in the dtype's own C type; halves are their bits. */
static void write_view(FILE *out, const rk_tensor *tensor, const void *buffer, size_t bytes) {
    rk_dtype part = rk_dtype_part(tensor->dtype);
    bool half = part == RK_FLOAT16 || part == RK_BFLOAT16;
    size_t offset =
        (size_t)((const char *)tensor->data - (const char *)buffer) / rk_dtype_size(tensor->dtype);
    enum { LONGEST_SPELT_FILL = 64 };
    int64_t count = rk_shape_count(&tensor->shape);
    bool is_fill = count > LONGEST_SPELT_FILL && bytes == (size_t)count * rk_dtype_size(tensor->dtype) &&
                   rk_tensor_is_contiguous(tensor) && rk_tensor_is_uniform(tensor);
    fputs(is_fill ? "filled(view(" : "view(", out);
    write_dtype(out, tensor->dtype);
    fputs(", ", out);
    write_shape(out, &tensor->shape);
    fputs(rk_tensor_is_contiguous(tensor) ? ", NULL" : ", (int64_t[]){", out);
    if (!rk_tensor_is_contiguous(tensor)) {
        rk_write_ints(out, RK_C, tensor->strides, (size_t)tensor->shape.rank);
        fputc('}', out);
    }
    fprintf(out, ", %zu, %zu, ", offset, bytes);
    if (bytes == 0) {
        fputs("NULL)", out);
        return;
    }
    if (is_fill) {
        fputs("NULL), ", out);
        bytes = rk_dtype_size(tensor->dtype);
    }
    rk_tensor all = rk_tensor_dense(half ? RK_UINT16 : part, RK_SHAPE((int64_t)(bytes / rk_dtype_size(part))),
                                    (void *)buffer);
    if (rk_dtype_in(all.dtype, RK_INTEGERS))
        fprintf(out, "(%s_t[]){", rk_dtype_name(all.dtype));
    else
        fprintf(out, "(%s[]){", part == RK_BOOL ? "bool" : part == RK_FLOAT32 ? "float" : "double");
    rk_write_elements(out, RK_C, &all);
    fputs(half ? "} /* bits */)" : "})", out);
}

static void write_attr(FILE *out, const rk_attr *attr) {
    static const char *const kinds[] = {"NONE", "INT", "FLOAT", "BOOL", "STRING", "TENSOR"};
    static const char *const members[] = {"",
                                          "ints = (int64_t[])",
                                          "floats = (double[])",
                                          "ints = (int64_t[])",
                                          "strings = (const char *[])",
                                          "tensor = (rk_tensor[])"};
    fputs("        {.name = ", out);
    rk_write_string(out, RK_C, attr->name);
    fprintf(out, ", .kind = RK_ATTR_%s%s, .count = %zu", kinds[attr->kind],
            attr->is_list ? ", .is_list = true" : "", attr->count);
    for (size_t i = 0; i < attr->count; i++) {
        fprintf(out, i ? ", " : ", .%s{", members[attr->kind]);
        if (attr->kind == RK_ATTR_TENSOR)
            write_view(out, attr->tensor, attr->tensor->data,
                       (size_t)rk_shape_count(&attr->tensor->shape) * rk_dtype_size(attr->tensor->dtype));
        else if (attr->kind == RK_ATTR_STRING)
            rk_write_string(out, RK_C, attr->strings[i]);
        else if (attr->kind == RK_ATTR_FLOAT)
            rk_write_scalar(out, RK_C, RK_FLOAT64, (rk_scalar){.real = attr->floats[i]});
        else
            rk_write_ints(out, RK_C, &attr->ints[i], 1);
    }
    fputs(attr->count ? "}},\n" : "},\n", out);
}

static void write_check(FILE *out, const rk_expectation *expectation) {
    rk_tensor expected = rk_dlpack_to(&expectation->tensor);
    fprintf(out, "        check(%zu, result, ", expectation->output);
    write_dtype(out, expected.dtype);
    fputs(", ", out);
    write_shape(out, &expected.shape);
    rk_scalar value = expectation->element < 0
                          ? (rk_scalar){0}
                          : rk_get(&expected, rk_offset_of_position(&expected, expectation->element));
    bool real = rk_dtype_in(expected.dtype, RK_FLOATS | RK_COMPLEX);
    fprintf(out, ", %" PRId64 ", (rk_scalar){.%s = ", expectation->element,
            real                                     ? "real"
            : rk_dtype_in(expected.dtype, RK_SIGNED) ? "sint"
                                                     : "uint");
    rk_write_scalar(out, RK_C, real ? RK_FLOAT64 : expected.dtype, value);
    fprintf(out, "}, %.17g);\n", expectation->tolerance);
}

static rk_status write_helpers(FILE *helpers, FILE *check, const char *templates,
                               const rk_expectation *expectation, rk_message *message) {
    RK_TRY(rk_form_write_from(&(rk_form){0}, templates, "tensors.c", helpers, message));
    if (!expectation)
        return RK_OK;
    write_check(check, expectation);
    return rk_form_write_from(&(rk_form){0}, templates, "check.c", helpers, message);
}

rk_status rk_form_c_call(rk_form *form, const char *templates, const rk_request *request,
                         const rk_expectation *expectation, rk_message *message) {
    for (size_t i = 0; i < request->input_count; i++)
        if (request->inputs[i].is_list)
            return RK_FAIL(message, RK_UNSUPPORTED, "a C reproducer cannot hold a list of tensors");
    rk_write_string(rk_form_field(form, "op"), RK_C, request->op);
    fprintf(rk_form_field(form, "opset"), "%" PRId64, request->opset);
    fprintf(rk_form_field(form, "outputs"), "%zu", request->outputs);
    fprintf(rk_form_field(form, "input_count"), "%zu", request->input_count);
    fprintf(rk_form_field(form, "attr_count"), "%zu", request->attr_count);
    FILE *inputs = rk_form_field(form, "inputs");
    for (size_t i = 0; i < request->input_count; i++) {
        const rk_operand *operand = request->inputs[i].count ? request->inputs[i].items : NULL;
        fputs(operand ? "        " : "        {RK_NO_DTYPE}", inputs);
        if (operand) {
            rk_tensor view = rk_dlpack_to(&operand->tensor);
            write_view(inputs, &view, operand->tensor.data, operand->bytes);
        }
        fputs(",\n", inputs);
    }
    for (size_t i = 0; i < request->attr_count; i++)
        write_attr(rk_form_field(form, "attrs"), &request->attrs[i]);
    return write_helpers(rk_form_field(form, "helpers"), rk_form_field(form, "check"), templates, expectation,
                         message);
}

rk_status rk_write_plugin_host(rk_form *form, const char *templates, const rk_expectation *expectation,
                               const char *includes, rk_message *message) {
    rk_form host = {0};
    fputs(includes, rk_form_field(&host, "includes"));
    rk_status helped = write_helpers(rk_form_field(&host, "helpers"), rk_form_field(form, "check"), templates,
                                     expectation, message);
    RK_TRY(rk_form_write_from(&host, templates, "plugin_host.c", rk_form_field(form, "host"), message));
    return helped;
}

rk_status rk_write_plugin_call(FILE *out, const char *templates, const char *name, const rk_request *request,
                               rk_message *message) {
    rk_form form = {0};
    RK_TRY(rk_form_c_call(&form, templates, request, NULL, message));
    fputs(name, rk_form_field(&form, "name"));
    fprintf(rk_form_field(&form, "threads"), "%d", request->threads);
    return rk_form_write_from(&form, templates, "plugin_call.c", out, message);
}

rk_status rk_reproduce_through_plugin(const rk_request *request, const rk_expectation *expectation,
                                      rk_files *files, rk_message *message) {
    rk_form form = {0};
    rk_status status =
        rk_write_plugin_call(rk_form_field(&form, "calls"), files->templates, "call", request, message);
    if (status == RK_OK)
        status = rk_write_plugin_host(&form, files->templates, expectation, "", message);
    if (status == RK_OK)
        status = rk_form_add_from(&form, files->templates, "plugin_repro.c", "repro.c", files, message);
    rk_form_discard(&form);
    return status;
}
