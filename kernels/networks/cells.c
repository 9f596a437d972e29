/* One time step of the fused recurrent cells, GRUBlockCell and LSTMBlockCell. */
#include "kernels/core/kernel.h"

#include <math.h>

typedef struct cell_sizes {
    int64_t batch, inputs, cells;
    int64_t joined; /* inputs + cells: the rows of a weight matrix */
    int64_t gates;  /* the columns of the matrix that holds several gates */
} cell_sizes;

static rk_status measure_cell(rk_call *call, const rk_tensor *x, const rk_tensor *h_prev, rk_dtypes allowed,
                              int64_t gates, cell_sizes *sizes) {
    for (size_t i = 0; i < call->input_count; i++)
        RK_TRY(rk_expect_dtype(call, &call->inputs[i], "an input", i ? RK_ONLY(x->dtype) : allowed));
    RK_TRY(rk_expect_rank(call, x, "x", 2, 2));
    RK_TRY(rk_expect_rank(call, h_prev, "h_prev", 2, 2));
    *sizes =
        (cell_sizes){.batch = x->shape.dims[0], .inputs = x->shape.dims[1], .cells = h_prev->shape.dims[1]};
    RK_REQUIRE(call,
               !__builtin_add_overflow(sizes->inputs, sizes->cells, &sizes->joined) &&
                   !__builtin_mul_overflow(gates, sizes->cells, &sizes->gates),
               "%" PRId64 " inputs and %" PRId64 " cells overflow the weights' shape", sizes->inputs,
               sizes->cells);
    return rk_expect_shape(call, h_prev, "h_prev", RK_SHAPE(sizes->batch, sizes->cells));
}

static rk_status add_outputs(rk_call *call, const cell_sizes *sizes, rk_tensor *outputs, int count) {
    RK_TRY(rk_spend(call, rk_shape_count(&RK_SHAPE(sizes->batch, sizes->gates)), sizes->joined));
    for (int i = 0; i < count; i++)
        RK_TRY(rk_output(call, call->inputs[0].dtype, RK_SHAPE(sizes->batch, sizes->cells), &outputs[i]));
    return RK_OK;
}

static double matrix_item(const rk_tensor *matrix, int64_t row, int64_t column) {
    return rk_get_real(matrix, row * matrix->strides[0] + column * matrix->strides[1]);
}

static double vector_item(const rk_tensor *vector, int64_t index) {
    return rk_get_real(vector, index * vector->strides[0]);
}

/* One element of [x, state] * weights + bias. */
static double affine(const rk_tensor *x, const rk_tensor *state, const rk_tensor *weights,
                     const rk_tensor *bias, int64_t row, int64_t column) {
    int64_t inputs = x->shape.dims[1];
    double sum = vector_item(bias, column);
    for (int64_t k = 0; k < weights->shape.dims[0]; k++)
        sum += (k < inputs ? matrix_item(x, row, k) : matrix_item(state, row, k - inputs)) *
               matrix_item(weights, k, column);
    return sum;
}

static double sigmoid(double value) {
    return 1 / (1 + exp(-value));
}

rk_status rk_kernel_gru_block_cell(rk_call *call) {
    enum { RESET, UPDATE, CANDIDATE, STATE, OUTPUTS };
    RK_TRY(rk_expect(call, 6, 6, ""));
    const rk_tensor *x = &call->inputs[0], *h_prev = &call->inputs[1], *w_ru = &call->inputs[2],
                    *w_c = &call->inputs[3], *b_ru = &call->inputs[4], *b_c = &call->inputs[5];
    cell_sizes sizes;
    RK_TRY(measure_cell(call, x, h_prev, RK_ONLY(RK_FLOAT32), 2, &sizes));
    RK_TRY(rk_expect_shape(call, w_ru, "w_ru", RK_SHAPE(sizes.joined, sizes.gates)));
    RK_TRY(rk_expect_shape(call, w_c, "w_c", RK_SHAPE(sizes.joined, sizes.cells)));
    RK_TRY(rk_expect_shape(call, b_ru, "b_ru", RK_SHAPE(sizes.gates)));
    RK_TRY(rk_expect_shape(call, b_c, "b_c", RK_SHAPE(sizes.cells)));

    rk_tensor out[OUTPUTS], kept;
    RK_TRY(add_outputs(call, &sizes, out, OUTPUTS));
    RK_TRY(rk_scratch(call, RK_FLOAT64, h_prev->shape, &kept));
    RK_WALK (walk, &h_prev->shape, h_prev) {
        double reset = sigmoid(affine(x, h_prev, w_ru, b_ru, walk.index[0], walk.index[1]));
        rk_put_real(&out[RESET], walk.position, reset);
        rk_put_real(&kept, walk.position, reset * rk_get_real(h_prev, walk.at[0]));
    }
    RK_WALK (walk, &h_prev->shape, h_prev) {
        int64_t row = walk.index[0], cell = walk.index[1];
        double update = sigmoid(affine(x, h_prev, w_ru, b_ru, row, sizes.cells + cell));
        double candidate = tanh(affine(x, &kept, w_c, b_c, row, cell));
        rk_put_real(&out[UPDATE], walk.position, update);
        rk_put_real(&out[CANDIDATE], walk.position, candidate);
        rk_put_real(&out[STATE], walk.position,
                    (1 - update) * candidate + update * rk_get_real(h_prev, walk.at[0]));
    }
    return RK_OK;
}

/* The columns of `w` are the gates i, ci, f and o, in that order, and a
 * `cell_clip` that is not positive turns clipping off. */
rk_status rk_kernel_lstm_block_cell(rk_call *call) {
    enum { GATES = 4, PEEPHOLES = 3, OUTPUTS = 7 };
    RK_TRY(rk_expect(call, 8, 8, "forget_bias cell_clip use_peephole"));
    const rk_tensor *x = &call->inputs[0], *cs_prev = &call->inputs[1], *h_prev = &call->inputs[2],
                    *w = &call->inputs[3], *peepholes = &call->inputs[4], *b = &call->inputs[7];
    double forget_bias = 1, cell_clip = 3;
    bool use_peephole = false;
    RK_TRY(rk_attr_real(call, "forget_bias", &forget_bias));
    RK_TRY(rk_attr_real(call, "cell_clip", &cell_clip));
    RK_TRY(rk_attr_flag(call, "use_peephole", &use_peephole));
    cell_sizes sizes;
    RK_TRY(measure_cell(call, x, h_prev, RK_ONLY(RK_FLOAT16) | RK_ONLY(RK_FLOAT32), GATES, &sizes));
    RK_TRY(rk_expect_shape(call, cs_prev, "cs_prev", h_prev->shape));
    RK_TRY(rk_expect_shape(call, w, "w", RK_SHAPE(sizes.joined, sizes.gates)));
    RK_TRY(rk_expect_shape(call, b, "b", RK_SHAPE(sizes.gates)));
    for (int i = 0; i < PEEPHOLES; i++)
        RK_TRY(rk_expect_shape(call, &peepholes[i], "a peephole weight", RK_SHAPE(sizes.cells)));

    rk_tensor out[OUTPUTS];
    RK_TRY(add_outputs(call, &sizes, out, OUTPUTS));
    RK_WALK (walk, &cs_prev->shape, cs_prev) {
        int64_t row = walk.index[0], cell = walk.index[1];
        double gates[GATES], peeps[PEEPHOLES], before = rk_get_real(cs_prev, walk.at[0]);
        for (int i = 0; i < GATES; i++)
            gates[i] = affine(x, h_prev, w, b, row, i * sizes.cells + cell);
        for (int i = 0; i < PEEPHOLES; i++)
            peeps[i] = use_peephole ? vector_item(&peepholes[i], cell) : 0;
        double input = sigmoid(gates[0] + before * peeps[0]), candidate = tanh(gates[1]);
        double forget = sigmoid(gates[2] + forget_bias + before * peeps[1]);
        double state = candidate * input + before * forget;
        if (cell_clip > 0 && fabs(state) > cell_clip)
            state = copysign(cell_clip, state);
        double output = sigmoid(gates[3] + state * peeps[2]), squashed = tanh(state);
        const double results[OUTPUTS] = {input,     state,    forget,           output,
                                         candidate, squashed, squashed * output};
        for (int i = 0; i < OUTPUTS; i++)
            rk_put_real(&out[i], walk.position, results[i]);
    }
    return RK_OK;
}
