/* repro.py: the same call, from Python. */
#include "call.h"

#include <rankle/names.h>
#include <rankle/source.h>

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* Those of Python's keywords that PyTorch uses as names. */
static bool is_keyword(const char *name) {
    return rk_name_in("from lambda", name);
}

static void write_variable(FILE *out, const rk_torch_parameter *parameter) {
    fprintf(out, is_keyword(parameter->name) ? "%s_" : "%s", parameter->name);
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

static void write_tensor(FILE *out, const rk_tensor *tensor) {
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

static void write_operand(FILE *out, const rk_operand *operand) {
    rk_tensor view = rk_dlpack_to(&operand->tensor);
    if (view.dtype == RK_NO_DTYPE) {
        fputs("None", out);
        return;
    }
    if (rk_torch_is_plain(operand)) {
        write_tensor(out, &view);
        return;
    }
    size_t size = rk_dtype_size(view.dtype);
    rk_tensor buffer =
        rk_tensor_dense(view.dtype, RK_SHAPE((int64_t)(operand->bytes / size)), operand->tensor.data);
    write_tensor(out, &buffer);
    fputs(".as_strided(", out);
    write_ints(out, view.shape.dims, view.shape.rank);
    fputs(", ", out);
    write_ints(out, view.strides, view.shape.rank);
    if (operand->tensor.byte_offset)
        fprintf(out, ", %" PRIu64, operand->tensor.byte_offset / size);
    fputc(')', out);
}

static void write_input(FILE *out, const rk_torch_parameter *parameter, const rk_argument *input) {
    fputs(ftell(out) ? "\n    " : "", out);
    write_variable(out, parameter);
    fputs(input->is_list ? " = [" : " = ", out);
    for (size_t i = 0; i < input->count; i++) {
        fputs(input->is_list ? "\n        " : "", out);
        write_operand(out, &input->items[i]);
        fputs(input->is_list ? "," : "", out);
    }
    if (input->is_list)
        fputs(input->count ? "\n    ]" : "]", out);
}

static void write_value(FILE *out, const rk_torch_parameter *parameter, const rk_torch_value *value) {
    if (value->input) {
        write_variable(out, parameter);
    } else if (!value->attr || value->attr->kind == RK_ATTR_NONE) {
        fputs("None", out);
    } else if (parameter->type == RK_TORCH_DTYPE && value->attr->kind == RK_ATTR_STRING) {
        fprintf(out, "torch.%s", rk_dtype_name((rk_dtype)value->number));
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

static void write_function(FILE *out, const rk_torch_operator *op) {
    const char *name = op->name + sizeof "aten::" - 1;
    int length = (int)strcspn(name, ".");
    const char *overload = name[length] ? name + length + 1 : "default";
    fprintf(out, is_keyword(overload) ? "getattr(torch.ops.aten.%.*s, \"%s\")" : "torch.ops.aten.%.*s.%s",
            length, name, overload);
}

static void write_arguments(FILE *out, const rk_torch_binding *binding) {
    const char *separator = "";
    bool by_name = false;
    for (size_t i = 0; i < binding->op->parameter_count; i++) {
        const rk_torch_parameter *parameter = &binding->op->parameters[i];
        const rk_torch_value *value = &binding->values[i];
        bool omitted = parameter->has_default && !value->input && !value->attr;
        by_name |=
            omitted || parameter->keyword_only || (parameter->has_default && !is_keyword(parameter->name));
        if (omitted)
            continue;
        fputs(separator, out);
        separator = ", ";
        if (by_name)
            fprintf(out, "%s=", parameter->name);
        write_value(out, parameter, value);
    }
}

static void write_call(FILE *out, const rk_torch_binding *binding) {
    const rk_torch_operator *op = binding->op;
    fputs(op->return_count ? "return " : "", out);
    write_function(out, op);
    fputc('(', out);
    write_arguments(out, binding);
    fputc(')', out);
    const char *separator = "\n    return ";
    for (size_t i = 0; !op->return_count && i < op->parameter_count; i++)
        if (op->parameters[i].written && binding->values[i].input) {
            fputs(separator, out);
            separator = ", ";
            write_variable(out, &op->parameters[i]);
        }
}

/* Results are a value, a list, or a tuple of values and lists. */
static const char pick_result[] =
    "results = [item for part in (result if isinstance(result, (tuple, list)) else [result])\n"
    "               for item in (part if isinstance(part, list) else [part])]\n"
    "    actual = dict(enumerate(results)).get(%zu)\n"
    "    if actual is None:\n"
    "        print(\"wrong result: the output is missing\")\n"
    "        raise SystemExit(1)\n"
    "    if not torch.is_tensor(actual):\n"
    "        actual = torch.tensor(actual, dtype=expected.dtype)";
static const char compare_element[] =
    "if not wrong:\n"
    "        a, e = (tensor.flatten()[%" PRId64 "].item() for tensor in (actual, expected))\n"
    "        wrong = not (a == e or abs(a - e) <= ";

static rk_status write_check(FILE *out, const rk_torch_operator *op, const rk_expectation *expectation,
                             const char *folder, rk_message *message) {
    rk_form form = {0};
    rk_tensor expected = rk_dlpack_to(&expectation->tensor);
    write_tensor(rk_form_field(&form, "expected"), &expected);
    fprintf(rk_form_field(&form, "actual"),
            op->returns_one_tensor && !expectation->output ? "actual = result" : pick_result,
            expectation->output);
    if (expectation->element >= 0) {
        FILE *element = rk_form_field(&form, "element");
        fprintf(element, compare_element, expectation->element);
        rk_write_scalar(element, RK_PYTHON, RK_FLOAT64, (rk_scalar){.real = expectation->tolerance});
        fputs(" or (a != a and e != e))", element);
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/check.py.in", folder);
    return rk_form_write(&form, path, out, message);
}

rk_status rk_torch_reproduce(const rk_torch_binding *binding, int threads, const rk_expectation *expectation,
                             rk_files *files, rk_message *message) {
    rk_form form = {0};
    if (threads > 1)
        fprintf(rk_form_field(&form, "threads"), "torch.set_num_threads(%d)", threads);
    if (binding->seed)
        fputs("torch.manual_seed(0)", rk_form_field(&form, "seed"));
    for (size_t i = 0; i < binding->op->parameter_count; i++)
        if (binding->values[i].input)
            write_input(rk_form_field(&form, "inputs"), &binding->op->parameters[i],
                        binding->values[i].input);
    write_call(rk_form_field(&form, "call"), binding);
    rk_status checked = expectation ? write_check(rk_form_field(&form, "check"), binding->op, expectation,
                                                  files->folder, message)
                                    : RK_OK;
    rk_status added = rk_form_add(&form, "repro.py", files, message);
    return checked == RK_OK ? added : checked;
}
