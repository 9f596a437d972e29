#include "types.h"

#include <tensorflow/c/tf_datatype.h>

static const int types[RK_DTYPE_END] = {
    [RK_BOOL] = TF_BOOL,      [RK_INT8] = TF_INT8,           [RK_INT16] = TF_INT16,
    [RK_INT32] = TF_INT32,    [RK_INT64] = TF_INT64,         [RK_UINT8] = TF_UINT8,
    [RK_UINT16] = TF_UINT16,  [RK_UINT32] = TF_UINT32,       [RK_UINT64] = TF_UINT64,
    [RK_FLOAT16] = TF_HALF,   [RK_BFLOAT16] = TF_BFLOAT16,   [RK_FLOAT32] = TF_FLOAT,
    [RK_FLOAT64] = TF_DOUBLE, [RK_COMPLEX64] = TF_COMPLEX64, [RK_COMPLEX128] = TF_COMPLEX128};

static const int kind_types[RK_VALUE_KIND_END] = {
    [RK_VALUE_STRINGS] = TF_STRING, [RK_VALUE_QINT8] = TF_QINT8,     [RK_VALUE_QUINT8] = TF_QUINT8,
    [RK_VALUE_QINT16] = TF_QINT16,  [RK_VALUE_QUINT16] = TF_QUINT16, [RK_VALUE_QINT32] = TF_QINT32};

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

int rk_tf_type_at(const rk_argument *argument, size_t index) {
    return argument->kind ? kind_types[argument->kind]
                          : types[rk_dlpack_dtype(&argument->items[index].tensor)];
}

static rk_value_kind kind_of(int type) {
    for (int kind = 0; kind < RK_VALUE_KIND_END; kind++)
        if (kind_types[kind] == type)
            return (rk_value_kind)kind;
    return RK_VALUE_DENSE;
}

rk_dtype rk_tf_storage_of(int type) {
    rk_dtype dtype = rk_tf_dtype_of(type);
    return dtype ? dtype : rk_value_forms[kind_of(type)].storage;
}

rk_value_kinds rk_tf_kinds_of(rk_tf_types set) {
    rk_value_kinds kinds = 0;
    for (int kind = 0; kind < RK_VALUE_KIND_END; kind++)
        kinds |= set & rk_tf_only(kind_types[kind]) ? (rk_value_kinds)1 << kind : 0;
    return kinds && rk_tf_dtypes_of(set) ? kinds | RK_VALUES(DENSE) : kinds;
}

int rk_tf_type_parse(const char *name) {
    rk_dtype dtype = rk_dtype_parse(name);
    return dtype ? types[dtype] : kind_types[rk_value_kind_parse(name)];
}

const char *rk_tf_type_name(int type) {
    rk_dtype dtype = rk_tf_dtype_of(type);
    return dtype ? rk_dtype_name(dtype) : rk_value_dtype_name(kind_of(type));
}
