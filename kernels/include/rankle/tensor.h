/* Tensors, attributes and statuses: the vocabulary that kernels, Cases and plug-ins share. */
#ifndef RANKLE_TENSOR_H
#define RANKLE_TENSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { RK_MAX_RANK = 16, RK_MAX_INPUTS = 256 };

typedef enum rk_status {
    RK_OK,
    RK_INVALID,     /* the input breaks a rule */
    RK_UNSUPPORTED, /* the input may be valid, but is not implemented */
    RK_OVER_BUDGET, /* the work is honestly too large */
    RK_NO_MEMORY,
} rk_status;

typedef struct rk_message {
    char text[512];
} rk_message;

/* Formats `message`, which may be NULL. */
__attribute__((format(printf, 2, 3))) void rk_message_set(rk_message *message, const char *format, ...);

/* Evaluates to `status`, after saying why. */
#define RK_FAIL(message, status, ...) (rk_message_set(message, __VA_ARGS__), (status))

/* Returns from the calling function with any status but RK_OK. */
#define RK_TRY(expression)                                                                                   \
    do {                                                                                                     \
        rk_status tried_ = (expression);                                                                     \
        if (tried_ != RK_OK)                                                                                 \
            return tried_;                                                                                   \
    } while (0)

/* The numbers are those of ONNX's TensorProto.DataType. */
typedef enum rk_dtype {
    RK_NO_DTYPE = 0,
    RK_FLOAT32 = 1,
    RK_UINT8 = 2,
    RK_INT8 = 3,
    RK_UINT16 = 4,
    RK_INT16 = 5,
    RK_INT32 = 6,
    RK_INT64 = 7,
    RK_BOOL = 9,
    RK_FLOAT16 = 10,
    RK_FLOAT64 = 11,
    RK_UINT32 = 12,
    RK_UINT64 = 13,
    RK_COMPLEX64 = 14,
    RK_COMPLEX128 = 15,
    RK_BFLOAT16 = 16,
    RK_DTYPE_END
} rk_dtype;

/* A set of dtypes. */
typedef uint32_t rk_dtypes;
#define RK_ONLY(dtype) ((rk_dtypes)1 << (dtype))
#define RK_FLOATS (RK_ONLY(RK_FLOAT16) | RK_ONLY(RK_BFLOAT16) | RK_ONLY(RK_FLOAT32) | RK_ONLY(RK_FLOAT64))
#define RK_SIGNED (RK_ONLY(RK_INT8) | RK_ONLY(RK_INT16) | RK_ONLY(RK_INT32) | RK_ONLY(RK_INT64))
#define RK_UNSIGNED (RK_ONLY(RK_UINT8) | RK_ONLY(RK_UINT16) | RK_ONLY(RK_UINT32) | RK_ONLY(RK_UINT64))
#define RK_COMPLEX (RK_ONLY(RK_COMPLEX64) | RK_ONLY(RK_COMPLEX128))
#define RK_INDICES (RK_ONLY(RK_INT32) | RK_ONLY(RK_INT64))
#define RK_INTEGERS (RK_SIGNED | RK_UNSIGNED)
#define RK_NUMBERS (RK_INTEGERS | RK_FLOATS)
#define RK_REALS (RK_NUMBERS | RK_ONLY(RK_BOOL))
#define RK_ALL_DTYPES (RK_REALS | RK_COMPLEX)

static inline bool rk_dtype_in(rk_dtype dtype, rk_dtypes set) {
    return (unsigned)dtype < RK_DTYPE_END && (RK_ONLY(dtype) & set) != 0;
}

/* Bytes in one element; 0 for a number that is no dtype. */
size_t rk_dtype_size(rk_dtype dtype);
/* "float32"; "none" for a number that is no dtype. */
const char *rk_dtype_name(rk_dtype dtype);
/* Reads a name in any letter case, with the usual aliases ("fp16", "np.half", "DT_FLOAT").
 * RK_NO_DTYPE if it is unknown. */
rk_dtype rk_dtype_parse(const char *name);
/* The dtype of each half of a complex element; any other dtype is its own part. */
static inline rk_dtype rk_dtype_part(rk_dtype dtype) {
    return dtype == RK_COMPLEX64 ? RK_FLOAT32 : dtype == RK_COMPLEX128 ? RK_FLOAT64 : dtype;
}
/* The distance from 1 to the next value, the least normal and the greatest finite value of a float dtype. */
double rk_dtype_epsilon(rk_dtype dtype);
double rk_dtype_tiny(rk_dtype dtype);
double rk_dtype_huge(rk_dtype dtype);

/* One element, widened without loss: `real` for floats, `sint` for signed integers, `uint` for unsigned ones
 * and bool. Both integer members share their bits, so wrapping arithmetic can always use `uint`. */
typedef union rk_scalar {
    double real;
    int64_t sint;
    uint64_t uint;
} rk_scalar;

/* Element `index` of `data`, which needs no alignment. A complex element gives its real part. */
rk_scalar rk_load(rk_dtype dtype, const void *data, int64_t index);
/* Floats round once, to nearest even; integers wrap. A complex element gets no imaginary part. */
void rk_store(rk_dtype dtype, void *data, int64_t index, rk_scalar value);
double rk_scalar_to_real(rk_dtype dtype, rk_scalar value);
/* Towards an integer dtype this truncates and saturates, and NaN gives 0. */
rk_scalar rk_scalar_from_real(rk_dtype dtype, double value);
rk_scalar rk_scalar_from_int(rk_dtype dtype, int64_t value);
/* The least and the greatest value of a dtype; infinities for floats. */
rk_scalar rk_scalar_lowest(rk_dtype dtype);
rk_scalar rk_scalar_highest(rk_dtype dtype);
/* False when either is NaN. */
bool rk_scalar_less(rk_dtype dtype, rk_scalar left, rk_scalar right);

typedef struct rk_real_text {
    char text[32];
} rk_real_text;
/* The fewest digits that read back as the same finite value of a float dtype, with a point or an exponent. */
rk_real_text rk_real_format(rk_dtype dtype, double value);

typedef struct rk_shape {
    int rank;
    int64_t dims[RK_MAX_RANK];
} rk_shape;

/* RK_SHAPE(2, 3) is the shape [2, 3]. */
#define RK_SHAPE(...) ((rk_shape){(int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})
#define RK_SCALAR_SHAPE ((rk_shape){0, {0}})

/* The product of dims [first, end): 0 if one is 0, however large the rest; -1 if one is negative or the
 * product overflows. */
int64_t rk_shape_product(const rk_shape *shape, int first, int end);
int64_t rk_shape_count(const rk_shape *shape);
bool rk_shape_equal(const rk_shape *left, const rk_shape *right);
/* NumPy's rule. False, with `result` untouched, if they do not fit. `result` may be either operand. */
bool rk_shape_broadcast(const rk_shape *left, const rk_shape *right, rk_shape *result);

typedef struct rk_shape_text {
    char text[RK_MAX_RANK * 22 + 3];
} rk_shape_text;
/* "[2, 3]", for use within one expression: printf("%s", rk_shape_format(&shape).text). */
rk_shape_text rk_shape_format(const rk_shape *shape);

/* A view: it owns nothing. `data` is the element whose indices are all 0, and strides count elements. */
typedef struct rk_tensor {
    rk_dtype dtype; /* RK_NO_DTYPE marks an omitted optional input */
    rk_shape shape;
    int64_t strides[RK_MAX_RANK];
    void *data;
} rk_tensor;

/* A row-major view of `data`. */
rk_tensor rk_tensor_dense(rk_dtype dtype, rk_shape shape, void *data);
bool rk_tensor_is_contiguous(const rk_tensor *tensor);
/* Copies the elements between two views of one dtype and shape. */
void rk_tensor_copy(const rk_tensor *to, const rk_tensor *from);

typedef enum rk_attr_kind {
    RK_ATTR_NONE, /* an explicit None */
    RK_ATTR_INT,
    RK_ATTR_FLOAT,
    RK_ATTR_BOOL,
    RK_ATTR_STRING, /* dtypes too, by name */
    RK_ATTR_TENSOR,
} rk_attr_kind;

/* An argument that is not an input tensor. A single value is stored as one item. Readers take an int for a
 * float or a bool, a bool for an int, and an empty list for one of any kind. */
typedef struct rk_attr {
    const char *name;
    rk_attr_kind kind;
    bool is_list;
    size_t count;
    const int64_t *ints; /* RK_ATTR_INT and RK_ATTR_BOOL */
    const double *floats;
    const char *const *strings;
    const rk_tensor *tensor; /* never a list */
} rk_attr;

/* NULL if there is none of that name. */
const rk_attr *rk_attr_find(const rk_attr *attrs, size_t count, const char *name);

#ifdef __cplusplus
}
#endif
#endif
