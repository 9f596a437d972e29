/* How a grid's coordinates are read, for the kernel and for its error bounds and translations. */
#ifndef RK_KERNELS_GRID_SAMPLE_H
#define RK_KERNELS_GRID_SAMPLE_H

#include "kernels/core/kernel.h"

enum { RK_SAMPLE_LINEAR, RK_SAMPLE_NEAREST, RK_SAMPLE_CUBIC };
enum { RK_OUTSIDE_ZEROS, RK_OUTSIDE_BORDER, RK_OUTSIDE_REFLECTION };

typedef struct rk_sampling {
    int mode, padding;
    bool align_corners;
} rk_sampling;

/* Reads the attributes alone. */
rk_status rk_sampling_read(rk_call *call, rk_sampling *sampling);
/* Takes a coordinate, which spans [-1, 1], to a place among `extent` pixels, whose centres are 0, 1, ... */
double rk_sampling_place(const rk_sampling *sampling, double coordinate, int64_t extent);

#endif
