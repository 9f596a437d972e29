/* The geometry of Resize: the output's shape, and where each of its elements lies in the input. */
#ifndef RK_KERNELS_RESAMPLING_H
#define RK_KERNELS_RESAMPLING_H

#include "kernels/core/kernel.h"

/* The words of three attributes, in the order of the constants for them. */
#define RK_FILTER_WORDS "nearest linear cubic"
#define RK_ROUNDING_WORDS "round_prefer_floor round_prefer_ceil floor ceil"
#define RK_MAPPING_WORDS                                                                                     \
    "half_pixel pytorch_half_pixel asymmetric align_corners half_pixel_symmetric tf_crop_and_resize"
enum { RK_FILTER_NEAREST, RK_FILTER_LINEAR, RK_FILTER_CUBIC };
enum { RK_ROUND_HALF_DOWN, RK_ROUND_HALF_UP, RK_ROUND_DOWN, RK_ROUND_UP };
enum {
    RK_MAP_HALF_PIXEL,
    RK_MAP_HALF_PIXEL_OR_0,
    RK_MAP_ASYMMETRIC,
    RK_MAP_CORNERS,
    RK_MAP_SYMMETRIC,
    RK_MAP_CROP
};

typedef struct rk_resampled_axis {
    int64_t input, output;
    double scale;
    double width;      /* the output's extent before it is made whole */
    double start, end; /* the region of interest */
    bool changes;      /* false where each element stays in its place */
} rk_resampled_axis;

typedef struct rk_resampling {
    rk_shape shape; /* of the output */
    rk_resampled_axis axes[RK_MAX_RANK];
    int filter, rounding, mapping;
    bool by_scales, antialias, exclude_outside;
    double cubic_a, extrapolation;
} rk_resampling;

/* Validates a whole call of Resize. Allocates nothing. */
rk_status rk_resampling_read(rk_call *call, rk_resampling *plan);

/* These take an axis that changes. */

/* The input coordinate of an output index. */
double rk_resampling_source(const rk_resampling *plan, int axis, int64_t index);
/* Whether a crop leaves the input at that coordinate, so that the result is `extrapolation`. */
bool rk_resampling_misses(const rk_resampling *plan, int axis, double source);
/* The input index that the nearest filter takes, for a coordinate that does not miss. */
int64_t rk_resampling_nearest(const rk_resampling *plan, int axis, double source);

#endif
