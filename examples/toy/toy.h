/* A toy tensor library. Arrays are row-major float32, and the caller provides the result's memory. */
#ifndef TOY_H
#define TOY_H

#include <stddef.h>

void toy_relu(const float *x, float *y, size_t count);
/* Along each row. */
void toy_softmax(const float *x, float *y, size_t rows, size_t columns);
/* c[m, n] = a[m, k] b[k, n] */
void toy_matmul(const float *a, const float *b, float *c, size_t m, size_t k, size_t n);

#endif
