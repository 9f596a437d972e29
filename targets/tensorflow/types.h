/* TensorFlow's data types, and the dtypes and kinds of value that they correspond to. */
#ifndef RK_TARGETS_TENSORFLOW_TYPES_H
#define RK_TARGETS_TENSORFLOW_TYPES_H

#include <rankle/plugin.h>

/* A set of TensorFlow's types, one bit for each TF_DataType. */
typedef uint64_t rk_tf_types;
#define RK_TF_ANY_TYPE (~(rk_tf_types)0)

/* Empty for a number beyond the set's range. */
rk_tf_types rk_tf_only(int type);

/* 0 and RK_NO_DTYPE stand for a type that the other side lacks. */
int rk_tf_type_of(rk_dtype dtype);
rk_dtype rk_tf_dtype_of(int type);
rk_dtypes rk_tf_dtypes_of(rk_tf_types types);

/* The type of one value of an argument. */
int rk_tf_type_at(const rk_argument *argument, size_t index);
/* The dtype of a type's elements as numbers, which for a quantised one are its integers. */
rk_dtype rk_tf_storage_of(int type);
/* As a schema has them: 0 if all are dense. */
rk_value_kinds rk_tf_kinds_of(rk_tf_types types);

/* The type with a name that a Case has for a dtype, such as "int8", "qint8" or "string". 0 if there is none.
 */
int rk_tf_type_parse(const char *name);
/* As Python spells it after "tf."; NULL for a type that rk_tf_type_parse never gives. */
const char *rk_tf_type_name(int type);

#endif
