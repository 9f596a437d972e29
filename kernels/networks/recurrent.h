/* The arguments of a recurrent layer, for the kernels and for their error bounds and translations. */
#ifndef RK_KERNELS_RECURRENT_H
#define RK_KERNELS_RECURRENT_H

#include "kernels/networks/views.h"

/* The gates, in the order of the weights' rows. */
enum { RK_LSTM_INPUT, RK_LSTM_OUTPUT, RK_LSTM_FORGET, RK_LSTM_CANDIDATE, RK_LSTM_GATES };
enum { RK_GRU_UPDATE, RK_GRU_RESET, RK_GRU_CANDIDATE, RK_GRU_GATES };
enum { RK_FORWARD, RK_REVERSE, RK_BIDIRECTIONAL };
/* The uses of the spec's functions f, g and h. */
enum { RK_FOR_GATES, RK_FOR_CANDIDATE, RK_FOR_CELL, RK_ACTIVATION_USES };

/* Its views have time or direction first and the batch second, whatever the layout. */
typedef struct rk_recurrence {
    int64_t gates, steps, batch, features, cells, directions;
    rk_tensor x;
    rk_tensor initial[2]; /* the hidden state and the cell; RK_NO_DTYPE for zeros */
    const rk_tensor *input_weights, *state_weights;
    const rk_tensor *biases, *lengths, *peepholes; /* each may be NULL */
    int direction;
    bool batch_first, coupled, resets_late; /* layout, input_forget and linear_before_reset */
    double clip;
    double (*activations[2][RK_ACTIVATION_USES])(double); /* each rises with its argument */
} rk_recurrence;

/* Validates a call of an LSTM or a GRU, by its number of gates, and allocates nothing. */
rk_status rk_recurrence_read(rk_call *call, int64_t gates, rk_recurrence *plan);

/* One batch item, taken in one direction. */
typedef struct rk_sweep {
    const rk_recurrence *plan;
    int64_t direction, item, length;
    bool backwards;
} rk_sweep;

rk_sweep rk_sweep_of(const rk_recurrence *plan, int64_t direction, int64_t item);
/* The time step that is taken `turn`th. */
int64_t rk_sweep_step(const rk_sweep *sweep, int64_t turn);
/* Each is 0 where that input is omitted. The bias of the input's weights is `half` 0, and the state's is 1.
 */
double rk_sweep_initial(const rk_sweep *sweep, int state, int64_t cell);
double rk_sweep_bias(const rk_sweep *sweep, int half, int64_t row);
double rk_sweep_peephole(const rk_sweep *sweep, int64_t row);
/* Clips the value, and applies the function for that use. */
double rk_sweep_activate(const rk_sweep *sweep, int use, double value);
/* Where a cell's value lies in the dense outputs: Y at a step, and the final states. */
int64_t rk_sweep_place(const rk_sweep *sweep, int64_t step, int64_t cell);
int64_t rk_sweep_final_place(const rk_sweep *sweep, int64_t cell);

#endif
