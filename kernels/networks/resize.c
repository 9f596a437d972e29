/* Resize: each result is its nearest input, or a weighted mean of the inputs around it. */
#include "kernels/networks/resampling.h"

#include <math.h>

/* Antialiasing widens the filter by the inverse of this. */
static double filter_scale(const rk_resampling *plan, int axis) {
    return plan->antialias ? fmin(plan->axes[axis].scale, 1) : 1;
}

/* How many inputs the filter reaches on each side. */
static int64_t filter_reach(const rk_resampling *plan, int axis) {
    return (int64_t)ceil((plan->filter == RK_FILTER_CUBIC ? 2 : 1) / filter_scale(plan, axis));
}

static double filter_weight(const rk_resampling *plan, double distance) {
    double a = plan->cubic_a;
    if (plan->filter == RK_FILTER_LINEAR)
        return fmax(1 - distance, 0);
    if (distance < 1)
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return distance < 2 ? a * (distance - 1) * (distance - 2) * (distance - 2) : 0;
}

/* Filters along the axes from `axis` on, starting at `offset`. Beyond its edges the input repeats them. */
static double interpolate(const rk_resampling *plan, const rk_tensor *x, const int64_t *place, int axis,
                          int64_t offset) {
    if (axis == x->shape.rank)
        return rk_get_real(x, offset);
    if (!plan->axes[axis].changes)
        return interpolate(plan, x, place, axis + 1, offset + place[axis] * x->strides[axis]);
    double source = rk_resampling_source(plan, axis, place[axis]), sum = 0, weights = 0;
    int64_t below = (int64_t)floor(source), reach = filter_reach(plan, axis), last = x->shape.dims[axis] - 1;
    for (int64_t tap = below - reach + 1; tap <= below + reach; tap++) {
        int64_t index = tap < 0 ? 0 : tap > last ? last : tap;
        double weight = filter_weight(plan, fabs((double)tap - source) * filter_scale(plan, axis));
        if (weight == 0 || (plan->exclude_outside && index != tap))
            continue;
        sum += weight * interpolate(plan, x, place, axis + 1, offset + index * x->strides[axis]);
        weights += weight;
    }
    return weights != 0 ? sum / weights : sum;
}

/* False if the element lies outside a crop. */
static bool find_nearest(const rk_resampling *plan, const int64_t *place, int64_t *nearest) {
    for (int axis = 0; axis < plan->shape.rank; axis++) {
        nearest[axis] = place[axis];
        if (!plan->axes[axis].changes)
            continue;
        double source = rk_resampling_source(plan, axis, place[axis]);
        if (rk_resampling_misses(plan, axis, source))
            return false;
        nearest[axis] = rk_resampling_nearest(plan, axis, source);
    }
    return true;
}

rk_status rk_kernel_resize(rk_call *call) {
    rk_resampling plan;
    RK_TRY(rk_resampling_read(call, &plan));
    const rk_tensor *x = &call->inputs[0];
    rk_tensor out;
    RK_TRY(rk_output(call, x->dtype, plan.shape, &out));
    int64_t count = rk_shape_count(&plan.shape);
    rk_shape taps = RK_SCALAR_SHAPE;
    for (int axis = 0; count && plan.filter != RK_FILTER_NEAREST && axis < plan.shape.rank; axis++)
        taps.dims[taps.rank++] = plan.axes[axis].changes ? 2 * filter_reach(&plan, axis) : 1;
    RK_TRY(rk_spend(call, count, rk_shape_count(&taps)));
    RK_WALK (walk, &plan.shape, NULL) {
        int64_t nearest[RK_MAX_RANK];
        if (!find_nearest(&plan, walk.index, nearest)) {
            rk_put_real(&out, walk.position, plan.extrapolation);
        } else if (plan.filter == RK_FILTER_NEAREST) {
            rk_move(&out, walk.position, x, rk_offset(x, nearest));
        } else {
            double value = interpolate(&plan, x, walk.index, 0, 0);
            rk_put_real(&out, walk.position, rk_dtype_in(x->dtype, RK_FLOATS) ? value : rint(value));
        }
    }
    return RK_OK;
}
