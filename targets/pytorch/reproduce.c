/* repro.py: the same call, from Python. */
#include "reproduce.h"

#include <rankle/loaded.h>
#include <rankle/names.h>
#include <rankle/source.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The ways to reach an operator, numbered as rk_form_add_script does. */
typedef enum style { EXACT, FUNCTION, FUNCTIONAL, METHOD, NATIVE_FUNCTION, OPERATOR, STYLE_END } style;

static void write_variable(FILE *out, const rk_torch_parameter *parameter) {
    rk_write_variable(out, parameter->name, RK_TORCH_TAKEN);
}

static void write_ints(FILE *out, const int64_t *values, int count) {
    fputc('[', out);
    rk_write_ints(out, RK_PYTHON, values, (size_t)count);
    fputc(']', out);
}

static void write_nested(FILE *out, const rk_tensor *tensor) {
    const rk_shape *shape = &tensor->shape;
    for (int64_t position = 0, count = rk_shape_count(shape); position < count; position++) {
        if (position)
            fputs(position % 12 ? ", " : ",\n        ", out);
        for (int axis = 0; axis < shape->rank; axis++)
            if (position % rk_shape_product(shape, axis, shape->rank) == 0)
                fputc('[', out);
        rk_write_element(out, RK_PYTHON, tensor, position);
        for (int axis = 0; axis < shape->rank; axis++)
            if ((position + 1) % rk_shape_product(shape, axis, shape->rank) == 0)
                fputc(']', out);
    }
}

/* torch.full refuses a number just beyond the dtype's range, as the shortest form of its greatest can be. */
static bool suits_full(const rk_tensor *tensor) {
    double value = rk_scalar_to_real(tensor->dtype, rk_load(tensor->dtype, tensor->data, 0));
    return !rk_dtype_in(tensor->dtype, RK_COMPLEX) && fabs(value) < rk_dtype_huge(RK_FLOAT16);
}

void rk_torch_write_tensor(FILE *out, const rk_tensor *tensor) {
    const rk_shape *shape = &tensor->shape;
    int64_t count = rk_shape_count(shape);
    bool uniform = count > 1 && rk_tensor_is_uniform(tensor), repeated = uniform && !suits_full(tensor);
    if (count == 0) {
        fputs("torch.empty(", out);
        write_ints(out, shape->dims, shape->rank);
    } else if (uniform && !repeated) {
        fputs("torch.full(", out);
        write_ints(out, shape->dims, shape->rank);
        fputs(", ", out);
        rk_write_element(out, RK_PYTHON, tensor, 0);
    } else {
        rk_tensor first = rk_tensor_dense(tensor->dtype, RK_SCALAR_SHAPE, tensor->data);
        fputs("torch.tensor(", out);
        write_nested(out, repeated ? &first : tensor);
    }
    fprintf(out, ", dtype=torch.%s)", rk_dtype_name(tensor->dtype));
    if (repeated) {
        fputs(".repeat(", out);
        write_ints(out, shape->dims, shape->rank);
        fputc(')', out);
    }
}

void rk_torch_write_operand(FILE *out, const rk_operand *operand) {
    rk_tensor view = rk_dlpack_to(&operand->tensor);
    if (view.dtype == RK_NO_DTYPE) {
        fputs("None", out);
        return;
    }
    if (rk_torch_is_plain(operand)) {
        rk_torch_write_tensor(out, &view);
        return;
    }
    size_t size = rk_dtype_size(view.dtype);
    rk_tensor buffer =
        rk_tensor_dense(view.dtype, RK_SHAPE((int64_t)(operand->bytes / size)), operand->tensor.data);
    rk_torch_write_tensor(out, &buffer);
    fputs(".as_strided(", out);
    write_ints(out, view.shape.dims, view.shape.rank);
    fputs(", ", out);
    write_ints(out, view.strides, view.shape.rank);
    if (operand->tensor.byte_offset)
        fprintf(out, ", %" PRIu64, operand->tensor.byte_offset / size);
    fputc(')', out);
}

void rk_torch_write_inputs(FILE *out, const rk_torch_binding *binding) {
    for (size_t at = 0; at < binding->op->parameter_count; at++) {
        const rk_argument *input = binding->values[at].input;
        if (!input)
            continue;
        size_t count = rk_argument_length(input);
        bool is_list = rk_argument_is_list(input), is_long = is_list && count > 1;
        write_variable(out, &binding->op->parameters[at]);
        fputs(is_list ? " = [" : " = ", out);
        for (size_t i = 0; i < count; i++) {
            fputs(is_long ? "\n    " : "", out);
            if (input->kind)
                rk_torch_write_parts(out, input->kind, rk_argument_value(input, i));
            else
                rk_torch_write_operand(out, &input->items[i]);
            fputs(is_long ? "," : "", out);
        }
        fputs(is_long ? "\n]\n" : is_list ? "]\n" : "\n", out);
    }
}

static void write_value(FILE *out, const rk_torch_parameter *parameter, const rk_torch_value *value) {
    if (value->input) {
        write_variable(out, parameter);
    } else if (!value->attr || value->attr->kind == RK_ATTR_NONE) {
        fputs("None", out);
    } else if (parameter->type == RK_TORCH_DTYPE && value->attr->kind == RK_ATTR_STRING) {
        fprintf(out, "torch.%s",
                value->kind ? rk_value_dtype_name(value->kind) : rk_dtype_name((rk_dtype)value->number));
    } else if (parameter->type > RK_TORCH_DTYPE && value->attr->kind == RK_ATTR_STRING) {
        fprintf(out, "torch.%s", rk_torch_enum_names(parameter->type)[value->number]);
    } else {
        /* Not every release repeats one value for a list of fixed length. */
        bool repeated = parameter->is_list && !value->attr->is_list;
        fputs(repeated ? "[" : "", out);
        rk_write_python_attr(out, value->attr);
        if (repeated)
            fprintf(out, "] * %zu", parameter->length);
    }
}

/* "aten", "add" and "Tensor". */
typedef struct name_parts {
    char words[3][128];
} name_parts;

static name_parts parts_of(const rk_torch_operator *op) {
    name_parts parts = {{"", "", "default"}};
    sscanf(op->name, "%127[^:]::%127[^.].%127s", parts.words[0], parts.words[1], parts.words[2]);
    return parts;
}

void rk_torch_write_function(FILE *out, const rk_torch_operator *op) {
    name_parts parts = parts_of(op);
    for (size_t i = 0; i < 3; i++)
        fputs(rk_is_python_keyword(parts.words[i]) ? "getattr(" : "", out);
    fputs("torch.ops", out);
    for (size_t i = 0; i < 3; i++)
        fprintf(out, rk_is_python_keyword(parts.words[i]) ? ", \"%s\")" : ".%s", parts.words[i]);
}

static bool is_given(const rk_torch_binding *binding, size_t index) {
    return !binding->op->parameters[index].has_default || binding->values[index].input ||
           binding->values[index].attr;
}

static bool is_out(const rk_torch_parameter *parameter) {
    return parameter->keyword_only && parameter->written;
}

/* How many arguments go without their names: the first tensors, whose variables say the same, and all up to
 * one whose name Python cannot spell. torch.nn.functional has orders of its own. */
static size_t positional_count(const rk_torch_binding *binding, style style) {
    size_t count = 0;
    for (size_t i = 0; i < binding->op->parameter_count && is_given(binding, i); i++) {
        const rk_torch_parameter *parameter = &binding->op->parameters[i];
        bool leads = count == i && binding->values[i].input && style != FUNCTIONAL;
        if (!parameter->keyword_only &&
            (leads || strcmp(parameter->name, "self") == 0 || rk_is_python_keyword(parameter->name)))
            count = i + 1;
    }
    return count;
}

/* A public function takes all the tensors for its results as one argument. */
static void write_outs(FILE *out, const rk_torch_operator *op, size_t first) {
    bool has_more = first + 1 < op->parameter_count;
    fputs(has_more ? "out=(" : "out=", out);
    for (size_t i = first; i < op->parameter_count; i++) {
        fputs(i > first ? ", " : "", out);
        write_variable(out, &op->parameters[i]);
    }
    fputs(has_more ? ")" : "", out);
}

static void write_named(FILE *out, const rk_torch_parameter *parameter, const rk_torch_value *value,
                        style style) {
    static const char *const reductions[] = {"none", "mean", "sum"};
    const rk_attr *attr = value->attr;
    bool is_keyword = rk_is_python_keyword(parameter->name);
    fprintf(out, is_keyword ? "**{\"%s\": " : "%s=", parameter->name);
    if (style == FUNCTIONAL && strcmp(parameter->name, "reduction") == 0 && attr &&
        attr->kind == RK_ATTR_INT && attr->count == 1 && (uint64_t)attr->ints[0] <= 2)
        rk_write_string(out, RK_PYTHON, reductions[attr->ints[0]]);
    else
        write_value(out, parameter, value);
    fputs(is_keyword ? "}" : "", out);
}

static void write_arguments(FILE *out, const rk_torch_binding *binding, style style) {
    const rk_torch_operator *op = binding->op;
    const char *separator = "";
    for (size_t i = style == METHOD, positional = positional_count(binding, style); i < op->parameter_count;
         i++) {
        if (!is_given(binding, i))
            continue;
        fputs(separator, out);
        separator = ", ";
        if (is_out(&op->parameters[i]) && style != EXACT && style != OPERATOR) {
            write_outs(out, op, i);
            return;
        }
        if (i < positional)
            write_value(out, &op->parameters[i], &binding->values[i]);
        else
            write_named(out, &op->parameters[i], &binding->values[i], style);
    }
}

void rk_torch_write_arguments(FILE *out, const rk_torch_binding *binding) {
    write_arguments(out, binding, EXACT);
}

/* Whether a public function of that style is worth a try. The script that calls it shows if there is one. */
static bool may_be_public(const rk_torch_binding *binding, style style) {
    const rk_torch_operator *op = binding->op;
    if (strncmp(op->name, "aten::", strlen("aten::")) != 0 || rk_operator_in("*_backward*", op->name))
        return false;
    if (style == NATIVE_FUNCTION)
        return rk_operator_in("native_*", op->name);
    if (style == METHOD)
        return op->parameter_count && strcmp(op->parameters[0].name, "self") == 0 &&
               binding->values[0].input && !op->parameters[0].is_list;
    return style == FUNCTION || !rk_operator_in("linalg_* special_* fft_*", op->name);
}

/* An inner operator often does the work of the public one with a shorter name: _softmax, native_dropout,
 * nll_loss_forward. */
static void write_public_function(FILE *out, const rk_torch_operator *op, style style) {
    name_parts parts = parts_of(op);
    char *name = parts.words[1] + strspn(parts.words[1], "_");
    name += style != NATIVE_FUNCTION && rk_name_in("native_*", name) ? strlen("native_") : 0;
    if (rk_name_in("*_forward *_cachemask", name))
        *strrchr(name, '_') = '\0';
    if (style == FUNCTION && rk_name_in("linalg_* special_* fft_*", name))
        name[strcspn(name, "_")] = '.';
    fprintf(out, "%s.%s",
            style == METHOD       ? "self"
            : style == FUNCTIONAL ? "torch.nn.functional"
                                  : "torch",
            name);
}

static void write_call(FILE *out, const rk_torch_binding *binding, style style) {
    const rk_torch_operator *op = binding->op;
    const char *separator = "\nresult = ";
    bool gives_arguments = false;
    for (size_t i = 0; !op->return_count && i < op->parameter_count; i++)
        gives_arguments |= op->parameters[i].written && binding->values[i].input;
    fputs(gives_arguments ? "" : "result = ", out);
    if (style == EXACT || style == OPERATOR)
        rk_torch_write_function(out, op);
    else
        write_public_function(out, op, style);
    fputc('(', out);
    write_arguments(out, binding, style);
    fputc(')', out);
    for (size_t i = 0; gives_arguments && i < op->parameter_count; i++)
        if (op->parameters[i].written && binding->values[i].input) {
            fputs(separator, out);
            separator = ", ";
            write_variable(out, &op->parameters[i]);
        }
}

bool rk_torch_write_public_call(FILE *out, const rk_torch_binding *binding) {
    style style = binding->op->parameters[0].written ? METHOD : FUNCTION;
    if (!may_be_public(binding, style) ||
        rk_operator_in("_* native_* *_forward *_cachemask", binding->op->name))
        return false;
    write_public_function(out, binding->op, style);
    fputc('(', out);
    write_arguments(out, binding, style);
    fputc(')', out);
    return true;
}

/* Results are a value, a list, or a tuple of values and lists. The plainer forms bet on a tuple of tensors.
 */
static rk_status write_check(FILE *out, const rk_torch_operator *op, style style,
                             const rk_expectation *expectation, const rk_files *files, rk_message *message) {
    rk_form form = {0};
    FILE *tensor = rk_form_field(&form, "tensor");
    if (op->returns_one_tensor && !expectation->output)
        fputs("result", tensor);
    else if (style != EXACT)
        fprintf(tensor, "result[%zu]", expectation->output);
    else
        fprintf(tensor, "torch.as_tensor(torch.utils._pytree.tree_flatten(result)[0][%zu], dtype=torch.%s)",
                expectation->output, rk_dtype_name(rk_dlpack_dtype(&expectation->tensor)));
    return rk_form_write_check(&form, expectation, files, out, message);
}

static rk_status add_script(const rk_torch_binding *binding, int threads, style style,
                            const rk_expectation *expectation, rk_files *files, rk_message *message) {
    rk_form form = {0};
    rk_write_loading(rk_form_field(&form, "loading"), "torch.ops.load_library(", ")");
    if (threads > 1)
        fprintf(rk_form_field(&form, "threads"), "torch.set_num_threads(%d)", threads);
    if (binding->seed)
        fputs("torch.manual_seed(0)", rk_form_field(&form, "seed"));
    rk_torch_write_inputs(rk_form_field(&form, "inputs"), binding);
    /* Triage comes to this form only when those before it have not failed. */
    if (style == OPERATOR && rk_name_in("aten::*", binding->op->name))
        fputs(may_be_public(binding, FUNCTION)
                  ? "# No public function of this name fails the same way with these arguments."
                  : "# This operator has no public function: autograd calls it.",
              rk_form_field(&form, "note"));
    write_call(rk_form_field(&form, "call"), binding, style);
    /* Only a comparison needs it, and that of two calls is made of the exact form. */
    if (expectation || style == EXACT)
        rk_torch_write_dense_result(rk_form_field(&form, "check"), binding);
    rk_status checked = expectation ? write_check(rk_form_field(&form, "check"), binding->op, style,
                                                  expectation, files, message)
                                    : RK_OK;
    RK_TRY(rk_form_add_script(&form, style, files, message));
    return checked;
}

rk_status rk_torch_reproduce(const rk_torch_binding *binding, int threads, const rk_expectation *expectation,
                             rk_files *files, rk_message *message) {
    for (style style = EXACT; style < STYLE_END; style++)
        if (style == EXACT || style == OPERATOR || may_be_public(binding, style))
            RK_TRY(add_script(binding, threads, style, expectation, files, message));
    return RK_OK;
}
