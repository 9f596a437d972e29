#include "harnesses/families/quantization.h"

rk_dtype rk_pick_quantized_dtype(rk_draft *draft, rk_dtypes allowed) {
    return rk_pick_dtype_since(draft, allowed, RK_ONLY(RK_INT16) | RK_ONLY(RK_UINT16), 21);
}

static rk_shape pick_scale_shape(rk_draft *draft, rk_shape x) {
    enum { PER_TENSOR, PER_AXIS, PER_BLOCK };
    int64_t granularity = x.rank ? rk_pick(draft, PER_TENSOR, PER_BLOCK) : PER_TENSOR;
    if (granularity == PER_TENSOR)
        return RK_SCALAR_SHAPE;
    int64_t axis = rk_pick_axis(draft, x.rank), *extent = &x.dims[axis < 0 ? axis + x.rank : axis];
    if (axis != 1 || rk_one_in(draft, 2))
        rk_case_set_int(draft->arena, draft->item, "axis", axis);
    rk_need_opset(draft, granularity == PER_AXIS ? 13 : 21);
    if (granularity == PER_AXIS)
        return RK_SHAPE(*extent);
    int64_t block_size = rk_one_in(draft, 4) ? 1 << rk_pick(draft, 3, 7) : rk_pick(draft, 1, 5);
    rk_case_set_int(draft->arena, draft->item, "block_size", block_size);
    *extent = (*extent + block_size - 1) / block_size;
    return x;
}

void rk_add_quantization(rk_draft *draft, rk_dtype x, rk_dtype scale, rk_dtype zero_point) {
    rk_shape shape = rk_pick_shape(draft, 0, 5), scale_shape = pick_scale_shape(draft, shape);
    rk_add_array(draft, x, shape);
    rk_add_array(draft, scale, scale_shape);
    if (zero_point == RK_INT32)
        rk_add_between(draft, zero_point, scale_shape, 0, 0);
    else if (zero_point != RK_NO_DTYPE)
        rk_add_array(draft, zero_point, scale_shape);
}

/* Dequantizing ones gives each element's scale. */
void rk_bound_by_scale(rk_tolerance *query, double (*bound)(const rk_element *element)) {
    const rk_case *item = query->item;
    rk_arena *arena = query->arena;
    rk_case spread = {.op = "onnx::DequantizeLinear", .opset = 21};
    rk_array ones = rk_array_filled(arena, RK_INT8, rk_case_input(item, 0)->shape, (rk_scalar){.sint = 1});
    rk_array scale = rk_array_cast(arena, rk_case_input(item, 1), RK_FLOAT32);
    rk_case_add_input(arena, &spread, &ones);
    rk_case_add_input(arena, &spread, &scale);
    rk_case_set_int(arena, &spread, "axis", rk_case_int(item, "axis", 1));
    rk_case_set_int(arena, &spread, "block_size", rk_case_int(item, "block_size", 0));
    rk_arrays scales;
    bool known = rk_reference_run(arena, &spread, 0, &scales, NULL) == RK_OK;
    rk_array unknown = rk_array_filled(arena, RK_FLOAT32, RK_SCALAR_SHAPE, (rk_scalar){.real = NAN});
    rk_bound_pairs(query, known ? scales.items : &unknown, bound);
}
