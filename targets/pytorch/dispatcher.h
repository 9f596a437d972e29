/* PyTorch's dispatcher, for C. Nothing here throws. */
#ifndef RK_PYTORCH_DISPATCHER_H
#define RK_PYTORCH_DISPATCHER_H

#include <rankle/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rk_torch_type {
    RK_TORCH_TENSOR,
    RK_TORCH_INT,
    RK_TORCH_FLOAT,
    RK_TORCH_BOOL,
    RK_TORCH_STRING,
    RK_TORCH_SCALAR,
    RK_TORCH_DTYPE,
    RK_TORCH_LAYOUT,
    RK_TORCH_MEMORY_FORMAT,
    RK_TORCH_OTHER, /* a Case cannot give one: it is None or its default */
} rk_torch_type;

typedef struct rk_torch_parameter {
    const char *name;
    const char *type_name; /* as a schema spells it: "Tensor?[]" */
    rk_torch_type type;    /* of the value, or of a list's items */
    bool is_list, optional, optional_items;
    bool has_default, keyword_only, written;
    size_t length;         /* the N of int[N], or 0 */
    const rk_attr *preset; /* the default, or NULL */
} rk_torch_parameter;

typedef struct rk_torch_operator {
    const char *name; /* "aten::add.Tensor" */
    const rk_torch_parameter *parameters;
    size_t parameter_count, return_count;
    bool returns_one_tensor;
    bool seeded;              /* tagged as drawing random numbers */
    bool loaded;              /* it comes from a file of --load */
    bool on_cpu, has_tensors; /* false only for one that is loaded */
    bool has_meta;            /* a Meta kernel of its own, in C++ */
    bool trusts_schema;       /* autograd and the compiler go by what its schema says of writes and aliases */
    const void *handle;
} rk_torch_operator;

/* What a call gives for one parameter. With neither pointer, it is the default, or None if there is none. */
typedef struct rk_torch_value {
    const rk_argument *input;
    const rk_attr *attr;
    int64_t number; /* of an enumeration; for a dtype that is given by name, its rk_dtype */
} rk_torch_value;

const char *rk_torch_version(void);
/* The dtypes that this release has. */
rk_dtypes rk_torch_dtypes(void);
/* Sets the library up, before any file of --load is opened. */
void rk_torch_start(void);
/* How many schemas and kernels there are. */
size_t rk_torch_registrations(void);
/* Lists by name the aten operators that take or make tensors on the CPU, and all that were loaded. Once. */
const rk_torch_operator *rk_torch_load(size_t *count);
/* `values` has one item for each parameter, and fits it. `audit` is as in rk_request. */
rk_status rk_torch_call(const rk_torch_operator *op, const rk_torch_value *values, int threads, bool seed,
                        bool audit, rk_reply *reply);

/* Whether an operand is row-major and fills its buffer, as a new tensor does. Any other is a view of a flat
 * tensor that holds the whole buffer. Defined in C, for the dispatcher and reproducers to agree on. */
bool rk_torch_is_plain(const rk_operand *operand);

#ifdef __cplusplus
}
#endif
#endif
