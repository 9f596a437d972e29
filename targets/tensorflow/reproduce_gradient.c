#include "reproduce_gradient.h"

#include <rankle/names.h>

#define TAKEN "tf np function inputs weights tracked dense gradients"

/* Operators with outputs that are only there for the gradient's sake, or that it takes for constants. */
static const struct {
    const char *operators, *outputs;
} tracked[] = {
    {"FusedBatchNorm* CTCLoss* SparseSoftmaxCrossEntropyWithLogits", "0"},
    {"FusedBatchNormGrad*", "0, 1, 2"},
    {"LSTMBlockCell BlockLSTM BlockLSTMV2", "1, 6"},
    {"GRUBlockCell", "3"},
};

FILE *rk_tf_stream_for_input(rk_form *form, const rk_request *request, size_t input, const char *name) {
    size_t first = 0;
    for (size_t i = 0; i < input; i++)
        first += request->inputs[i].count;
    const rk_argument *argument = &request->inputs[input];
    bool is_variable = false;
    for (size_t i = 0; request->derivative.mode && i < argument->count; i++)
        if (rk_differentiates(&request->derivative, first + i)) {
            rk_form_differentiate(form, name, TAKEN, argument->is_list ? (int64_t)i : -1);
            is_variable = true;
        }
    if (!is_variable)
        return rk_form_field(form, "arguments");
    FILE *inputs = rk_form_field(form, "inputs");
    rk_write_variable(rk_form_field(form, "arguments"), name, TAKEN);
    fputs(ftell(inputs) ? "\n" : "", inputs);
    rk_write_variable(inputs, name, TAKEN);
    fputs(" = ", inputs);
    return inputs;
}

static bool is_double(const rk_request *request) {
    for (size_t i = 0; i < request->input_count; i++)
        for (size_t k = 0; k < request->inputs[i].count; k++) {
            rk_dtype part = rk_dtype_part(rk_dlpack_dtype(&request->inputs[i].items[k].tensor));
            if (rk_dtype_in(part, RK_FLOATS) && part != RK_FLOAT64)
                return false;
        }
    return true;
}

static rk_status write_exact(rk_form *form, const rk_request *request, const rk_expectation *expectation,
                             const rk_files *files, rk_message *message) {
    static const char *const stems[] = {[RK_UNRECORDED] = "gradient_results.py",
                                        [RK_RECORDING] = "gradient_results.py",
                                        [RK_REVERSE_MODE] = "gradient_reverse.py",
                                        [RK_FORWARD_MODE] = "gradient_forward.py",
                                        [RK_SECOND_ORDER] = "gradient_second.py"};
    const char *outputs = NULL;
    for (size_t i = 0; i < sizeof tracked / sizeof *tracked; i++)
        outputs = rk_operator_in(tracked[i].operators, request->op) ? tracked[i].outputs : outputs;
    fprintf(rk_form_field(form, "is_tracked"),
            outputs ? "i in [%s]" : "y.dtype.is_floating or y.dtype.is_complex%s", outputs ? outputs : "");
    RK_TRY(rk_form_write_from(&(rk_form){0}, files->folder, stems[request->derivative.mode],
                              rk_form_field(form, "steps"), message));
    if (!expectation)
        return RK_OK;
    fputs("# The expected value is from finite differences.", rk_form_field(form, "source"));
    return rk_form_write_check(&(rk_form){0}, expectation, files, rk_form_field(form, "check"), message);
}

rk_status rk_tf_add_gradient_script(rk_form *form, const rk_request *request, bool is_plain,
                                    const rk_expectation *expectation, rk_files *files, rk_message *message) {
    char name[32] = "repro.py";
    if (is_plain && (request->derivative.mode != RK_REVERSE_MODE || (expectation && !is_double(request)))) {
        rk_form_discard(form);
        return RK_OK;
    }
    if (is_plain)
        snprintf(name, sizeof name, RK_PLAINER_SCRIPT, 1U);
    rk_status status = is_plain ? RK_OK : write_exact(form, request, expectation, files, message);
    RK_TRY(rk_form_add_from(form, files->folder, is_plain ? "gradcheck.py" : "gradient.py", name, files,
                            message));
    return status;
}
