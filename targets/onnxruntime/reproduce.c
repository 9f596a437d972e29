#include "reproduce.h"

#include "schemas.h"

#include <rankle/loaded.h>
#include <rankle/names.h>
#include <rankle/source.h>

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* The forms of the script, numbered as rk_form_add_script does. */
typedef enum style { EXACT, DEFAULT_SESSION, NO_ARENA, STYLE_END } style;

static bool lacks_onnx;

void rk_ort_scripts_prepare(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lacks-onnx", folder);
    lacks_onnx = access(path, F_OK) == 0;
}

bool rk_ort_scripts_build_models(void) {
    return !lacks_onnx;
}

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
    for (fputs("TensorProto.", out); *name; name++)
        fputc(toupper(*name), out);
}

/* A field, after a comma if it has an item already. */
static FILE *next_item(rk_form *form, const char *name) {
    FILE *out = rk_form_field(form, name);
    fputs(ftell(out) ? ", " : "", out);
    return out;
}

static bool is_identifier(const char *name) {
    const char *at = name;
    while (isalpha((unsigned char)*at) || (at > name && (*at == '_' || isdigit((unsigned char)*at))))
        at++;
    return at > name && !*at;
}

const char *rk_ort_shown_name(const rk_ort_model *model, size_t index) {
    const rk_schema *schema = model->request->graph || lacks_onnx ? NULL : model->schema;
    const rk_input_schema *input = schema && index < schema->input_count ? &schema->inputs[index] : NULL;
    bool is_own = input && !(input->flags & RK_VARIADIC) && is_identifier(input->name) &&
                  !(strchr("xy", input->name[0]) && isdigit((unsigned char)input->name[1]));
    for (size_t i = 0; is_own && i < schema->input_count; i++)
        is_own = i == index || strcmp(schema->inputs[i].name, input->name) != 0;
    return is_own ? input->name : rk_ort_input_name(model->request, index);
}

static void write_variable(FILE *out, const rk_ort_model *model, size_t index) {
    if (model->request->graph)
        fprintf(out, "x%zu", index);
    else
        rk_write_variable(
            out, rk_ort_shown_name(model, index),
            "constants feeds graph helper inputs model node np options ort outputs resource session");
}

/* NumPy gives an empty array a byte of its own, which would hide a read of one byte. */
static void write_feed(FILE *out, const rk_tensor *tensor, style style) {
    if (style != EXACT || rk_shape_count(&tensor->shape) || rk_dtype_size(tensor->dtype) > 1) {
        write_array(out, tensor);
        return;
    }
    fputs("np.ndarray(", out);
    write_shape(out, &tensor->shape);
    fprintf(out, ", \"%s\", np.zeros(1), offset=8)  # empty, at the end of its buffer",
            rk_dtype_name(tensor->dtype));
}

static void write_inputs(rk_form *form, const rk_ort_model *model, style style) {
    const rk_request *request = model->request;
    FILE *constants = rk_form_field(form, "constants");
    for (size_t i = 0; i < request->input_count; i++) {
        if (!request->inputs[i].count)
            continue;
        const char *name = rk_ort_shown_name(model, i);
        rk_tensor tensor = rk_dlpack_to(&request->inputs[i].items->tensor);
        FILE *out = rk_form_field(form, "arrays");
        write_variable(out, model, i);
        fputs(" = ", out);
        write_feed(out, &tensor, style);
        fputc('\n', out);
        if (request->inputs[i].items->constant) {
            fputs(ftell(constants) ? ", numpy_helper.from_array(" : "constants = [numpy_helper.from_array(",
                  constants);
            write_variable(constants, model, i);
            fputs(", ", constants);
            rk_write_string(constants, RK_PYTHON, name);
            fputc(')', constants);
        } else {
            out = next_item(form, "feeds");
            rk_write_string(out, RK_PYTHON, name);
            fputs(": ", out);
            write_variable(out, model, i);
        }
    }
    fputs(ftell(constants) ? "]" : "", constants);
    fputs(request->static_shapes ? "x.shape" : "None", rk_form_field(form, "shape"));
}

static void write_attr_value(FILE *out, const rk_schema *schema, const rk_attr *attr) {
    if (attr->kind == RK_ATTR_TENSOR) {
        fputs("numpy_helper.from_array(", out);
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
    return attr->count && rk_ort_schema_attr(schema, attr->name) && is_identifier(attr->name) &&
           !rk_is_python_keyword(attr->name) &&
           !rk_name_in("doc_string domain inputs name op_type outputs overload", attr->name);
}

static void write_attr_statement(FILE *out, const char *variable, const rk_schema *schema,
                                 const rk_attr *attr) {
    if (!attr->count) {
        fprintf(out, "%s.attribute.add(name=", variable);
        rk_write_string(out, RK_PYTHON, attr->name);
        fprintf(out, ", type=AttributeProto.%s)\n",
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

static void write_node(FILE *out, const char *variable, const rk_ort_model *model, size_t index) {
    const rk_node *node = &model->graph.nodes[index];
    const Onnx__NodeProto *proto = model->proto->graph->node[index];
    const char *inputs[proto->n_input + 1];
    for (size_t i = 0; i < proto->n_input; i++)
        inputs[i] =
            model->request->graph || !*proto->input[i] ? proto->input[i] : rk_ort_shown_name(model, i);
    const rk_schema *schema = rk_ort_schema_find(node->op, node->opset);
    fprintf(out, "%s = helper.make_node(", variable);
    rk_write_string(out, RK_PYTHON, proto->op_type);
    fputs(", ", out);
    write_names(out, inputs, proto->n_input);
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

static void write_results(rk_form *form, const rk_graph *graph) {
    FILE *arguments = rk_form_field(form, "graph_arguments");
    if (graph->result_count == 1) {
        fputs("[helper.make_empty_tensor_value_info(", arguments);
        rk_write_string(arguments, RK_PYTHON, graph->results[0]);
        fputs(")]", arguments);
    } else {
        FILE *out = rk_form_field(form, "outputs");
        fputs("outputs = [helper.make_empty_tensor_value_info(n) for n in ", out);
        write_names(out, graph->results, graph->result_count);
        fputc(']', out);
        fputs("outputs", arguments);
    }
    fputs(ftell(rk_form_field(form, "constants")) ? ", constants" : "", arguments);
}

/* What the script takes from the onnx package. */
static void write_imports(FILE *out, const rk_ort_model *model) {
    bool has_empty = false, has_dtype = false, has_tensor = model->proto->graph->n_initializer > 0;
    for (const rk_node *node = model->graph.nodes; node < model->graph.nodes + model->graph.node_count;
         node++)
        for (const rk_attr *attr = node->attrs; attr < node->attrs + node->attr_count; attr++) {
            has_empty |= !attr->count;
            has_tensor |= attr->kind == RK_ATTR_TENSOR;
            has_dtype |= rk_ort_attr_dtype(rk_ort_schema_find(node->op, node->opset), attr) != RK_NO_DTYPE;
        }
    fprintf(out, "%s%shelper%s", has_empty ? "AttributeProto, " : "", has_dtype ? "TensorProto, " : "",
            has_tensor ? ", numpy_helper" : "");
}

static void write_graph(rk_form *form, const rk_ort_model *model) {
    const rk_graph *graph = &model->graph;
    for (size_t i = 0; i < graph->node_count; i++) {
        char variable[32] = "node";
        if (graph->node_count > 1)
            snprintf(variable, sizeof variable, "node%zu", i);
        fputs(variable, next_item(form, "node_names"));
        write_node(rk_form_field(form, "nodes"), variable, model, i);
    }
    write_results(form, graph);
    for (size_t i = 0; i < model->proto->n_opset_import; i++) {
        const Onnx__OperatorSetIdProto *opset = model->proto->opset_import[i];
        FILE *out = next_item(form, "opsets");
        fputs("helper.make_opsetid(", out);
        rk_write_string(out, RK_PYTHON, opset->domain ? opset->domain : "");
        fprintf(out, ", %" PRId64 ")", opset->version);
    }
}

/* The exact form has the options of session.c. The others have those that the minimiser could not drop. */
static void write_options(rk_form *form, const rk_request *request, style style) {
    bool has_threads = style == EXACT || request->threads > 1;
    if (style == DEFAULT_SESSION && !has_threads && !request->unoptimized && !*rk_loaded_files())
        return;
    FILE *out = rk_form_field(form, "options");
    fputs("options = ort.SessionOptions()\n", out);
    rk_write_loading(out, "options.register_custom_ops_library(", ")");
    if (style != DEFAULT_SESSION)
        fputs("options.enable_cpu_mem_arena = False  # the arena hides faults of memory\n", out);
    if (style == EXACT)
        fputs("options.enable_mem_pattern = False\n", out);
    if (request->unoptimized)
        fputs("options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL\n", out);
    if (has_threads)
        fprintf(out, "options.intra_op_num_threads = %d\n", request->threads);
    fputs("options, ", rk_form_field(form, "options_argument"));
}

static void write_model(rk_form *form, const rk_ort_model *model, style style) {
    write_inputs(form, model, style);
    write_imports(rk_form_field(form, "imports"), model);
    write_graph(form, model);
    fprintf(rk_form_field(form, "ir_version"), "%d", RK_ONNX_IR_VERSION);
    for (size_t i = 0; lacks_onnx && i < model->size; i++)
        fprintf(rk_form_field(form, "bytes"), "%02x", ((const uint8_t *)model->bytes)[i]);
}

void rk_ort_write_model(rk_form *form, const rk_ort_model *model) {
    write_model(form, model, EXACT);
}

static rk_status add_script(const rk_ort_model *model, style style, const rk_expectation *expectation,
                            rk_files *files, rk_message *message) {
    rk_form form = {0};
    write_model(&form, model, style);
    /* Loading folds constants, and an operator with nothing to feed. */
    bool loading_computes = ftell(rk_form_field(&form, "constants")) || !ftell(rk_form_field(&form, "feeds"));
    if (loading_computes && style == EXACT) {
        fputs("import resource", rk_form_field(&form, "resource"));
        fputs("print(\"peak memory after loading:\", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // "
              "1024, \"MiB\")",
              rk_form_field(&form, "peak"));
    }
    write_options(&form, model->request, style);
    rk_status checked = expectation ? rk_form_write_check(&(rk_form){0}, expectation, files,
                                                          rk_form_field(&form, "check"), message)
                                    : RK_OK;
    char name[32] = "repro.py";
    if (style != EXACT)
        snprintf(name, sizeof name, RK_PLAINER_SCRIPT, (unsigned)style);
    RK_TRY(rk_form_add_from(&form, files->folder, lacks_onnx ? "repro_bytes.py" : "repro.py", name, files,
                            message));
    return checked;
}

rk_status rk_ort_reproduce_call(const rk_request *request, const rk_expectation *expectation, rk_files *files,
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
    rk_status status = RK_OK;
    for (style style = EXACT; status == RK_OK && style < STYLE_END; style++)
        status = add_script(&model, style, expectation, files, message);
    /* OpTester runs one node, of the library's own. */
    if (status == RK_OK && !request->graph && !(model.schema && model.schema->flags & RK_LOADED))
        status = rk_ort_add_gtest(&model, expectation, files, message);
    if (status == RK_OK)
        files->add(files, "model.onnx", model.bytes, model.size);
    rk_ort_model_free(&model);
    return status;
}
