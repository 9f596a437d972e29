/* An operator of PyTorch and its parameters, as its schema gives them. */
#ifndef RK_PYTORCH_OPERATOR_H
#define RK_PYTORCH_OPERATOR_H

#include <rankle/plugin.h>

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
    rk_value_kinds kinds; /* those that it has a CPU kernel of its own for */
    bool is_composite;    /* it calls other operators, and so may take any kind */
} rk_torch_operator;

#endif
