/* Values and types as Python expressions, on NumPy, ml_dtypes and onnx. */
#include "reproduce.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static void write_shape(FILE *out, const rk_shape *shape) {
    fputc('[', out);
    rk_write_ints(out, RK_PYTHON, shape->dims, (size_t)shape->rank);
    fputc(']', out);
}

static void write_reshape(FILE *out, const rk_shape *shape) {
    fputs(shape->rank ? ".reshape(" : ".reshape(()", out);
    rk_write_ints(out, RK_PYTHON, shape->dims, (size_t)shape->rank);
    fputc(')', out);
}

/* A coded tensor is contiguous. */
static void write_element(FILE *out, const rk_tensor *tensor, rk_value_kind kind, int64_t position) {
    if (rk_value_kind_in(kind, RK_FLOAT8_VALUES))
        rk_write_scalar(
            out, RK_PYTHON, RK_FLOAT64,
            (rk_scalar){.real = rk_float8_value(kind, ((const uint8_t *)tensor->data)[position])});
    else
        rk_write_element(out, RK_PYTHON, tensor, position);
}

static void write_numbers(FILE *out, const rk_tensor *tensor, rk_value_kind kind) {
    int64_t count = rk_shape_count(&tensor->shape);
    bool is_fill = count > 1 && rk_tensor_is_uniform(tensor), is_flat = count && !is_fill;
    if (is_flat) {
        fputs(tensor->shape.rank ? "np.array([" : "np.array(", out);
        if (!kind)
            rk_write_elements(out, RK_PYTHON, tensor);
        for (int64_t i = 0; kind && i < count; i++) {
            fputs(i ? ", " : "", out);
            write_element(out, tensor, kind, i);
        }
        fputs(tensor->shape.rank ? "]" : "", out);
    } else {
        fputs(is_fill ? "np.full(" : "np.zeros(", out);
        write_shape(out, &tensor->shape);
    }
    if (is_fill) {
        fputs(", ", out);
        write_element(out, tensor, kind, 0);
    }
    fprintf(out, ", dtype=%s.%s%s)", kind || tensor->dtype == RK_BFLOAT16 ? "ml_dtypes" : "np",
            kind ? rk_value_dtype_name(kind) : rk_dtype_name(tensor->dtype),
            tensor->dtype == RK_BOOL ? "_" : "");
    if (is_flat && tensor->shape.rank > 1)
        write_reshape(out, &tensor->shape);
}

void rk_ort_write_array(FILE *out, const rk_tensor *tensor) {
    write_numbers(out, tensor, RK_VALUE_DENSE);
}

/* NaN has several codes, so a tensor with one is written as its bits. */
static void write_tensor(FILE *out, const rk_operand *operand, rk_value_kind kind) {
    rk_tensor tensor = rk_dlpack_to(&operand->tensor);
    bool has_nan = false;
    for (int code = 0; rk_value_kind_in(kind, RK_FLOAT8_VALUES) && code <= UINT8_MAX; code++)
        has_nan |= isnan(rk_float8_value(kind, (uint8_t)code)) && memchr(tensor.data, code, operand->bytes);
    write_numbers(out, &tensor, has_nan ? RK_VALUE_DENSE : kind);
    if (has_nan)
        fprintf(out, ".view(ml_dtypes.%s)", rk_value_dtype_name(kind));
}

bool rk_ort_is_fill(const rk_argument *input) {
    rk_tensor tensor = rk_dlpack_to(&input->items->tensor);
    if (input->kind != RK_VALUE_STRINGS)
        return rk_tensor_is_uniform(&tensor);
    int64_t count = rk_shape_count(&tensor.shape);
    rk_string first = count ? rk_operand_string(input->items, 0) : (rk_string){"", 0};
    for (int64_t i = 1; i < count; i++) {
        rk_string text = rk_operand_string(input->items, i);
        if (text.size != first.size || memcmp(text.bytes, first.bytes, text.size) != 0)
            return false;
    }
    return count > 0;
}

static void write_text(FILE *out, rk_string text, bool is_text) {
    bool is_plain = is_text;
    for (size_t i = 0; i < text.size; i++)
        is_plain &= text.bytes[i] >= ' ' && text.bytes[i] < 0x7F && text.bytes[i] != '`';
    char *copy = is_plain ? strndup(text.bytes, text.size) : NULL;
    if (copy) {
        rk_write_string(out, RK_PYTHON, copy);
    } else {
        rk_write_python_bytes(out, text);
        fputs(is_text ? ".decode()" : "", out);
    }
    free(copy);
}

/* The library would take the repr of an object that is no str. Of an array of bytes it takes C strings, so
 * that array has room for a NUL after each. */
static void write_strings(FILE *out, const rk_argument *input) {
    const rk_operand *parts = input->items;
    rk_shape shape = rk_dlpack_to(&parts->tensor).shape;
    int64_t count = rk_shape_count(&shape);
    bool is_text = rk_ort_is_text(parts), is_fill = count > 3 && rk_ort_is_fill(input);
    size_t longest = 0;
    for (int64_t i = 0; i < (is_fill ? 1 : count); i++) {
        size_t size = rk_operand_string(parts, i).size;
        longest = size > longest ? size : longest;
    }
    fputs("np.array([", out);
    for (int64_t i = 0; i < (is_fill ? 1 : count); i++) {
        fputs(i ? ", " : "", out);
        write_text(out, rk_operand_string(parts, i), is_text);
    }
    fputc(']', out);
    if (is_fill)
        fprintf(out, " * %" PRId64, count);
    if (is_text || parts->constant)
        fputs(", dtype=object)", out);
    else
        fprintf(out, ", dtype=\"S%zu\")", longest + 1);
    if (shape.rank != 1)
        write_reshape(out, &shape);
}

void rk_ort_write_input(FILE *out, const rk_argument *input) {
    if (input->kind == RK_VALUE_STRINGS) {
        write_strings(out, input);
    } else if (!rk_ort_is_container(input)) {
        write_tensor(out, input->items, input->kind);
    } else {
        bool is_list = input->kind != RK_VALUE_OPTIONAL;
        fputs(is_list ? "[" : input->count ? "" : "None", out);
        for (size_t i = 0; i < input->count; i++) {
            fputs(i ? ", " : "", out);
            write_tensor(out, &input->items[i], RK_VALUE_DENSE);
        }
        fputs(is_list ? "]" : "", out);
    }
}

void rk_ort_write_element_type(FILE *out, int32_t type) {
    rk_value_kind kind = rk_value_kind_numbered(type);
    const char *name = kind                 ? rk_value_dtype_name(kind)
                       : type == RK_FLOAT32 ? "float"
                       : type == RK_FLOAT64 ? "double"
                                            : rk_dtype_name((rk_dtype)type);
    for (fputs("TensorProto.", out); *name; name++)
        if (*name != '_')
            fputc(toupper(*name), out);
}

void rk_ort_write_declared_shape(FILE *out, const Onnx__TensorShapeProto *shape) {
    fputs(shape ? "[" : "None", out);
    for (size_t axis = 0; shape && axis < shape->n_dim; axis++) {
        const Onnx__TensorShapeProto__Dimension *dimension = shape->dim[axis];
        fputs(axis ? ", " : "", out);
        if (dimension->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE)
            fprintf(out, "%" PRId64, dimension->dim_value);
        else if (dimension->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM)
            rk_write_string(out, RK_PYTHON, dimension->dim_param);
        else
            fputs("None", out);
    }
    fputs(shape ? "]" : "", out);
}

static void write_tensor_type(FILE *out, const Onnx__TypeProto *type) {
    rk_ort_write_element_type(out, type->tensor_type->elem_type);
    fputs(", ", out);
    rk_ort_write_declared_shape(out, type->tensor_type->shape);
}

static void write_type(FILE *out, const Onnx__TypeProto *type) {
    if (type->value_case == ONNX__TYPE_PROTO__VALUE_OPTIONAL_TYPE) {
        fputs("helper.make_optional_type_proto(", out);
        write_type(out, type->optional_type->elem_type);
    } else if (type->value_case == ONNX__TYPE_PROTO__VALUE_SEQUENCE_TYPE) {
        fputs("helper.make_sequence_type_proto(", out);
        write_type(out, type->sequence_type->elem_type);
    } else {
        fputs("helper.make_tensor_type_proto(", out);
        write_tensor_type(out, type);
    }
    fputc(')', out);
}

void rk_ort_write_declaration(FILE *out, const char *name, const Onnx__TypeProto *type) {
    bool is_optional = type->value_case == ONNX__TYPE_PROTO__VALUE_OPTIONAL_TYPE,
         is_sequence = type->value_case == ONNX__TYPE_PROTO__VALUE_SEQUENCE_TYPE;
    fprintf(out, "helper.make_%svalue_info(",
            is_optional   ? ""
            : is_sequence ? "tensor_sequence_"
                          : "tensor_");
    rk_write_string(out, RK_PYTHON, name);
    fputs(", ", out);
    if (is_optional)
        write_type(out, type);
    else
        write_tensor_type(out, is_sequence ? type->sequence_type->elem_type : type);
    fputc(')', out);
}
