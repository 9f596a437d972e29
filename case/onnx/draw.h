/* Inputs for a model, drawn so that it is likely to accept them. docs/onnx.md has the rules. */
#ifndef RK_CASE_ONNX_DRAW_H
#define RK_CASE_ONNX_DRAW_H

#include "case/onnx/graph.h"

typedef struct rk_onnx_draw {
    uint64_t seed;
    /* An open dimension gets a size from `least` to `most`, and one that leads an input from 1 to `batch`.
     * With a `most` of 0, an input that has test data keeps its shape. */
    int64_t least, most, batch;
    bool has_full_batch; /* it is always `batch` */
    int64_t step;        /* sizes are `least` and multiples of this more; 0 means 1 */
} rk_onnx_draw;

/* Gives the inputs of a model that has not run yet their values, which count as made up. Its test data, if it
 * has any, only shows what values are like. An input that cannot be drawn is left as it is. `sizes` says what
 * the open dimensions became, as in "N=2, S=17". */
void rk_onnx_draw_inputs(rk_onnx_model *model, const rk_onnx_draw *draw, rk_message *sizes);

/* The axes whose size any input leaves open: bit i stands for axis i. */
uint32_t rk_onnx_open_axes(const rk_onnx_model *model);

#endif
