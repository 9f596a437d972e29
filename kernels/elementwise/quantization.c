/* Linear quantization and its inverse, with one scale for the tensor, for each index of an axis, or for each
 * block along an axis. */
#include "kernels/core/kernel.h"

#include <math.h>

#define QUANTIZED (RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8) | RK_ONLY(RK_INT16) | RK_ONLY(RK_UINT16))
#define SCALES (RK_FLOATS & ~RK_ONLY(RK_FLOAT64))

typedef struct grid {
    enum { PER_TENSOR, PER_AXIS, PER_BLOCK } granularity;
    int axis;
    int64_t block_size;
} grid;

static bool is_single(const rk_tensor *tensor) {
    return tensor->shape.rank <= 1 && rk_shape_count(&tensor->shape) == 1;
}

static rk_status read_grid(rk_call *call, grid *layout) {
    const rk_tensor *x = &call->inputs[0], *scale = &call->inputs[1], *zero_point = rk_input_at(call, 2);
    int64_t axis = 1;
    *layout = (grid){.granularity = PER_TENSOR};
    RK_TRY(rk_attr_int(call, "axis", &axis));
    RK_TRY(rk_attr_int(call, "block_size", &layout->block_size));
    RK_REQUIRE(call, layout->block_size >= 0, "block_size is %" PRId64 "; it must not be negative",
               layout->block_size);
    if (is_single(scale) && (!zero_point || is_single(zero_point)))
        return RK_OK;
    RK_TRY(rk_expect_shape(call, zero_point, "the zero point", scale->shape));
    RK_TRY(rk_resolve_axis(call, axis, x->shape.rank, &layout->axis));
    int64_t extent = x->shape.dims[layout->axis];
    layout->granularity = layout->block_size ? PER_BLOCK : PER_AXIS;
    if (layout->granularity == PER_AXIS)
        return rk_expect_shape(call, scale, "the scale", RK_SHAPE(extent));
    rk_shape blocks = x->shape;
    blocks.dims[layout->axis] = extent / layout->block_size + (extent % layout->block_size != 0);
    return rk_expect_shape(call, scale, "the scale", blocks);
}

/* The scale or zero point for the element of x at `index`; 0 if the tensor is omitted. */
static double parameter(const grid *layout, const rk_tensor *tensor, const int64_t *index) {
    if (!tensor)
        return 0;
    int64_t place[RK_MAX_RANK] = {0};
    if (layout->granularity == PER_AXIS)
        place[0] = index[layout->axis];
    if (layout->granularity == PER_BLOCK) {
        memcpy(place, index, sizeof place);
        place[layout->axis] /= layout->block_size;
    }
    return rk_get_real(tensor, rk_offset(tensor, place));
}

/* A dtype attribute for which 0 stands for the default. */
static rk_status read_dtype(rk_call *call, const char *name, rk_dtypes allowed, rk_dtype *dtype) {
    const rk_attr *attr = rk_attr_find(call->attrs, call->attr_count, name);
    if (!attr || (attr->kind == RK_ATTR_INT && !attr->is_list && attr->ints[0] == 0))
        return RK_OK;
    RK_TRY(rk_attr_dtype(call, name, dtype));
    return rk_expect_dtype(call, &(rk_tensor){.dtype = *dtype}, name, allowed);
}

static double rounded_to(rk_dtype dtype, double value) {
    double stored;
    rk_store(dtype, &stored, 0, (rk_scalar){.real = value});
    return rk_load(dtype, &stored, 0).real;
}

rk_status rk_kernel_quantize_linear(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 3, "axis block_size output_dtype precision saturate"));
    const rk_tensor *x = &call->inputs[0], *scale = &call->inputs[1], *zero_point = rk_input_at(call, 2);
    RK_TRY(rk_expect_dtype(call, x, "x", SCALES | RK_ONLY(RK_INT32)));
    RK_TRY(rk_expect_dtype(call, scale, "y_scale", SCALES | RK_ONLY(RK_INT32)));
    RK_TRY(rk_expect_dtype(call, zero_point, "y_zero_point", QUANTIZED));
    rk_dtype dtype = zero_point ? zero_point->dtype : RK_UINT8;
    rk_dtype precision = scale->dtype == RK_INT32 ? RK_FLOAT64 : scale->dtype;
    RK_TRY(read_dtype(call, "output_dtype", zero_point ? RK_ONLY(dtype) : QUANTIZED, &dtype));
    RK_TRY(read_dtype(call, "precision", RK_FLOATS, &precision));
    RK_TRY(rk_attr_flag(call, "saturate", &(bool){true})); /* integers saturate whatever it says */
    grid layout;
    RK_TRY(read_grid(call, &layout));
    rk_tensor out;
    RK_TRY(rk_output(call, dtype, x->shape, &out));
    RK_WALK (walk, &out.shape, x) {
        double steps =
            rounded_to(precision, rk_get_real(x, walk.at[0]) / parameter(&layout, scale, walk.index));
        rk_put_real(&out, walk.position, rint(steps) + parameter(&layout, zero_point, walk.index));
    }
    return RK_OK;
}

rk_status rk_kernel_dequantize_linear(rk_call *call) {
    RK_TRY(rk_expect(call, 2, 3, "axis block_size output_dtype"));
    const rk_tensor *x = &call->inputs[0], *scale = &call->inputs[1], *zero_point = rk_input_at(call, 2);
    RK_TRY(rk_expect_dtype(call, x, "x", QUANTIZED | RK_ONLY(RK_INT32)));
    RK_TRY(rk_expect_dtype(call, scale, "x_scale", SCALES));
    RK_TRY(rk_expect_dtype(call, zero_point, "x_zero_point", RK_ONLY(x->dtype)));
    rk_dtype dtype = scale->dtype;
    RK_TRY(read_dtype(call, "output_dtype", SCALES, &dtype));
    grid layout;
    RK_TRY(read_grid(call, &layout));
    rk_tensor out;
    RK_TRY(rk_output(call, dtype, x->shape, &out));
    RK_WALK (walk, &out.shape, x) {
        double steps = rk_get_real(x, walk.at[0]) - parameter(&layout, zero_point, walk.index);
        rk_put_real(&out, walk.position, steps * parameter(&layout, scale, walk.index));
    }
    return RK_OK;
}
