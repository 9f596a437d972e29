/* The values of a request, as TensorFlow's tensors. */
#ifndef RK_TARGETS_TENSORFLOW_TENSORS_H
#define RK_TARGETS_TENSORFLOW_TENSORS_H

#include "types.h"

#include <tensorflow/c/tf_tensor.h>

/* One value of an argument that rk_tf_match has passed. Numbers are borrowed. Strings are copied, and their
 * bytes are taken from `budget`: NULL if it has too few. */
TF_Tensor *rk_tf_tensor(const rk_argument *argument, size_t index, size_t *budget);

#endif
