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
        if (!request->inputs[i].count)
            continue;
        const char *name = rk_ort_input_name(request, i);
        rk_tensor tensor = rk_dlpack_to(&request->inputs[i].items->tensor);
        FILE *out = rk_form_field(form, "arrays");
        fprintf(out, "x%zu = ", i);
        write_array(out, &tensor);
        fputc('\n', out);
        if (request->inputs[i].items->constant) {
            out = next_item(form, "initializers");
            fprintf(out, "onnx.numpy_helper.from_array(x%zu, ", i);
            rk_write_string(out, RK_PYTHON, name);
            fputc(')', out);
            constants = true;
            continue;
        }
        feeds = true;
        out = next_item(form, "feeds");
        rk_write_string(out, RK_PYTHON, name);
        fprintf(out, ": x%zu", i);
        out = rk_form_field(form, "inputs");
        fputs("\n        helper.make_tensor_value_info(", out);
        rk_write_string(out, RK_PYTHON, name);
        fputs(", ", out);
        write_onnx_type(out, tensor.dtype);
        fprintf(out, request->static_shapes ? ", x%zu.shape)," : ", None),", i);
    }
    fputs(feeds ? "\n    " : "", rk_form_field(form, "inputs"));
    return constants || !feeds;
}

static void write_attr_value(FILE *out, const rk_schema *schema, const rk_attr *attr) {
    if (attr->kind == RK_ATTR_TENSOR) {
        fputs("onnx.numpy_helper.from_array(", out);
        write_array(out, attr->tensor);
        fputc(')', out);
        return;
    }
    rk_dtype dtype = rk_ort_attr_dtype(schema, attr);
    if (dtype)
        write_onnx_type(out, dtype);
    else
        rk_write_python_attr(out, attr);
}

/* A name that the schema does not vouch for may be any text, and so is written as a string. */
static bool is_keyword(const rk_schema *schema, const rk_attr *attr) {
    return attr->count && rk_ort_schema_attr(schema, attr->name);
}

static void write_attr_statement(FILE *out, const char *variable, const rk_schema *schema,
                                 const rk_attr *attr) {
    if (!attr->count) {
        fprintf(out, "%s.attribute.add(name=", variable);
        rk_write_string(out, RK_PYTHON, attr->name);
        fprintf(out, ", type=onnx.AttributeProto.%s)\n",
                attr->kind == RK_ATTR_INT     ? "INTS"
                : attr->kind == RK_ATTR_FLOAT ? "FLOATS"
                                              : "STRINGS");
        return;
    }
    fprintf(out, "%s.attribute.append(helper.make_attribute(", variable);
    rk_write_string(out, RK_PYTHON, attr->name);
    fputs(", ", out);
    write_attr_value(out, schema, attr);
    fputs("))\n", out);
}

static void write_names(FILE *out, const char *const *names, size_t count) {
    fputc('[', out);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", out);
        rk_write_string(out, RK_PYTHON, names[i]);
    }
    fputc(']', out);
}

static void write_node(FILE *out, const char *variable, const rk_node *node, const Onnx__NodeProto *proto) {
    const rk_schema *schema = rk_ort_schema_find(node->op, node->opset);
    fprintf(out, "%s = helper.make_node(", variable);
    rk_write_string(out, RK_PYTHON, proto->op_type);
    fputs(", ", out);
    write_names(out, (const char *const *)proto->input, proto->n_input);
    fputs(", ", out);
    write_names(out, (const char *const *)proto->output, proto->n_output);
    if (proto->name) {
        fputs(", name=", out);
        rk_write_string(out, RK_PYTHON, proto->name);
    }
    if (proto->domain) {
        fputs(", domain=", out);
        rk_write_string(out, RK_PYTHON, proto->domain);
    }
    for (size_t i = 0; i < node->attr_count; i++)
        if (is_keyword(schema, &node->attrs[i])) {
            fprintf(out, ", %s=", node->attrs[i].name);
            write_attr_value(out, schema, &node->attrs[i]);
        }
    fputs(")\n", out);
    for (size_t i = 0; i < node->attr_count; i++)
        if (!is_keyword(schema, &node->attrs[i]))
            write_attr_statement(out, variable, schema, &node->attrs[i]);
}

static void write_graph(rk_form *form, const rk_ort_model *model) {
    const rk_graph *graph = &model->graph;
    for (size_t i = 0; i < graph->node_count; i++) {
        char variable[32] = "node";
        if (graph->node_count > 1)
            snprintf(variable, sizeof variable, "node%zu", i);
        fputs(variable, next_item(form, "node_names"));
        write_node(rk_form_field(form, "nodes"), variable, &graph->nodes[i], model->proto->graph->node[i]);
    }
    write_names(rk_form_field(form, "results"), graph->results, graph->result_count);
    for (size_t i = 0; i < model->proto->n_opset_import; i++) {
        const Onnx__OperatorSetIdProto *opset = model->proto->opset_import[i];
        FILE *out = next_item(form, "opsets");
        fputs("helper.make_opsetid(", out);
        rk_write_string(out, RK_PYTHON, opset->domain ? opset->domain : "");
        fprintf(out, ", %" PRId64 ")", opset->version);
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
    if (write_inputs(&form, model)) {
        fputs("import resource", rk_form_field(&form, "resource"));
        fputs("print(\"peak memory after loading:\", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // "
              "1024, \"MiB\")",
              rk_form_field(&form, "peak"));
    }
    write_graph(&form, model);
    fprintf(rk_form_field(&form, "ir_version"), "%d", RK_ONNX_IR_VERSION);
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
    /* The library returns nothing for an omitted output. */
    rk_expectation fetched = expectation ? *expectation : (rk_expectation){0};
    for (size_t i = 0; expectation && i < expectation->output && i < request->outputs; i++)
        fetched.output -= rk_ort_omits(request, i);
    expectation = expectation ? &fetched : NULL;
    rk_status status = add_script(&model, expectation, files, message);
    /* OpTester runs one node. */
    if (status == RK_OK && !request->graph)
        status = rk_ort_add_gtest(&model, expectation, files, message);
    if (status == RK_OK)
        files->add(files, "model.onnx", model.bytes, model.size);
    rk_ort_model_free(&model);
    return status;
}
