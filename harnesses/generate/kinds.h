/* Drawing values that are not dense numbers. */
#ifndef RK_HARNESSES_GENERATE_KINDS_H
#define RK_HARNESSES_GENERATE_KINDS_H

#include "case/parts.h"
#include "harnesses/generate/draft.h"

/* From a set that is not empty. */
rk_value_kind rk_pick_kind(rk_draft *draft, rk_value_kinds allowed);
/* The dtype of the tensors that stand for a kind; RK_NO_DTYPE where it may be any. */
rk_dtype rk_pick_storage(rk_draft *draft, rk_value_kind kind);

/* Makes a dense input, or an outline, a value of that kind, in the same shapes as far as the kind allows. It
 * leaves alone an input that is omitted or has a None. `name` is the argument's, or "". */
void rk_draw_as(rk_draft *draft, rk_input *input, rk_value_kind kind, const char *name);
/* Draws all again but the tensors of an outline: its strings, its scales or how it is sparse. */
void rk_draw_outline(rk_draft *draft, rk_input *input, const char *name);
/* Stores the entries of a sparse outline less tidily: with zeros among them, with strides, or in COO out
 * of order or twice. The input is then in parts. */
void rk_draw_loose_entries(rk_draft *draft, rk_input *input);

/* One string for an argument of that name: see texts.c. */
rk_string rk_draw_text(rk_draft *draft, const char *name);
/* A pattern, a separator or the like, where the name asks for one; otherwise NULL. */
const char *rk_word_for(rk_draft *draft, const char *name);

#endif
