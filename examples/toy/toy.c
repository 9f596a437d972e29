#include "toy.h"

#include <math.h>

enum { LANES = 4 };

static float rectified(float x) {
    return x < 0 ? 0 : x;
}

void toy_relu(const float *x, float *y, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            y[i + lane] = rectified(x[i + lane]);
    for (; i < count; i++)
        y[i] = rectified(x[i]);
}

void toy_softmax(const float *x, float *y, size_t rows, size_t columns) {
    for (size_t row = 0; row < rows; row++, x += columns, y += columns) {
        float peak = -INFINITY, total = 0;
        for (size_t i = 0; i < columns; i++)
            peak = fmaxf(peak, x[i]);
        for (size_t i = 0; i < columns; i++)
            total += y[i] = expf(x[i] - peak);
        for (size_t i = 0; i < columns; i++)
            y[i] /= total;
    }
}

void toy_matmul(const float *a, const float *b, float *c, size_t m, size_t k, size_t n) {
    for (size_t at = 0; at < m * n; at++) {
        float sum = 0;
        for (size_t i = 0; i < k; i++)
            sum += a[at / n * k + i] * b[i * n + at % n];
        c[at] = sum;
    }
}
