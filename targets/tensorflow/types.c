#include "types.h"

#include <tensorflow/c/tf_datatype.h>

#include <string.h>

static const int types[RK_DTYPE_END] = {
    [RK_BOOL] = TF_BOOL,      [RK_INT8] = TF_INT8,           [RK_INT16] = TF_INT16,
    [RK_INT32] = TF_INT32,    [RK_INT64] = TF_INT64,         [RK_UINT8] = TF_UINT8,
    [RK_UINT16] = TF_UINT16,  [RK_UINT32] = TF_UINT32,       [RK_UINT64] = TF_UINT64,
    [RK_FLOAT16] = TF_HALF,   [RK_BFLOAT16] = TF_BFLOAT16,   [RK_FLOAT32] = TF_FLOAT,
    [RK_FLOAT64] = TF_DOUBLE, [RK_COMPLEX64] = TF_COMPLEX64, [RK_COMPLEX128] = TF_COMPLEX128};

static const char *const quantized[] = {[TF_QINT8] = "qint8",
                                        [TF_QUINT8] = "quint8",
                                        [TF_QINT16] = "qint16",
                                        [TF_QUINT16] = "quint16",
                                        [TF_QINT32] = "qint32"};
enum { QUANTIZED_END = sizeof quantized / sizeof *quantized };

rk_tf_types rk_tf_only(int type) {
    return type > 0 && type < 64 ? (rk_tf_types)1 << type : 0;
}

int rk_tf_type_of(rk_dtype dtype) {
    return types[dtype];
}

rk_dtype rk_tf_dtype_of(int type) {
    for (int dtype = 0; dtype < RK_DTYPE_END; dtype++)
        if (types[dtype] == type)
            return (rk_dtype)dtype;
    return RK_NO_DTYPE;
}

rk_dtypes rk_tf_dtypes_of(rk_tf_types set) {
    rk_dtypes dtypes = 0;
    for (int dtype = 0; dtype < RK_DTYPE_END; dtype++)
        dtypes |= set & rk_tf_only(types[dtype]) ? RK_ONLY(dtype) : 0;
    return dtypes;
}

int rk_tf_type_parse(const char *name) {
    for (int type = 0; type < QUANTIZED_END; type++)
        if (quantized[type] && strcmp(quantized[type], name) == 0)
            return type;
    return types[rk_dtype_parse(name)];
}

const char *rk_tf_type_name(int type) {
    if (type >= 0 && type < QUANTIZED_END && quantized[type])
        return quantized[type];
    rk_dtype dtype = rk_tf_dtype_of(type);
    return dtype == RK_NO_DTYPE ? NULL : rk_dtype_name(dtype);
}
