/* The kinds of value besides dense tensors of Rankle's dtypes: the vocabulary that Cases and plug-ins share.
 * The kernels take none of them. */
#ifndef RANKLE_VALUE_H
#define RANKLE_VALUE_H

#include <rankle/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers are stored in Cases. Parts come in the order given here. */
typedef enum rk_value_kind {
    RK_VALUE_DENSE,
    RK_VALUE_SPARSE,    /* COO: indices, with a row for each entry; values; and the dense shape */
    RK_VALUE_STRINGS,   /* the offset at which each string ends, in the strings' shape; and the bytes */
    RK_VALUE_QUANTISED, /* integers; scale and zero point, which broadcast to them */
    RK_VALUE_SEQUENCE,  /* any number of tensors */
    /* Compressed: where each row or column ends, the other index of each entry, values, the dense shape. */
    RK_VALUE_SPARSE_CSR,
    RK_VALUE_SPARSE_CSC,
    RK_VALUE_SPARSE_BSR,
    RK_VALUE_SPARSE_BSC,
    RK_VALUE_OPTIONAL,          /* a list of one tensor or none */
    RK_VALUE_OPTIONAL_SEQUENCE, /* an optional that holds a sequence */
    /* Coded dtypes have no parts: a tensor, or a list of them, holds one integer for each element. */
    RK_VALUE_QINT8,
    RK_VALUE_QUINT8,
    RK_VALUE_QINT16,
    RK_VALUE_QUINT16,
    RK_VALUE_QINT32,
    RK_VALUE_INT4,
    RK_VALUE_UINT4,
    RK_VALUE_FLOAT8_E4M3FN, /* the integer has the float's bits */
    RK_VALUE_FLOAT8_E4M3FNUZ,
    RK_VALUE_FLOAT8_E5M2,
    RK_VALUE_FLOAT8_E5M2FNUZ,
    RK_VALUE_KIND_END
} rk_value_kind;

/* A set of kinds: RK_VALUES(DENSE) | RK_VALUES(STRINGS). */
typedef uint32_t rk_value_kinds;
#define RK_VALUES(kind) ((rk_value_kinds)1 << RK_VALUE_##kind)
#define RK_BLOCKED_VALUES (RK_VALUES(SPARSE_BSR) | RK_VALUES(SPARSE_BSC))
#define RK_COMPRESSED_VALUES (RK_VALUES(SPARSE_CSR) | RK_VALUES(SPARSE_CSC) | RK_BLOCKED_VALUES)
#define RK_SPARSE_VALUES (RK_VALUES(SPARSE) | RK_COMPRESSED_VALUES)
#define RK_CONTAINER_VALUES (RK_VALUES(SEQUENCE) | RK_VALUES(OPTIONAL) | RK_VALUES(OPTIONAL_SEQUENCE))
#define RK_FLOAT8_VALUES                                                                                     \
    (RK_VALUES(FLOAT8_E4M3FN) | RK_VALUES(FLOAT8_E4M3FNUZ) | RK_VALUES(FLOAT8_E5M2) |                        \
     RK_VALUES(FLOAT8_E5M2FNUZ))

static inline bool rk_value_kind_in(rk_value_kind kind, rk_value_kinds set) {
    return (unsigned)kind < RK_VALUE_KIND_END && (set >> kind & 1);
}

enum { RK_MOST_NAMED_PARTS = 4 };

typedef struct rk_value_form {
    const char *name; /* "sparse_csr"; for a coded dtype, its name */
    size_t count;     /* of named parts; 0 for a container or a coded dtype */
    const char *parts[RK_MOST_NAMED_PARTS + 1];
    rk_dtypes dtypes[RK_MOST_NAMED_PARTS];
    rk_dtype storage;    /* of a coded dtype; otherwise RK_NO_DTYPE */
    int64_t least, most; /* of its integers, where `storage` could hold others; otherwise both 0 */
    int number;          /* as a dtype in ONNX's numbering, or 0 */
} rk_value_form;

extern const rk_value_form rk_value_forms[RK_VALUE_KIND_END];

/* The kind that a dtype's name stands for: "string", "DT_QUINT8", "float8_e5m2". It reads names as
 * rk_dtype_parse does, and gives RK_VALUE_DENSE for any other. */
rk_value_kind rk_value_kind_parse(const char *dtype);
/* The kind with that `number`, or RK_VALUE_DENSE. */
rk_value_kind rk_value_kind_numbered(int64_t number);
/* What a kind is called as a dtype: "string", "quint8". NULL if it is none. */
const char *rk_value_dtype_name(rk_value_kind kind);

/* For the kinds of RK_FLOAT8_VALUES. */
double rk_float8_value(rk_value_kind kind, uint8_t bits);
/* Rounds to nearest even. False if the value is beyond the range. */
bool rk_float8_bits(rk_value_kind kind, double value, uint8_t *bits);

/* Any bytes, with no NUL after them. */
typedef struct rk_string {
    const char *bytes;
    size_t size;
} rk_string;

bool rk_is_utf8(rk_string text);

#ifdef __cplusplus
}
#endif
#endif
