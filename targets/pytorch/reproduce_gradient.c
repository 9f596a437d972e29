/* repro.py for a derivative: the calls that autograd.cc makes, and as plainer forms PyTorch's own check. */
#include "derivatives.h"
#include "reproduce.h"

#include <rankle/loaded.h>
#include <rankle/source.h>

/* Numbered as rk_form_add_script does. */
typedef enum style { EXACT, PUBLIC_CHECK, OPERATOR_CHECK, STYLE_END } style;

static const struct mode {
    const char *stem, *checker, *options;
} modes[] = {
    [RK_UNRECORDED] = {"gradient_results.py", NULL, NULL},
    [RK_RECORDING] = {"gradient_results.py", NULL, NULL},
    [RK_REVERSE_MODE] = {"gradient_reverse.py", "gradcheck", ""},
    [RK_FORWARD_MODE] = {"gradient_forward.py", "gradcheck",
                         ", check_forward_ad=True, check_backward_ad=False"},
    [RK_SECOND_ORDER] = {"gradient_second.py", "gradgradcheck", ""},
};

/* `text` has a $ for each use of the parameter's variable. */
static void write_with(FILE *out, const char *text, const rk_torch_parameter *parameter) {
    for (; *text; text++)
        if (*text == '$')
            rk_write_variable(out, parameter->name, RK_TORCH_TAKEN);
        else
            fputc(*text, out);
}

/* False if gradcheck would not take the inputs as they are. */
static bool write_function(rk_form *form, const rk_torch_binding *binding, const rk_derivative *derivative) {
    bool is_double = true;
    for (size_t at = 0, tensors = 0; at < binding->op->parameter_count; at++) {
        const rk_torch_parameter *parameter = &binding->op->parameters[at];
        const rk_argument *input = binding->values[at].input;
        bool is_parameter = false;
        for (size_t i = 0; input && i < input->count; i++) {
            const DLTensor *tensor = &input->items[i].tensor;
            if (!tensor->dtype.bits || !rk_differentiates(derivative, tensors++))
                continue;
            rk_form_differentiate(form, parameter->name, RK_TORCH_TAKEN,
                                  parameter->is_list ? (int64_t)i : -1);
            is_parameter = !parameter->is_list;
            is_double &= rk_dtype_part(rk_dlpack_dtype(tensor)) == RK_FLOAT64;
        }
        FILE *body = rk_form_field(form, "body");
        if (input && rk_torch_is_hermitian(binding->op, at) && input->items->tensor.ndim > 1)
            write_with(body, "    $ = ($ + $.mH) / 2\n", parameter);
        if (!input || !parameter->written)
            continue;
        write_with(body, parameter->is_list ? "    $ = [x.clone() for x in $]\n" : "    $ = $.clone()\n",
                   parameter);
        if (!is_parameter)
            write_with(rk_form_field(form, "defaults"), ", $=$", parameter);
    }
    return is_double;
}

/* False if there is no such style of call. */
static bool write_result(FILE *out, const rk_torch_binding *binding, style style) {
    const rk_torch_operator *op = binding->op;
    fputs(binding->seed ? "    torch.manual_seed(0)\n    " : "    ", out);
    fputs(op->return_count ? "return " : "", out);
    if (style == PUBLIC_CHECK)
        return op->return_count && rk_torch_write_public_call(out, binding);
    rk_torch_write_function(out, op);
    fputc('(', out);
    rk_torch_write_arguments(out, binding);
    fputs(op->return_count ? ")" : ")\n    return [", out);
    for (size_t i = 0; !op->return_count && i < op->parameter_count; i++)
        if (op->parameters[i].written && binding->values[i].input)
            write_with(out, op->parameters[i].is_list ? "*$, " : "$, ", &op->parameters[i]);
    fputs(op->return_count ? "" : "]", out);
    return true;
}

static rk_status write_exact(rk_form *form, const rk_derivative *derivative,
                             const rk_expectation *expectation, const rk_files *files, rk_message *message) {
    static const char *const layouts[] = {[RK_COTANGENT_CONTIGUOUS] = "",
                                          [RK_COTANGENT_STRIDED] = "strided",
                                          [RK_COTANGENT_EXPANDED] = "expanded"};
    static const char *const definitions[] = {
        [RK_COTANGENT_CONTIGUOUS] = "",
        [RK_COTANGENT_STRIDED] =
            ("\n\ndef strided(x):\n    spread = x.new_zeros([*reversed(x.shape), 2])[..., 0]\n"
             "    return spread.permute([*reversed(range(x.dim()))]).copy_(x)\n"),
        [RK_COTANGENT_EXPANDED] = "\n\ndef expanded(x):\n    return x.as_strided(x.shape, [0] * x.dim())\n"};
    rk_form steps = {0};
    fprintf(rk_form_field(&steps, "cotangent"), derivative->layout ? "%s(%s)" : "%s%s",
            layouts[derivative->layout], "weights(y, 1 + 16 * i)");
    fputs(derivative->mode == RK_RECORDING ? ".requires_grad_()" : "", rk_form_field(&steps, "recording"));
    fputs(definitions[derivative->layout], rk_form_field(form, "layout"));
    RK_TRY(rk_form_write_from(&steps, files->folder, modes[derivative->mode].stem,
                              rk_form_field(form, "steps"), message));
    if (!expectation)
        return RK_OK;
    rk_form check = {0};
    fprintf(rk_form_field(&check, "tensor"), "result[%zu]", expectation->output);
    fputs(derivative->mode == RK_RECORDING ? "# The expected value is that without autograd."
                                           : "# The expected value is from finite differences.",
          rk_form_field(form, "source"));
    return rk_form_write_check(&check, expectation, files, rk_form_field(form, "check"), message);
}

static rk_status add_script(const rk_torch_binding *binding, const rk_request *request, style style,
                            const rk_expectation *expectation, rk_files *files, rk_message *message) {
    const struct mode *mode = &modes[request->derivative.mode];
    rk_form form = {0};
    rk_write_loading(rk_form_field(&form, "loading"), "torch.ops.load_library(", ")");
    if (request->threads > 1)
        fprintf(rk_form_field(&form, "threads"), "torch.set_num_threads(%d)", request->threads);
    rk_torch_write_inputs(rk_form_field(&form, "inputs"), binding);
    bool is_double = write_function(&form, binding, &request->derivative);
    bool is_written = write_result(rk_form_field(&form, "body"), binding, style);
    rk_status status = RK_OK;
    char name[32] = "repro.py";
    if (style == EXACT) {
        status = write_exact(&form, &request->derivative, expectation, files, message);
    } else if (mode->checker && is_written && (is_double || !expectation)) {
        fputs(mode->checker, rk_form_field(&form, "checker"));
        fputs(mode->options, rk_form_field(&form, "options"));
        snprintf(name, sizeof name, RK_PLAINER_SCRIPT, style);
    } else {
        rk_form_discard(&form);
        return RK_OK;
    }
    RK_TRY(rk_form_add_from(&form, files->folder, style == EXACT ? "gradient.py" : "gradcheck.py", name,
                            files, message));
    return status;
}

rk_status rk_torch_reproduce_gradient(const rk_torch_binding *binding, const rk_request *request,
                                      const rk_expectation *expectation, rk_files *files,
                                      rk_message *message) {
    for (style style = EXACT; style < STYLE_END; style++)
        RK_TRY(add_script(binding, request, style, expectation, files, message));
    return RK_OK;
}
