/* Values as Python and C spell them. */
#include "kernels/core/walk.h"

#include <rankle/source.h>

#include <inttypes.h>
#include <math.h>

void rk_write_string(FILE *out, rk_language language, const char *text) {
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        /* Python source is UTF-8, as a Case's strings are. In C, "??" would start a trigraph. */
        bool plain = *at >= 0x80 ? language == RK_PYTHON : *at >= ' ' && *at != 0x7F;
        if (*at == '"' || *at == '\\' || (*at == '?' && language == RK_C))
            fprintf(out, "\\%c", *at);
        else
            fprintf(out, plain ? "%c" : "\\%03o", *at);
    }
    fputc('"', out);
}

void rk_write_python_bytes(FILE *out, rk_string text) {
    fputs("b\"", out);
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte == '"' || byte == '\\')
            fprintf(out, "\\%c", byte);
        else /* A backquote could end the block of code in an issue. */
            fprintf(out, byte >= ' ' && byte < 0x7F && byte != '`' ? "%c" : "\\x%02x", byte);
    }
    fputc('"', out);
}

void rk_write_scalar(FILE *out, rk_language language, rk_dtype dtype, rk_scalar value) {
    bool python = language == RK_PYTHON;
    if (dtype == RK_BOOL && python)
        fputs(value.uint ? "True" : "False", out);
    else if (rk_dtype_in(dtype, RK_SIGNED) && value.sint == INT64_MIN && !python)
        fputs("INT64_MIN", out);
    else if (rk_dtype_in(dtype, RK_SIGNED))
        fprintf(out, "%" PRId64, value.sint);
    else if (!rk_dtype_in(dtype, RK_FLOATS))
        fprintf(out, "%" PRIu64 "%s", value.uint, !python && value.uint > INT64_MAX ? "U" : "");
    else if (isnan(value.real))
        fputs(python ? "float(\"nan\")" : "NAN", out);
    else if (isinf(value.real))
        fprintf(out, python ? "float(\"%sinf\")" : "%sINFINITY", value.real < 0 ? "-" : "");
    else
        fputs(rk_real_format(dtype, value.real).text, out);
}

void rk_write_element(FILE *out, rk_language language, const rk_tensor *tensor, int64_t position) {
    int64_t offset = rk_offset_of_position(tensor, position);
    if (!rk_dtype_in(tensor->dtype, RK_COMPLEX)) {
        rk_write_scalar(out, language, tensor->dtype, rk_get(tensor, offset));
        return;
    }
    rk_dtype part = rk_dtype_part(tensor->dtype);
    fputs(language == RK_PYTHON ? "complex(" : "", out);
    rk_write_scalar(out, language, part, rk_load(part, tensor->data, 2 * offset));
    fputs(", ", out);
    rk_write_scalar(out, language, part, rk_load(part, tensor->data, 2 * offset + 1));
    fputs(language == RK_PYTHON ? ")" : "", out);
}

void rk_write_elements(FILE *out, rk_language language, const rk_tensor *tensor) {
    for (int64_t position = 0, count = rk_shape_count(&tensor->shape); position < count; position++) {
        if (position)
            fputs(position % 16 ? ", " : ",\n        ", out);
        rk_write_element(out, language, tensor, position);
    }
}

bool rk_tensor_is_uniform(const rk_tensor *tensor) {
    size_t size = rk_dtype_size(tensor->dtype);
    RK_WALK (walk, &tensor->shape, tensor)
        if (memcmp(tensor->data, (const char *)tensor->data + walk.at[0] * (int64_t)size, size) != 0)
            return false;
    return rk_shape_count(&tensor->shape) > 0;
}

void rk_write_ints(FILE *out, rk_language language, const int64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", out);
        rk_write_scalar(out, language, RK_INT64, (rk_scalar){.sint = values[i]});
    }
}

void rk_write_python_attr(FILE *out, const rk_attr *attr) {
    if (attr->kind == RK_ATTR_NONE) {
        fputs("None", out);
        return;
    }
    fputs(attr->is_list ? "[" : "", out);
    for (size_t i = 0; i < attr->count; i++) {
        fputs(i ? ", " : "", out);
        if (attr->kind == RK_ATTR_STRING)
            rk_write_string(out, RK_PYTHON, attr->strings[i]);
        else if (attr->kind == RK_ATTR_FLOAT)
            rk_write_scalar(out, RK_PYTHON, RK_FLOAT64, (rk_scalar){.real = attr->floats[i]});
        else
            rk_write_scalar(out, RK_PYTHON, attr->kind == RK_ATTR_BOOL ? RK_BOOL : RK_INT64,
                            (rk_scalar){.sint = attr->ints[i]});
    }
    fputs(attr->is_list ? "]" : "", out);
}
