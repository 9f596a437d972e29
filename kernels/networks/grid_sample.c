/* Samples an image, a signal or a volume at the places that a grid gives. */
#include "kernels/networks/grid_sample.h"

#include <rankle/window.h>

#include <math.h>

enum { MOST_TAPS = 4 };

/* The pixels of one axis that a sample reads. Those in a padding of zeros are left out. */
typedef struct taps {
    int64_t count, pixels[MOST_TAPS];
    double weights[MOST_TAPS];
} taps;

rk_status rk_sampling_read(rk_call *call, rk_sampling *sampling) {
    *sampling = (rk_sampling){0};
    RK_TRY(rk_attr_word(call, "mode", "linear nearest cubic", &sampling->mode));
    RK_TRY(rk_attr_word(call, "padding_mode", "zeros border reflection", &sampling->padding));
    return rk_attr_flag(call, "align_corners", &sampling->align_corners);
}

double rk_sampling_place(const rk_sampling *sampling, double coordinate, int64_t extent) {
    return sampling->align_corners ? (coordinate + 1) / 2 * (double)(extent - 1)
                                   : ((coordinate + 1) * (double)extent - 1) / 2;
}

static double reflected(const rk_sampling *sampling, double pixel, double last) {
    double margin = sampling->align_corners ? 0 : 0.5, span = last + 2 * margin;
    return span > 0 ? fabs(remainder(pixel + margin, 2 * span)) - margin : 0;
}

/* Keys' cubic convolution, with a = -3/4. */
static double cubic_weight(double distance) {
    const double a = -0.75;
    return distance <= 1 ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
                         : a * (((distance - 5) * distance + 8) * distance - 4);
}

static taps find_taps(const rk_sampling *sampling, double coordinate, int64_t extent) {
    double place = rk_sampling_place(sampling, coordinate, extent), last = (double)(extent - 1);
    if (sampling->padding == RK_OUTSIDE_BORDER && fabs(coordinate) > 1)
        place = fmax(0, fmin(place, last));
    int width = sampling->mode == RK_SAMPLE_CUBIC ? 4 : sampling->mode == RK_SAMPLE_LINEAR ? 2 : 1;
    double first = width == 1 ? nearbyint(place) : floor(place) - (width == 4);
    taps found = {0};
    for (int i = 0; i < width; i++) {
        double pixel = first + i, distance = fabs(place - first - i);
        if (sampling->padding == RK_OUTSIDE_REFLECTION)
            pixel = reflected(sampling, pixel, last);
        if (sampling->padding != RK_OUTSIDE_ZEROS)
            pixel = fmax(0, fmin(pixel, last));
        if (!(pixel >= 0 && pixel <= last))
            continue;
        found.pixels[found.count] = (int64_t)pixel;
        found.weights[found.count++] = width == 4 ? cubic_weight(distance) : width == 2 ? 1 - distance : 1;
    }
    return found;
}

static rk_status check_inputs(rk_call *call, rk_shape *result) {
    const rk_tensor *x = &call->inputs[0], *grid = &call->inputs[1];
    int rank = x->shape.rank;
    RK_TRY(rk_expect_dtype(call, grid, "grid", RK_FLOATS));
    RK_TRY(rk_expect_rank(call, x, "X", 3, RK_MAX_RANK));
    RK_TRY(rk_expect_rank(call, grid, "grid", rank, rank));
    rk_shape wanted = grid->shape;
    wanted.dims[0] = x->shape.dims[0];
    wanted.dims[rank - 1] = rank - 2;
    RK_TRY(rk_expect_shape(call, grid, "grid", wanted));
    if (!rk_dtype_in(x->dtype, RK_FLOATS) || rank - 2 > RK_MAX_SPATIAL)
        return RK_FAIL(&call->message, RK_UNSUPPORTED,
                       "X is %s of rank %d; the kernel takes floats, up to rank %d", rk_dtype_name(x->dtype),
                       rank, RK_MAX_SPATIAL + 2);
    *result = x->shape;
    for (int axis = 2; axis < rank; axis++) {
        RK_REQUIRE(call, x->shape.dims[axis] > 0, "axis %d of X is empty, so there is nothing to sample",
                   axis);
        result->dims[axis] = grid->shape.dims[axis - 1];
    }
    return RK_OK;
}

rk_status rk_kernel_grid_sample(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 2, "align_corners mode padding_mode"));
    const rk_tensor *x = &call->inputs[0], *grid = &call->inputs[1];
    rk_sampling sampling;
    rk_shape shape;
    rk_tensor out;
    RK_TRY(rk_sampling_read(call, &sampling));
    RK_TRY(check_inputs(call, &shape));
    int spatial = shape.rank - 2;
    RK_TRY(rk_spend(call, rk_shape_count(&shape), 1 << 2 * spatial));
    RK_TRY(rk_output(call, x->dtype, shape, &out));
    RK_WALK (walk, &shape, NULL) {
        int64_t point[RK_MAX_RANK] = {walk.index[0]}, pixel[RK_MAX_RANK] = {walk.index[0], walk.index[1]};
        memcpy(point + 1, walk.index + 2, (size_t)spatial * sizeof *point);
        taps axes[RK_MAX_SPATIAL] = {0};
        rk_shape window = {.rank = spatial};
        for (int axis = 0; axis < spatial; axis++) {
            /* A point lists its coordinates from the innermost axis. */
            point[spatial + 1] = spatial - 1 - axis;
            axes[axis] =
                find_taps(&sampling, rk_get_real(grid, rk_offset(grid, point)), x->shape.dims[axis + 2]);
            window.dims[axis] = axes[axis].count;
        }
        double sum = 0;
        RK_WALK (tap, &window, NULL) {
            double weight = 1;
            for (int axis = 0; axis < spatial; axis++) {
                pixel[axis + 2] = axes[axis].pixels[tap.index[axis]];
                weight *= axes[axis].weights[tap.index[axis]];
            }
            sum += weight * rk_get_real(x, rk_offset(x, pixel));
        }
        rk_put_real(&out, walk.position, sum);
    }
    return RK_OK;
}
