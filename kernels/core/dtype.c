/* Names and limits of dtypes. */
#include "kernels/core/dtype_name.h"

#include <rankle/tensor.h>

#include <float.h>
#include <string.h>
#include <strings.h>

static const struct {
    size_t size;
    const char *names[5];
    double epsilon, tiny, huge;
} dtypes[RK_DTYPE_END] = {
    [RK_BOOL] = {.size = 1, .names = {"bool", "bool_", "boolean"}},
    [RK_INT8] = {.size = 1, .names = {"int8", "i8"}},
    [RK_INT16] = {.size = 2, .names = {"int16", "i16", "short"}},
    [RK_INT32] = {.size = 4, .names = {"int32", "i32", "int"}},
    [RK_INT64] = {.size = 8, .names = {"int64", "i64", "long"}},
    [RK_UINT8] = {.size = 1, .names = {"uint8", "u8"}},
    [RK_UINT16] = {.size = 2, .names = {"uint16", "u16"}},
    [RK_UINT32] = {.size = 4, .names = {"uint32", "u32"}},
    [RK_UINT64] = {.size = 8, .names = {"uint64", "u64"}},
    [RK_FLOAT16] = {2, {"float16", "fp16", "f16", "half"}, 0x1p-10, 0x1p-14, 65504},
    [RK_BFLOAT16] = {2, {"bfloat16", "bf16"}, 0x1p-7, FLT_MIN, 0x1.FEp127},
    [RK_FLOAT32] = {4, {"float32", "fp32", "f32", "float", "single"}, FLT_EPSILON, FLT_MIN, FLT_MAX},
    [RK_FLOAT64] = {8, {"float64", "fp64", "f64", "double"}, DBL_EPSILON, DBL_MIN, DBL_MAX},
    [RK_COMPLEX64] = {8, {"complex64", "c64", "cfloat"}, FLT_EPSILON, FLT_MIN, FLT_MAX},
    [RK_COMPLEX128] = {16, {"complex128", "c128", "cdouble"}, DBL_EPSILON, DBL_MIN, DBL_MAX},
};

static rk_dtype row_of(rk_dtype dtype) {
    return (unsigned)dtype < RK_DTYPE_END ? dtype : RK_NO_DTYPE;
}

size_t rk_dtype_size(rk_dtype dtype) {
    return dtypes[row_of(dtype)].size;
}

const char *rk_dtype_name(rk_dtype dtype) {
    return rk_dtype_size(dtype) ? dtypes[dtype].names[0] : "none";
}

rk_dtype rk_dtype_parse(const char *name) {
    name = rk_bare_dtype_name(name);
    for (int dtype = 0; dtype < RK_DTYPE_END; dtype++)
        for (size_t i = 0; i < 5 && dtypes[dtype].names[i]; i++)
            if (strcasecmp(name, dtypes[dtype].names[i]) == 0)
                return (rk_dtype)dtype;
    return RK_NO_DTYPE;
}

double rk_dtype_epsilon(rk_dtype dtype) {
    return dtypes[row_of(dtype)].epsilon;
}

double rk_dtype_tiny(rk_dtype dtype) {
    return dtypes[row_of(dtype)].tiny;
}

double rk_dtype_huge(rk_dtype dtype) {
    return dtypes[row_of(dtype)].huge;
}
