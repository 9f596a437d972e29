/* One of TensorFlow's registered operators. */
#ifndef RK_TARGETS_TENSORFLOW_OPERATOR_H
#define RK_TARGETS_TENSORFLOW_OPERATOR_H

#include "types.h"

#include <rankle/plugin.h>
#include <rankle/tensorflow.pb-c.h>

#define RK_TF_PREFIX "tf::"

/* Operators with more attributes or inputs are left out. */
enum { RK_TF_MAX_ARGUMENTS = 64 };

typedef struct rk_tf_operator {
    const Rktf__Operator *definition;
    const char *file; /* of --load, that it comes from; or NULL */
    bool has_kernel;  /* on the CPU */
    /* Python runs every operator as a function, which is slower. This is set where that can change the
     * kernel. */
    bool runs_as_function;
    /* For each attribute of the definition: the types that it allows and that a CPU kernel takes. */
    rk_tf_types *types;
    bool has_lists;  /* among its inputs */
    uint64_t counts; /* a bit for each attribute of the schema that gives a number of results */
    rk_schema schema;
} rk_tf_operator;

/* Zeroed memory that is never freed. Running out aborts. */
void *rk_tf_keep(size_t count, size_t size);
/* The position of an attribute in a definition, or -1. `name` may be NULL. */
int rk_tf_attr_index(const Rktf__Operator *definition, const char *name);
/* The types that an input or an output may have. */
rk_tf_types rk_tf_argument_types(const rk_tf_operator *entry, const Rktf__Argument *argument);

#endif
