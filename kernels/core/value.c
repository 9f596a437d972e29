/* The table of kinds of value, and the codes of 8-bit floats and of text. */
#include "kernels/core/dtype_name.h"

#include <rankle/value.h>

#include <math.h>
#include <string.h>
#include <strings.h>

#define COMPRESSED(name)                                                                                     \
    {                                                                                                        \
        name, 4, {"compressed_indices", "plain_indices", "values", "shape"}, .dtypes = {                     \
            RK_INDICES,                                                                                      \
            RK_INDICES,                                                                                      \
            RK_ALL_DTYPES,                                                                                   \
            RK_INDICES                                                                                       \
        }                                                                                                    \
    }

const rk_value_form rk_value_forms[RK_VALUE_KIND_END] = {
    [RK_VALUE_DENSE] = {.name = "dense"},
    [RK_VALUE_SPARSE] = {"sparse",
                         3,
                         {"indices", "values", "shape"},
                         .dtypes = {RK_INDICES, RK_ALL_DTYPES, RK_INDICES}},
    [RK_VALUE_STRINGS] = {"strings", 2, {"offsets", "bytes"}, {RK_INDICES, RK_ONLY(RK_UINT8)}, .number = 8},
    [RK_VALUE_QUANTISED] = {"quantised",
                            3,
                            {"integers", "scale", "zero_point"},
                            .dtypes = {RK_INTEGERS, RK_FLOATS, RK_NUMBERS}},
    [RK_VALUE_SEQUENCE] = {.name = "sequence"},
    [RK_VALUE_SPARSE_CSR] = COMPRESSED("sparse_csr"),
    [RK_VALUE_SPARSE_CSC] = COMPRESSED("sparse_csc"),
    [RK_VALUE_SPARSE_BSR] = COMPRESSED("sparse_bsr"),
    [RK_VALUE_SPARSE_BSC] = COMPRESSED("sparse_bsc"),
    [RK_VALUE_OPTIONAL] = {.name = "optional"},
    [RK_VALUE_OPTIONAL_SEQUENCE] = {.name = "optional_sequence"},
    [RK_VALUE_QINT8] = {"qint8", .storage = RK_INT8},
    [RK_VALUE_QUINT8] = {"quint8", .storage = RK_UINT8},
    [RK_VALUE_QINT16] = {"qint16", .storage = RK_INT16},
    [RK_VALUE_QUINT16] = {"quint16", .storage = RK_UINT16},
    [RK_VALUE_QINT32] = {"qint32", .storage = RK_INT32},
    [RK_VALUE_INT4] = {"int4", .storage = RK_INT8, .least = -8, .most = 7, .number = 22},
    [RK_VALUE_UINT4] = {"uint4", .storage = RK_UINT8, .most = 15, .number = 21},
    [RK_VALUE_FLOAT8_E4M3FN] = {"float8_e4m3fn", .storage = RK_UINT8, .number = 17},
    [RK_VALUE_FLOAT8_E4M3FNUZ] = {"float8_e4m3fnuz", .storage = RK_UINT8, .number = 18},
    [RK_VALUE_FLOAT8_E5M2] = {"float8_e5m2", .storage = RK_UINT8, .number = 19},
    [RK_VALUE_FLOAT8_E5M2FNUZ] = {"float8_e5m2fnuz", .storage = RK_UINT8, .number = 20},
};

const char *rk_value_dtype_name(rk_value_kind kind) {
    return kind == RK_VALUE_STRINGS       ? "string"
           : rk_value_forms[kind].storage ? rk_value_forms[kind].name
                                          : NULL;
}

/* ONNX writes FLOAT8E5M2, and NumPy str_. */
static bool equal_but_for_underscores(const char *left, const char *right) {
    for (;; left++, right++) {
        left += strspn(left, "_"), right += strspn(right, "_");
        if (strncasecmp(left, right, 1) != 0 || !*left)
            return !*left && !*right;
    }
}

rk_value_kind rk_value_kind_parse(const char *dtype) {
    dtype = rk_bare_dtype_name(dtype);
    for (rk_value_kind kind = 0; kind < RK_VALUE_KIND_END; kind++)
        if (rk_value_dtype_name(kind) && equal_but_for_underscores(dtype, rk_value_dtype_name(kind)))
            return kind;
    return equal_but_for_underscores(dtype, "str") ? RK_VALUE_STRINGS : RK_VALUE_DENSE;
}

rk_value_kind rk_value_kind_numbered(int64_t number) {
    for (rk_value_kind kind = 0; kind < RK_VALUE_KIND_END; kind++)
        if (rk_value_forms[kind].number == number)
            return kind;
    return RK_VALUE_DENSE;
}

static bool has_one_zero(rk_value_kind kind) {
    return kind == RK_VALUE_FLOAT8_E4M3FNUZ || kind == RK_VALUE_FLOAT8_E5M2FNUZ;
}

/* As if every code were finite, so that the one after the greatest marks where rounding overflows. */
static double magnitude_of(rk_value_kind kind, int code) {
    int digits = kind == RK_VALUE_FLOAT8_E4M3FN || kind == RK_VALUE_FLOAT8_E4M3FNUZ ? 3 : 2;
    int bias = (digits == 3 ? 7 : 15) + has_one_zero(kind), exponent = code >> digits;
    int fraction = code & ((1 << digits) - 1);
    return exponent ? ldexp(fraction + (1 << digits), exponent - bias - digits)
                    : ldexp(fraction, 1 - bias - digits);
}

static int greatest_code(rk_value_kind kind) {
    return has_one_zero(kind) ? 0x7F : kind == RK_VALUE_FLOAT8_E5M2 ? 0x7B : 0x7E;
}

double rk_float8_value(rk_value_kind kind, uint8_t bits) {
    int code = bits & 0x7F;
    double sign = bits & 0x80 ? -1 : 1;
    if (kind == RK_VALUE_FLOAT8_E5M2 && code == 0x7C)
        return sign * INFINITY;
    if (code > greatest_code(kind) || (has_one_zero(kind) && bits == 0x80))
        return NAN;
    return sign * magnitude_of(kind, code);
}

bool rk_float8_bits(rk_value_kind kind, double value, uint8_t *bits) {
    if (isnan(value)) {
        *bits = has_one_zero(kind) ? 0x80 : 0x7F;
        return true;
    }
    int code = 0;
    for (; code <= greatest_code(kind); code++) {
        double middle = (magnitude_of(kind, code) + magnitude_of(kind, code + 1)) / 2;
        if (fabs(value) < middle || (fabs(value) == middle && code % 2 == 0))
            break;
    }
    *bits = (uint8_t)(code | (signbit(value) && (code || !has_one_zero(kind)) ? 0x80 : 0));
    return code <= greatest_code(kind) || (isinf(value) && kind == RK_VALUE_FLOAT8_E5M2);
}

bool rk_is_utf8(rk_string text) {
    for (const unsigned char *at = (const unsigned char *)text.bytes, *end = at + text.size; at < end;) {
        uint32_t point = *at++;
        int more = point < 0x80 ? 0 : __builtin_clz(~(point << 24)) - 1;
        if (point < 0x80)
            continue;
        if (more < 1 || more > 3 || more > end - at)
            return false;
        point &= 0x3FU >> more;
        for (int i = 0; i < more; i++, at++) {
            if ((*at & 0xC0) != 0x80)
                return false;
            point = point << 6 | (*at & 0x3FU);
        }
        if (point < (uint32_t[]){0, 0x80, 0x800, 0x10000}[more] || point > 0x10FFFF || (point >> 11) == 0x1B)
            return false;
    }
    return true;
}
