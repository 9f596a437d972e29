/* From an operator's definition to its schema. */
#ifndef RK_TARGETS_TENSORFLOW_SCHEMA_H
#define RK_TARGETS_TENSORFLOW_SCHEMA_H

#include "operator.h"

/* Completes the entry of an operator that is not left out. */
void rk_tf_describe(rk_tf_operator *entry);

#endif
