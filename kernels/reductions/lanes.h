/* A tensor seen as lanes: the sets of elements that differ only on some chosen axes. */
#ifndef RK_KERNELS_LANES_H
#define RK_KERNELS_LANES_H

#include "kernels/core/kernel.h"

/* The dtypes that ONNX sums and multiplies in. */
#define RK_ARITHMETIC (RK_FLOATS | RK_INDICES | RK_ONLY(RK_UINT32) | RK_ONLY(RK_UINT64))
/* Those of ReduceMax and ReduceMin. */
#define RK_ORDERED (RK_ARITHMETIC | RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8) | RK_ONLY(RK_BOOL))

/* Both shapes have the tensor's rank, so an element's offset is the sum of its offsets in a walk of each. */
typedef struct rk_lanes {
    rk_tensor data;
    rk_shape across; /* 1 on the chosen axes: an index for each lane */
    rk_shape along;  /* 1 on the others: an index for each element of a lane */
    int64_t length;
} rk_lanes;

/* Bit i of `axes` chooses axis i. Charges for one pass over the data. Lanes of no length may be countless:
 * walk `across` only after an output of that size is allocated, or when there is data. */
rk_status rk_lanes_split(rk_call *call, const rk_tensor *data, uint32_t axes, rk_lanes *lanes);
/* Splits input 0 along the axis that the attribute `axis` names, or else `preset`. */
rk_status rk_lanes_of_axis(rk_call *call, int64_t preset, int *axis, rk_lanes *lanes);
/* The shape of a result with one element for each lane: `across`, with or without the chosen axes. */
rk_shape rk_lanes_result_shape(const rk_lanes *lanes, uint32_t axes, bool keep_axes);

/* Each takes the offset where a lane starts. */

/* NaN wins. Without elements, the dtype's limit on the other side. */
rk_scalar rk_lane_extreme(const rk_lanes *lanes, int64_t start, bool greatest);
/* The sum of the elements, as reals. */
double rk_lane_sum(const rk_lanes *lanes, int64_t start);
/* The sum of exp(element - shift). */
double rk_lane_sum_exp(const rk_lanes *lanes, int64_t start, double shift);

#endif
