/* What the descriptions of the LSTM and GRU layers share. */
#ifndef RK_HARNESSES_FAMILIES_RECURRENT_H
#define RK_HARNESSES_FAMILIES_RECURRENT_H

#include "harnesses/families/layers.h"
#include "kernels/networks/recurrent.h"

/* A whole case, but for the attribute that only one of them has. */
void rk_generate_recurrence(rk_draft *draft, int64_t gates);
/* False if the case, of either operator, is invalid. The plan lasts as long as `arena`. */
bool rk_recurrence_of(rk_arena *arena, const rk_case *item, rk_recurrence *plan);
/* A `tolerance`. */
void rk_tolerate_recurrence(rk_tolerance *query);

/* Translations, each with its `arrange`. */
bool rk_recurrence_to_aten(rk_arena *arena, const rk_case *home, rk_case *native);
void rk_arrange_aten_layer(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds);
bool rk_recurrence_to_aten_cell(rk_arena *arena, const rk_case *home, rk_case *native);
void rk_arrange_aten_cell(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds);
bool rk_lstm_to_tf(rk_arena *arena, const rk_case *home, rk_case *native);
void rk_arrange_tf_lstm(rk_arena *arena, const rk_case *home, rk_arrays *outputs, bool bounds);

#endif
