/* The reproducer of a graph, which shows its results with and without optimisation. */
#include "reproduce.h"

#include "model.h"

#include <rankle/loaded.h>
#include <rankle/source.h>

#include <inttypes.h>
#include <stdlib.h>

static rk_status write_building(const rk_request *request, rk_files *files, FILE *out, rk_message *message) {
    rk_ort_model model;
    RK_TRY(rk_ort_model_build(&model, request, message));
    rk_form form = {0};
    rk_ort_write_model(&form, &model);
    files->add(files, "model.onnx", model.bytes, model.size);
    rk_ort_model_free(&model);
    return rk_ort_write_template(&form, files, rk_ort_python_has(RK_ORT_ONNX) ? "graph_built" : "graph_bytes",
                                 out, message);
}

/* A real model's inputs are too large to read as literals. */
static rk_status write_loading(const rk_request *request, rk_files *files, FILE *out, rk_message *message) {
    rk_ort_model model;
    RK_TRY(rk_ort_model_of_file(&model, request, message));
    if (model.bytes)
        files->add(files, "model.onnx", model.bytes, model.size);
    rk_form form = {0};
    fputs(model.bytes ? "\"model.onnx\"" : "os.environ[\"" RK_MODEL_VARIABLE "\"]  # too large to copy here",
          rk_form_field(&form, "path"));
    rk_ort_model_free(&model);
    char *values;
    size_t size;
    FILE *file = open_memstream(&values, &size), *feeds = rk_form_field(&form, "feeds");
    for (const rk_argument *input = request->inputs; input < request->inputs + request->input_count;
         input++) {
        fputs(input == request->inputs ? "    " : "\n    ", feeds);
        rk_write_string(feeds, RK_PYTHON, input->name);
        if (input->kind) {
            fputs(": ", feeds);
            rk_ort_write_input(feeds, input);
            fputc(',', feeds);
            continue;
        }
        rk_tensor tensor = rk_dlpack_to(&input->items->tensor);
        int64_t count = rk_shape_count(&tensor.shape);
        fprintf(feeds, ": np.fromfile(\"inputs.bin\", \"%s\", %" PRId64 ", offset=%ld).reshape([",
                rk_dtype_name(tensor.dtype), count, ftell(file));
        rk_write_ints(feeds, RK_PYTHON, tensor.shape.dims, (size_t)tensor.shape.rank);
        fputs("]),", feeds);
        fwrite(tensor.data, rk_dtype_size(tensor.dtype), (size_t)count, file);
    }
    fclose(file);
    files->add(files, "inputs.bin", values, size);
    free(values);
    return rk_ort_write_template(&form, files, "graph_loaded", out, message);
}

static rk_status write_check(const rk_expectation *expectation, rk_files *files, FILE *out,
                             rk_message *message) {
    enum { MOST_SHOWN = 64 };
    rk_tensor expected = rk_dlpack_to(&expectation->tensor);
    rk_form form = {0};
    fprintf(rk_form_field(&form, "output"), "%zu", expectation->output);
    fputs(rk_dtype_name(expected.dtype), rk_form_field(&form, "dtype"));
    rk_write_ints(rk_form_field(&form, "dims"), RK_PYTHON, expected.shape.dims, (size_t)expected.shape.rank);
    int64_t at = expectation->element;
    bool is_whole = rk_shape_count(&expected.shape) <= MOST_SHOWN;
    FILE *values = rk_form_field(&form, "values"), *test = rk_form_field(&form, "test");
    if (is_whole) {
        rk_write_elements(values, RK_PYTHON, &expected);
    } else if (at >= 0) {
        fprintf(rk_form_field(&form, "place"), ", and at element %" PRId64, at);
        rk_write_element(values, RK_PYTHON, &expected, at);
    }
    if (at >= 0 && (rk_dtype_in(expected.dtype, RK_FLOATS) || expectation->tolerance >= 1)) {
        fprintf(test,
                "np.isclose(float(actual.flat[%" PRId64 "]), float(expected[%" PRId64 "]), rtol=0, atol=", at,
                is_whole ? at : 0);
        rk_write_scalar(test, RK_PYTHON, RK_FLOAT64, (rk_scalar){.real = expectation->tolerance});
        fputs(", equal_nan=True)", test);
    } else if (at >= 0) {
        fprintf(test, "actual.flat[%" PRId64 "] == expected[%" PRId64 "]", at, is_whole ? at : 0);
    } else {
        fputs("True", test);
    }
    return rk_ort_write_template(&form, files, "graph_check", out, message);
}

static void write_disabled(FILE *out, const char *list) {
    for (size_t length; list && *list; list += length + (list[length] == ';')) {
        length = strcspn(list, ";");
        char *name = strndup(list, length);
        fputs(", ", out);
        rk_write_string(out, RK_PYTHON, name);
        free(name);
    }
}

rk_status rk_ort_reproduce_graph(const rk_request *request, const rk_expectation *expectation,
                                 rk_files *files, rk_message *message) {
    RK_TRY(rk_ort_request_check(request, message));
    if (expectation)
        RK_TRY(rk_ort_result_check(request, rk_dlpack_dtype(&expectation->tensor), message));
    rk_form form = {0};
    rk_status status = (rk_is_model_file(request->graph) ? write_loading : write_building)(
        request, files, rk_form_field(&form, "model"), message);
    if (status == RK_OK)
        status = rk_ort_write_run(&form, request, true, files, message);
    FILE *check = rk_form_field(&form, "check");
    if (status == RK_OK && expectation)
        status = write_check(expectation, files, check, message);
    else
        fputs("def is_right(results):\n    return True", check);
    rk_write_loading(rk_form_field(&form, "loading"), "    options.register_custom_ops_library(", ")");
    fprintf(rk_form_field(&form, "threads"), "%d", request->threads);
    write_disabled(rk_form_field(&form, "disabled"), request->disabled_passes);
    fputs(request->unoptimized ? "unoptimised" : "run(\"optimised\")", rk_form_field(&form, "results"));
    rk_status added = rk_form_add_from(&form, files->folder, "graph.py", "repro.py", files,
                                       status == RK_OK ? message : NULL);
    return status == RK_OK ? added : status;
}
