#include "reproduce.h"

#include "schemas.h"

#include <rankle/loaded.h>
#include <rankle/names.h>
#include <rankle/source.h>

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* The forms of the script, numbered as rk_form_add_script does. */
typedef enum style { EXACT, DEFAULT_SESSION, NO_ARENA, STYLE_END } style;

static bool lacks_onnx(void) {
    return !rk_ort_python_has(RK_ORT_ONNX);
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
    const rk_schema *schema = model->request->graph || lacks_onnx() ? NULL : model->schema;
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
            "constants feeds graph helper inputs model node np onnx options ort outputs resource session");
}

/* NumPy gives an empty array a byte of its own, which would hide a read of one byte. */
static void write_feed(FILE *out, const rk_argument *input, style style) {
    if (style != EXACT || input->kind || input->items->bytes || input->items->tensor.dtype.bits > 8) {
        rk_ort_write_input(out, input);
        return;
    }
    const DLTensor *tensor = &input->items->tensor;
    fputs("np.ndarray([", out);
    rk_write_ints(out, RK_PYTHON, tensor->shape, (size_t)tensor->ndim);
    fprintf(out, "], \"%s\", np.zeros(1), offset=8)  # empty, at the end of its buffer",
            rk_dtype_name(rk_dlpack_dtype(tensor)));
}

static rk_value_kinds fed_kinds(const rk_request *request) {
    rk_value_kinds kinds = 0;
    for (size_t i = 0; i < request->input_count; i++)
        kinds |= (rk_value_kinds)rk_ort_is_fed(&request->inputs[i]) << request->inputs[i].kind;
    return kinds;
}

/* The type of an array of numbers follows from the array. */
static bool spells_types(const rk_request *request) {
    return fed_kinds(request) & (RK_CONTAINER_VALUES | RK_VALUES(STRINGS));
}

static void write_declarations(rk_form *form, const rk_ort_model *model) {
    const rk_request *request = model->request;
    bool is_spelt = spells_types(request);
    Onnx__ValueInfoProto *const *declared = model->proto->graph->input;
    if (!is_spelt)
        fprintf(rk_form_field(form, "inputs"),
                "helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(x.dtype), %s) for n, x in "
                "feeds.items()",
                request->graph           ? "shapes[n]"
                : request->static_shapes ? "x.shape"
                                         : "None");
    FILE *shapes = request->graph && !is_spelt ? rk_form_field(form, "shapes") : NULL;
    if (shapes)
        fputs("shapes = {", shapes);
    for (size_t i = 0, count = 0; i < request->input_count; i++) {
        if (!rk_ort_is_fed(&request->inputs[i]))
            continue;
        const Onnx__TypeProto *type = declared[count++]->type;
        if (is_spelt) {
            rk_ort_write_declaration(next_item(form, "inputs"), rk_ort_shown_name(model, i), type);
        } else if (shapes) {
            fputs(count > 1 ? ", " : "", shapes);
            rk_write_string(shapes, RK_PYTHON, rk_ort_shown_name(model, i));
            fputs(": ", shapes);
            rk_ort_write_declared_shape(shapes, type->tensor_type->shape);
        }
    }
    if (shapes)
        fputc('}', shapes);
}

static void write_inputs(rk_form *form, const rk_ort_model *model, style style) {
    const rk_request *request = model->request;
    FILE *constants = rk_form_field(form, "constants");
    for (size_t i = 0; i < request->input_count; i++) {
        if (!rk_ort_is_given(&request->inputs[i]))
            continue;
        const char *name = rk_ort_shown_name(model, i);
        FILE *out = rk_form_field(form, "arrays");
        write_variable(out, model, i);
        fputs(" = ", out);
        write_feed(out, &request->inputs[i], style);
        fputc('\n', out);
        if (rk_ort_is_constant(&request->inputs[i])) {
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
    write_declarations(form, model);
}

/* An older package onnx has no name for a newer dtype. */
static int32_t named_type(const rk_schema *schema, const rk_attr *attr) {
    int32_t type = rk_ort_attr_type(schema, attr);
    return type <= RK_BFLOAT16 || rk_ort_python_has(RK_ORT_ML_DTYPES) ? type : 0;
}

static void write_attr_value(FILE *out, const rk_schema *schema, const rk_attr *attr) {
    if (attr->kind == RK_ATTR_TENSOR) {
        fputs("numpy_helper.from_array(", out);
        rk_ort_write_array(out, attr->tensor);
        fputc(')', out);
        return;
    }
    int32_t type = named_type(schema, attr);
    if (type)
        rk_ort_write_element_type(out, type);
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
    bool has_empty = false, has_dtype = spells_types(model->request),
         has_tensor = model->proto->graph->n_initializer > 0;
    for (const rk_node *node = model->graph.nodes; node < model->graph.nodes + model->graph.node_count;
         node++)
        for (const rk_attr *attr = node->attrs; attr < node->attrs + node->attr_count; attr++) {
            has_empty |= !attr->count;
            has_tensor |= attr->kind == RK_ATTR_TENSOR;
            has_dtype |= named_type(rk_ort_schema_find(node->op, node->opset), attr) != 0;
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
    for (size_t i = 0; lacks_onnx() && i < model->size; i++)
        fprintf(rk_form_field(form, "bytes"), "%02x", ((const uint8_t *)model->bytes)[i]);
}

void rk_ort_write_model(rk_form *form, const rk_ort_model *model) {
    write_model(form, model, EXACT);
}

rk_status rk_ort_write_template(rk_form *form, const rk_files *files, const char *stem, FILE *out,
                                rk_message *message) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.py.in", files->folder, stem);
    return rk_form_write(form, path, out, message);
}

rk_status rk_ort_write_run(rk_form *form, const rk_request *request, bool reads, const rk_files *files,
                           rk_message *message) {
    bool has_array = rk_ort_types_in(request) >> RK_BFLOAT16 & 1, is_fed = false;
    for (size_t i = 0; i < request->input_count; i++)
        if (request->inputs[i].count && rk_ort_numpy_lacks(rk_ort_input_type(request, i))) {
            has_array = true;
            is_fed |= rk_ort_is_fed(&request->inputs[i]);
        }
    bool passes_values = rk_ort_passes_values(request);
    FILE *modules = rk_form_field(form, "modules"), *run = rk_form_field(form, "run");
    fputs(passes_values && reads ? "import ctypes\n" : "", modules);
    fputs(has_array && rk_ort_python_has(RK_ORT_ML_DTYPES) ? "import ml_dtypes\n" : "", modules);
    fputs(passes_values && (reads || is_fed) ? "import onnx\n" : "", modules);
    if (!passes_values) {
        fputs("session.run(None, feeds)", run);
        return RK_OK;
    }
    fprintf(run, "%ssession.run_with_ort_values(None, {n: %s(x) for n, x in feeds.items()})%s",
            reads ? "[from_ort(y) for y in " : "", is_fed ? "to_ort" : "ort.OrtValue.ortvalue_from_numpy",
            reads ? "]" : "");
    FILE *helpers = rk_form_field(form, "helpers");
    if (is_fed)
        RK_TRY(rk_ort_write_template(&(rk_form){0}, files,
                                     fed_kinds(request) & RK_4_BIT_VALUES ? "to_ort_packed" : "to_ort",
                                     helpers, message));
    if (reads)
        RK_TRY(rk_ort_write_template(&(rk_form){0}, files, "from_ort", helpers, message));
    fputs(ftell(helpers) ? "\n" : "", helpers);
    return RK_OK;
}

static bool may_give_sequence(const rk_ort_model *model) {
    const rk_input_schema *output = rk_ort_schema_output(model->schema, 0);
    rk_value_kinds sequences = RK_VALUES(SEQUENCE) | RK_VALUES(OPTIONAL_SEQUENCE);
    return output && output->kinds & sequences && !rk_ort_passes_values(model->request) &&
           (output->kinds == RK_VALUES(SEQUENCE) || fed_kinds(model->request) & sequences);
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
    /* A comparison of two calls is built on the exact form. */
    bool reads = expectation || style == EXACT;
    rk_status checked = rk_ort_write_run(&form, model->request, reads, files, message);
    if (reads && may_give_sequence(model))
        fputs("results = results[0] if isinstance(results[0], list) else results  # a sequence's tensors\n",
              rk_form_field(&form, "check"));
    if (expectation && checked == RK_OK)
        checked =
            rk_form_write_check(&(rk_form){0}, expectation, files, rk_form_field(&form, "check"), message);
    char name[32] = "repro.py";
    if (style != EXACT)
        snprintf(name, sizeof name, RK_PLAINER_SCRIPT, (unsigned)style);
    RK_TRY(rk_form_add_from(&form, files->folder, lacks_onnx() ? "repro_bytes.py" : "repro.py", name, files,
                            message));
    return checked;
}

rk_status rk_ort_reproduce_call(const rk_request *request, const rk_expectation *expectation, rk_files *files,
                                rk_message *message) {
    rk_ort_model model;
    RK_TRY(rk_ort_request_check(request, message));
    if (expectation)
        RK_TRY(rk_ort_result_check(request, rk_dlpack_dtype(&expectation->tensor), message));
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
