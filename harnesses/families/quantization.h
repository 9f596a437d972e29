/* What quantize_linear and dequantize_linear share. */
#ifndef RK_HARNESSES_FAMILIES_QUANTIZATION_H
#define RK_HARNESSES_FAMILIES_QUANTIZATION_H

#include "harnesses/families/elementwise.h"

#define RK_SCALE_DTYPES (RK_FLOATS & ~RK_ONLY(RK_FLOAT64))

/* One of `allowed`, with the opset that 16-bit integers need. */
rk_dtype rk_pick_quantized_dtype(rk_draft *draft, rk_dtypes allowed);

/* Appends x, a scale of any granularity and, unless its dtype is RK_NO_DTYPE, a zero point. Sets axis and
 * block_size to fit. */
void rk_add_quantization(rk_draft *draft, rk_dtype x, rk_dtype scale, rk_dtype zero_point);

/* rk_bound_pairs, with each element's scale as `y`. */
void rk_bound_by_scale(rk_tolerance *query, double (*bound)(const rk_element *element));

#endif
