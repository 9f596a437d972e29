/* The declaration of an operator that Rankle does not describe, such as
 *   "gather(float32|int32 table[rows, n], int32 ids[k] in [0, rows)) -> [k, n]"
 * docs/own-library.md has the grammar. Cases are drawn from it, and a call that breaks it is never made. */
#ifndef RANKLE_PROTOTYPE_H
#define RANKLE_PROTOTYPE_H

#include <rankle/call.h>
#include <rankle/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { RK_PROTOTYPE_ITEMS = 16 /* of each: tensors, scalars, results, named sizes, and members of a set */ };

/* `number`, times the size whose place in `sizes` is `size`, unless that is negative. */
typedef struct rk_declared_number {
    double number;
    int size;
} rk_declared_number;

typedef struct rk_declared_shape {
    rk_declared_number dims[RK_MAX_RANK];
    int count;
    int ellipsis; /* how many of `dims` stand before the "...", or -1 */
} rk_declared_shape;

typedef struct rk_declared_values {
    enum { RK_ANY_VALUE, RK_INTERVAL, RK_SET } form;
    rk_declared_number items[RK_PROTOTYPE_ITEMS]; /* the two ends, or the members */
    size_t count;
    bool open[2];
    const char *words[RK_PROTOTYPE_ITEMS + 1]; /* the members, for a string */
} rk_declared_values;

typedef struct rk_prototype {
    rk_schema schema; /* points into this structure, which so cannot be moved */
    const char *text;
    rk_input_schema inputs[RK_PROTOTYPE_ITEMS];
    rk_declared_shape input_shapes[RK_PROTOTYPE_ITEMS];
    rk_declared_values input_values[RK_PROTOTYPE_ITEMS];
    rk_attr_schema attrs[RK_PROTOTYPE_ITEMS];
    rk_declared_values attr_values[RK_PROTOTYPE_ITEMS];
    rk_dtype result_dtypes[RK_PROTOTYPE_ITEMS]; /* RK_NO_DTYPE: that of the first input */
    rk_declared_shape result_shapes[RK_PROTOTYPE_ITEMS];
    size_t result_count;
    const char *sizes[RK_PROTOTYPE_ITEMS]; /* an int argument of the same name has the same value */
    size_t size_count;
    char names[2048];
} rk_prototype;

/* What the named sizes and the "..." stand for in one call. A size is -1 until it is known. */
typedef struct rk_sizes {
    int64_t values[RK_PROTOTYPE_ITEMS];
    rk_shape ellipsis;
} rk_sizes;

/* The operator is named DIALECT::NAME. `text` must outlive the result. */
rk_status rk_prototype_parse(const char *dialect, const char *text, rk_prototype *prototype,
                             rk_message *message);

/* The place of a name in `sizes`, or -1. */
int rk_prototype_size(const rk_prototype *prototype, const char *name);
double rk_declared_value(rk_declared_number number, const rk_sizes *sizes);
/* A member of a set, such as 0.1, is also allowed as `dtype` rounds it. */
bool rk_declared_allows(const rk_declared_values *values, const rk_sizes *sizes, rk_dtype dtype,
                        double value);
/* The value as a tensor of that dtype holds it. */
double rk_declared_rounded(rk_dtype dtype, double value);
/* False if it has too many axes, or one that is too long. */
bool rk_declared_shape_of(const rk_declared_shape *declared, const rk_sizes *sizes, rk_shape *shape);

/* RK_INVALID, naming the argument and the rule, unless the call keeps to the prototype. */
rk_status rk_prototype_check(const rk_prototype *prototype, rk_call *call, rk_sizes *sizes);
/* Appends the declared results, uninitialised. */
rk_status rk_prototype_allocate(const rk_prototype *prototype, rk_call *call, const rk_sizes *sizes);

#ifdef __cplusplus
}
#endif
#endif
