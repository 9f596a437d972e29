/* The operators that are never run. */
#ifndef RK_TARGETS_TENSORFLOW_LEFT_OUT_H
#define RK_TARGETS_TENSORFLOW_LEFT_OUT_H

#include "operator.h"

/* Why the operator is never run, or NULL. */
const char *rk_tf_left_out(const rk_tf_operator *entry);

#endif
