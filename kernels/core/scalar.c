/* The one dispatch on dtype: elements to and from rk_scalar. */
#include <rankle/tensor.h>

#include <fp16.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOAD(type)                                                                                           \
    (*(type *)memcpy(&(type){0}, (const char *)data + index * (int64_t)sizeof(type), sizeof(type)))
#define STORE(type, item)                                                                                    \
    memcpy((char *)data + index * (int64_t)sizeof(type), &(type){(type)(item)}, sizeof(type))

rk_scalar rk_load(rk_dtype dtype, const void *data, int64_t index) {
    if (rk_dtype_in(dtype, RK_COMPLEX))
        index *= 2;
    switch (dtype) {
    case RK_BOOL:
        return (rk_scalar){.uint = LOAD(uint8_t) != 0};
    case RK_UINT8:
        return (rk_scalar){.uint = LOAD(uint8_t)};
    case RK_UINT16:
        return (rk_scalar){.uint = LOAD(uint16_t)};
    case RK_UINT32:
        return (rk_scalar){.uint = LOAD(uint32_t)};
    case RK_INT8:
        return (rk_scalar){.sint = LOAD(int8_t)};
    case RK_INT16:
        return (rk_scalar){.sint = LOAD(int16_t)};
    case RK_INT32:
        return (rk_scalar){.sint = LOAD(int32_t)};
    case RK_FLOAT16:
        return (rk_scalar){.real = fp16_ieee_to_fp32_value(LOAD(uint16_t))};
    case RK_BFLOAT16:
        return (rk_scalar){.real = fp32_from_bits((uint32_t)LOAD(uint16_t) << 16)};
    case RK_FLOAT32:
    case RK_COMPLEX64:
        return (rk_scalar){.real = LOAD(float)};
    default:
        return (rk_scalar){.uint = LOAD(uint64_t)};
    }
}

/* Rounding to odd keeps a trace of every bit that it drops, so the later rounding to 16 bits gives what a
 * single rounding of the double would. */
static uint32_t float_bits_rounded_to_odd(double value) {
    float nearest = (float)value;
    uint32_t bits = fp32_to_bits(nearest);
    if (isnan(value) || (double)nearest == value)
        return bits;
    return (fabs((double)nearest) > fabs(value) ? bits - 1 : bits) | 1;
}

static uint32_t bfloat16_bits(double value) {
    uint32_t bits = float_bits_rounded_to_odd(value);
    return isnan(value) ? (bits >> 16) | 0x40 : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
}

void rk_store(rk_dtype dtype, void *data, int64_t index, rk_scalar value) {
    switch (dtype) {
    case RK_BOOL:
        STORE(uint8_t, value.uint != 0);
        break;
    case RK_INT8:
    case RK_UINT8:
        STORE(uint8_t, value.uint);
        break;
    case RK_INT16:
    case RK_UINT16:
        STORE(uint16_t, value.uint);
        break;
    case RK_INT32:
    case RK_UINT32:
        STORE(uint32_t, value.uint);
        break;
    case RK_FLOAT16:
        STORE(uint16_t, fp16_ieee_from_fp32_value(fp32_from_bits(float_bits_rounded_to_odd(value.real))));
        break;
    case RK_BFLOAT16:
        STORE(uint16_t, bfloat16_bits(value.real));
        break;
    case RK_FLOAT32:
        STORE(float, value.real);
        break;
    case RK_COMPLEX64:
    case RK_COMPLEX128: {
        rk_dtype part = rk_dtype_part(dtype);
        rk_store(part, data, 2 * index, value);
        rk_store(part, data, 2 * index + 1, (rk_scalar){.real = 0});
        break;
    }
    default:
        STORE(uint64_t, value.uint);
    }
}

static bool is_real(rk_dtype dtype) {
    return rk_dtype_in(dtype, RK_FLOATS | RK_COMPLEX);
}

double rk_scalar_to_real(rk_dtype dtype, rk_scalar value) {
    if (is_real(dtype))
        return value.real;
    return rk_dtype_in(dtype, RK_SIGNED) ? (double)value.sint : (double)value.uint;
}

rk_scalar rk_scalar_from_real(rk_dtype dtype, double value) {
    if (is_real(dtype))
        return (rk_scalar){.real = value};
    if (dtype == RK_BOOL)
        return (rk_scalar){.uint = value != 0};
    if (isnan(value))
        return (rk_scalar){.uint = 0};
    rk_scalar lowest = rk_scalar_lowest(dtype), highest = rk_scalar_highest(dtype);
    if (value <= rk_scalar_to_real(dtype, lowest))
        return lowest;
    if (value >= rk_scalar_to_real(dtype, highest))
        return highest;
    return value < 0 ? (rk_scalar){.sint = (int64_t)value} : (rk_scalar){.uint = (uint64_t)value};
}

rk_scalar rk_scalar_from_int(rk_dtype dtype, int64_t value) {
    return is_real(dtype) ? (rk_scalar){.real = (double)value} : (rk_scalar){.sint = value};
}

rk_scalar rk_scalar_highest(rk_dtype dtype) {
    if (is_real(dtype))
        return (rk_scalar){.real = INFINITY};
    if (!rk_dtype_in(dtype, RK_INTEGERS))
        return (rk_scalar){.uint = 1};
    return (rk_scalar){.uint = UINT64_MAX >> (64 - 8 * rk_dtype_size(dtype) + rk_dtype_in(dtype, RK_SIGNED))};
}

rk_scalar rk_scalar_lowest(rk_dtype dtype) {
    if (is_real(dtype))
        return (rk_scalar){.real = -INFINITY};
    return (rk_scalar){.uint = rk_dtype_in(dtype, RK_SIGNED) ? ~rk_scalar_highest(dtype).uint : 0};
}

bool rk_scalar_less(rk_dtype dtype, rk_scalar left, rk_scalar right) {
    if (is_real(dtype))
        return left.real < right.real;
    return rk_dtype_in(dtype, RK_SIGNED) ? left.sint < right.sint : left.uint < right.uint;
}

rk_real_text rk_real_format(rk_dtype dtype, double value) {
    rk_real_text result;
    if (value == trunc(value) && fabs(value) < 1e9) {
        snprintf(result.text, sizeof result.text, "%.1f", value);
        return result;
    }
    for (int digits = 1; digits <= 17; digits++) {
        double stored;
        snprintf(result.text, sizeof result.text, fabs(value) < 1e9 ? "%.*g" : "%.*e", digits, value);
        rk_store(dtype, &stored, 0, (rk_scalar){.real = strtod(result.text, NULL)});
        if (rk_load(dtype, &stored, 0).real == value)
            break;
    }
    return result;
}
