/* The reproducer as an OpTester case, which drops into ONNX Runtime's own unit tests. */
#include "reproduce.h"

#include "schemas.h"

#include <rankle/source.h>

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For the tensors that are added after it. */
#define NO_SHAPES "  test.AddShapeToTensorData(false);\n"

/* By ONNX's number. */
static const char *type_name(int32_t type) {
    static const char *const names[RK_DTYPE_END] = {
        [RK_BOOL] = "bool",         [RK_INT8] = "int8_t",       [RK_INT16] = "int16_t",
        [RK_INT32] = "int32_t",     [RK_INT64] = "int64_t",     [RK_UINT8] = "uint8_t",
        [RK_UINT16] = "uint16_t",   [RK_UINT32] = "uint32_t",   [RK_UINT64] = "uint64_t",
        [RK_FLOAT16] = "MLFloat16", [RK_BFLOAT16] = "BFloat16", [RK_FLOAT64] = "double"};
    static const char *const others[RK_VALUE_KIND_END] = {[RK_VALUE_STRINGS] = "std::string",
                                                          [RK_VALUE_INT4] = "Int4x2",
                                                          [RK_VALUE_UINT4] = "UInt4x2",
                                                          [RK_VALUE_FLOAT8_E4M3FN] = "Float8E4M3FN",
                                                          [RK_VALUE_FLOAT8_E4M3FNUZ] = "Float8E4M3FNUZ",
                                                          [RK_VALUE_FLOAT8_E5M2] = "Float8E5M2",
                                                          [RK_VALUE_FLOAT8_E5M2FNUZ] = "Float8E5M2FNUZ"};
    rk_value_kind kind = rk_value_kind_numbered(type);
    return kind ? others[kind] : names[type] ? names[type] : "float";
}

static void write_value(FILE *out, rk_dtype dtype, rk_scalar value) {
    bool is_half = dtype == RK_FLOAT16 || dtype == RK_BFLOAT16;
    if (dtype == RK_BOOL) {
        fputs(value.uint ? "true" : "false", out);
        return;
    }
    if (is_half)
        fprintf(out, "%s(", type_name((int32_t)dtype));
    rk_write_scalar(out, RK_C, dtype, value);
    fputs((is_half || dtype == RK_FLOAT32) && isfinite(value.real) ? "f" : "", out);
    fputs(is_half ? ")" : "", out);
}

/* `tensor` is contiguous. OpTester takes no vector of bools. */
static void write_values(FILE *out, const rk_tensor *tensor) {
    int64_t count = rk_shape_count(&tensor->shape);
    if (count > 4 && tensor->dtype != RK_BOOL && rk_tensor_is_uniform(tensor)) {
        fprintf(out, "std::vector<%s>(%" PRId64 ", ", type_name((int32_t)tensor->dtype), count);
        write_value(out, tensor->dtype, rk_load(tensor->dtype, tensor->data, 0));
        fputc(')', out);
        return;
    }
    fputc('{', out);
    for (int64_t i = 0; i < count; i++) {
        fputs(i == 0 ? "" : i % 8 ? ", " : ",\n      ", out);
        write_value(out, tensor->dtype, rk_load(tensor->dtype, tensor->data, i));
    }
    fputc('}', out);
}

static rk_tensor dense_copy(const rk_tensor *tensor) {
    void *data = malloc((size_t)rk_shape_count(&tensor->shape) * rk_dtype_size(tensor->dtype) + 1);
    if (!data)
        abort();
    rk_tensor dense = rk_tensor_dense(tensor->dtype, tensor->shape, data);
    rk_tensor_copy(&dense, tensor);
    return dense;
}

static void write_tensor(FILE *out, const char *method, const char *name, const rk_tensor *tensor,
                         const char *end) {
    rk_tensor dense = dense_copy(tensor);
    fprintf(out, "  test.%s<%s>(\"%s\", {", method, type_name((int32_t)tensor->dtype), name);
    rk_write_ints(out, RK_C, tensor->shape.dims, (size_t)tensor->shape.rank);
    fputs("}, ", out);
    write_values(out, &dense);
    fprintf(out, "%s\n", end);
    free(dense.data);
}

static void write_bytes(FILE *out, rk_string text) {
    fputs("std::string(\"", out);
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        fprintf(out, byte >= ' ' && byte < 0x7F && !strchr("\"\\?`", byte) ? "%c" : "\\%03o", byte);
    }
    fprintf(out, "\", %zu)", text.size);
}

/* Strings or codes. OpTester takes 4-bit integers in pairs. */
static void write_other_tensor(FILE *out, const char *name, const rk_argument *input, const char *end) {
    rk_tensor tensor = rk_dlpack_to(&input->items->tensor);
    const char *type = type_name(rk_value_forms[input->kind].number);
    int64_t step = rk_value_kind_in(input->kind, RK_4_BIT_VALUES) ? 2 : 1;
    fprintf(out, "  test.AddInput<%s>(\"%s\", {", type, name);
    rk_write_ints(out, RK_C, tensor.shape.dims, (size_t)tensor.shape.rank);
    int64_t count = rk_shape_count(&tensor.shape);
    bool is_fill = count > 4 && rk_ort_is_fill(input);
    fprintf(out, "}, std::vector<%s>%c", type, is_fill ? '(' : '{');
    if (is_fill)
        fprintf(out, "%" PRId64 ", ", (count + step - 1) / step);
    for (int64_t i = 0; i < (is_fill ? 1 : count); i += step) {
        fputs(i == 0 ? "" : i % 4 ? ", " : ",\n      ", out);
        int64_t code = rk_load(tensor.dtype, tensor.data, i).sint;
        if (input->kind == RK_VALUE_STRINGS)
            write_bytes(out, rk_operand_string(input->items, i));
        else if (step == 1)
            fprintf(out, "%s(0x%02" PRIx64 ", %s::FromBits())", type, code, type);
        else
            fprintf(out, "%s(%" PRId64 ", %" PRId64 ")", type, code,
                    i + 1 < count ? rk_load(tensor.dtype, tensor.data, i + 1).sint : 0);
    }
    fprintf(out, "%c%s\n", is_fill ? ')' : '}', end);
}

static void write_sequence(FILE *out, const char *method, const char *name, int32_t type,
                           const rk_argument *input) {
    fprintf(out, "  {\n    SeqTensors<%s> sequence;\n", type_name(type));
    for (size_t i = 0; input && i < input->count; i++) {
        rk_tensor tensor = rk_dlpack_to(&input->items[i].tensor);
        fputs("    sequence.AddTensor({", out);
        rk_write_ints(out, RK_C, tensor.shape.dims, (size_t)tensor.shape.rank);
        fputs("}, ", out);
        write_values(out, &tensor);
        fputs(");\n", out);
    }
    fprintf(out, "    test.%s(\"%s\", sequence);\n  }\n", method, name);
}

static void write_tensor_attr(FILE *out, const Onnx__AttributeProto *attr) {
    fprintf(out, "  {\n    ONNX_NAMESPACE::TensorProto value;\n    value.set_data_type(%d);  // %s\n",
            attr->t->data_type, rk_dtype_name((rk_dtype)attr->t->data_type));
    for (size_t axis = 0; axis < attr->t->n_dims; axis++)
        fprintf(out, "    value.add_dims(%" PRId64 ");\n", attr->t->dims[axis]);
    fputs("    value.set_raw_data(\"", out);
    for (size_t i = 0; i < attr->t->raw_data.len; i++)
        fprintf(out, "\\x%02x", attr->t->raw_data.data[i]);
    fprintf(out, "\", %zu);\n    test.AddAttribute(", attr->t->raw_data.len);
    rk_write_string(out, RK_C, attr->name);
    fputs(", value);\n  }\n", out);
}

static void write_attr(FILE *out, const rk_attr *attr) {
    const char *type = attr->kind == RK_ATTR_INT     ? "int64_t"
                       : attr->kind == RK_ATTR_FLOAT ? "float"
                                                     : "std::string";
    fprintf(out, attr->is_list ? "  test.AddAttribute(" : "  test.AddAttribute<%s>(", type);
    rk_write_string(out, RK_C, attr->name);
    fprintf(out, attr->is_list ? ", std::vector<%s>{" : ", ", type);
    for (size_t i = 0; i < attr->count; i++) {
        fputs(i ? ", " : "", out);
        if (attr->kind == RK_ATTR_STRING)
            rk_write_string(out, RK_C, attr->strings[i]);
        else if (attr->kind == RK_ATTR_FLOAT)
            write_value(out, RK_FLOAT32, (rk_scalar){.real = (float)attr->floats[i]});
        else
            write_value(out, RK_INT64, (rk_scalar){.sint = attr->ints[i]});
    }
    fputs(attr->is_list ? "});\n" : ");\n", out);
}

/* OpTester wants a dtype even for a value that the case does not hold. The candidates, in order: an input of
 * the same type group, an attribute, and the first that the schema allows. */
static int32_t infer_type(const rk_ort_model *model, const rk_input_schema *port) {
    const rk_request *request = model->request;
    uint32_t allowed = port ? port->dtypes : 0;
    for (rk_value_kind kind = 0; port && kind < RK_VALUE_KIND_END; kind++)
        if (rk_value_kind_in(kind, port->kinds) && rk_value_forms[kind].number)
            allowed |= 1U << rk_value_forms[kind].number;
    allowed = allowed ? allowed : RK_REALS;
    for (size_t i = 0; i < request->input_count; i++) {
        const rk_input_schema *input = rk_ort_schema_input(model->schema, i);
        if (rk_ort_is_given(&request->inputs[i]) &&
            (!port || (port->type_group && input && input->type_group == port->type_group)))
            return rk_ort_input_type(request, i);
    }
    for (size_t i = 0; i < model->node.n_attribute; i++) {
        const rk_attr *attr = &model->attrs[i];
        int32_t type = attr->kind == RK_ATTR_TENSOR ? (int32_t)attr->tensor->dtype
                                                    : rk_ort_attr_type(model->schema, attr);
        if (allowed >> type & 1)
            return type;
    }
    return __builtin_ctz(allowed);
}

static void write_inputs(FILE *out, const rk_ort_model *model) {
    for (size_t i = 0; i < model->request->input_count; i++) {
        const rk_argument *input = &model->request->inputs[i];
        const char *name = rk_ort_shown_name(model, i),
                   *end = rk_ort_is_constant(input) ? ", /*is_initializer=*/true);" : ");";
        if (input->kind == RK_VALUE_SEQUENCE) {
            write_sequence(out, "AddSeqInput", name, rk_ort_input_type(model->request, i), input);
        } else if (input->kind) {
            write_other_tensor(out, name, input, end);
        } else if (input->count) {
            rk_tensor tensor = rk_dlpack_to(&input->items->tensor);
            write_tensor(out, "AddInput", name, &tensor, end);
        } else {
            fprintf(out, "  test.AddOptionalInputEdge<%s>();\n",
                    type_name(infer_type(model, rk_ort_schema_input(model->schema, i))));
        }
    }
}

static bool gives_sequence(const rk_ort_model *model, size_t index) {
    const rk_input_schema *port = rk_ort_schema_output(model->schema, index);
    return port && port->kinds & RK_VALUES(SEQUENCE) &&
           (port->kinds == RK_VALUES(SEQUENCE) ||
            (model->request->input_count && model->request->inputs->kind == RK_VALUE_SEQUENCE));
}

/* It has no optionals, and checks no result that is a sequence or coded. */
static bool can_be_said(const rk_ort_model *model, const rk_expectation *expectation) {
    for (size_t i = 0; i < model->request->input_count; i++)
        if (rk_ort_is_container(&model->request->inputs[i]) &&
            (model->request->inputs[i].kind != RK_VALUE_SEQUENCE ||
             rk_ort_input_type(model->request, i) == RK_BOOL))
            return false;
    const rk_input_schema *first = rk_ort_schema_output(model->schema, 0);
    if (first && first->kinds & RK_VALUES(OPTIONAL) && !(first->kinds & RK_VALUES(DENSE)))
        return false;
    return !expectation ||
           !(gives_sequence(model, 0) ||
             (expectation->tensor.dtype.bits == 8 && rk_ort_types_in(model->request) >> RK_BFLOAT16 > 1));
}

static void write_tolerance(FILE *out, const char *kind, const char *name, double value) {
    fprintf(out, "  test.SetOutput%sErr(\"%s\", ", kind, name);
    write_value(out, RK_FLOAT32, (rk_scalar){.real = (float)value});
    fputs(");\n", out);
}

/* OpTester allows absolute + relative x |expected|, and its default for either could hide the fault. The two
 * share the wrong element's tolerance, so that greater elements get more. */
static void write_expected(FILE *out, const char *name, const rk_expectation *expectation) {
    const double most_relative = 1e-2;
    rk_tensor given = rk_dlpack_to(&expectation->tensor), expected = dense_copy(&given);
    write_tensor(out, "AddOutput", name, &expected, ");");
    double size = expectation->element >= 0 && rk_dtype_in(expected.dtype, RK_FLOATS)
                      ? fabs(rk_load(expected.dtype, expected.data, expectation->element).real)
                      : NAN;
    if (isfinite(size)) {
        double relative = size > 0 ? fmin(expectation->tolerance / size / 2, most_relative) : most_relative;
        write_tolerance(out, "Abs", name, expectation->tolerance - relative * size);
        write_tolerance(out, "Rel", name, relative);
    }
    free(expected.data);
}

/* OpTester compares all outputs or none, so one among several takes a verifier of its own. */
static void write_verifier(FILE *out, const rk_expectation *expectation) {
    rk_tensor expected = rk_dlpack_to(&expectation->tensor);
    fprintf(out,
            "  test.SetCustomOutputVerifier([](const std::vector<OrtValue>& fetches, const std::string&) {\n"
            "    const Tensor& actual = fetches[%zu].Get<Tensor>();\n"
            "    ASSERT_EQ(actual.Shape(), TensorShape(std::vector<int64_t>{",
            expectation->output);
    rk_write_ints(out, RK_C, expected.shape.dims, (size_t)expected.shape.rank);
    fputs("}));\n", out);
    if (expectation->element >= 0) {
        fprintf(out,
                "    EXPECT_THAT(static_cast<double>(actual.Data<%s>()[%" PRId64
                "]), testing::NanSensitiveDoubleNear(",
                type_name((int32_t)expected.dtype), expectation->element);
        rk_write_element(out, RK_C, &expected, expectation->element);
        fputs(", ", out);
        write_value(out, RK_FLOAT64, (rk_scalar){.real = expectation->tolerance});
        fputs("));\n", out);
    }
    fputs("  });\n", out);
}

static void write_outputs(FILE *out, const rk_ort_model *model, const rk_expectation *expectation) {
    if (expectation && model->node.n_output == 1) {
        write_expected(out, model->node.output[0], expectation);
        return;
    }
    fputs(expectation
              ? "  // These only name the outputs; the verifier checks one.\n"
              : "  // These only name the outputs. If the fix rejects the input, expect kExpectFailure.\n",
          out);
    fputs(model->request->static_shapes ? NO_SHAPES : "", out);
    for (size_t i = 0; i < model->node.n_output; i++) {
        if (rk_ort_omits(model->request, i)) {
            fputs("  test.AddOptionalOutputEdge<float>();\n", out);
            continue;
        }
        int32_t type = infer_type(model, rk_ort_schema_output(model->schema, i));
        if (gives_sequence(model, i))
            write_sequence(out, "AddSeqOutput", model->node.output[i], type, NULL);
        else
            fprintf(out, "  test.AddOutput<%s>(\"%s\", {0}, {});\n", type_name(type), model->node.output[i]);
    }
    if (expectation)
        write_verifier(out, expectation);
    else
        fputs("  test.SetCustomOutputVerifier([](const std::vector<OrtValue>&, const std::string&) {});\n",
              out);
}

rk_status rk_ort_add_gtest(const rk_ort_model *model, const rk_expectation *expectation, rk_files *files,
                           rk_message *message) {
    if (!can_be_said(model, expectation))
        return RK_OK;
    rk_form form = {0};
    const Onnx__NodeProto *node = &model->node;
    for (const char *at = node->op_type; *at; at++)
        if (isalpha((unsigned char)*at) || (at > node->op_type && isdigit((unsigned char)*at)))
            fputc(*at, rk_form_field(&form, "suite"));
    FILE *out = rk_form_field(&form, "operator");
    rk_write_string(out, RK_C, node->op_type);
    fprintf(out, ", %" PRId64, model->opset);
    if (node->domain) {
        fputs(", ", out);
        rk_write_string(out, RK_C, node->domain);
    }
    out = rk_form_field(&form, "arguments");
    fputs(model->request->static_shapes ? "" : NO_SHAPES, out);
    for (size_t i = 0; i < node->n_attribute; i++) {
        if (model->attrs[i].kind == RK_ATTR_TENSOR)
            write_tensor_attr(out, node->attribute[i]);
        else
            write_attr(out, &model->attrs[i]);
    }
    write_inputs(out, model);
    write_outputs(out, model, expectation);
    fprintf(rk_form_field(&form, "threads"), "%d", model->request->threads);
    fputs(model->request->unoptimized ? "Default" : "MaxLevel", rk_form_field(&form, "level"));
    return rk_form_add(&form, "repro_test.cc", files, message);
}
