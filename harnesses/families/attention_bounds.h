#ifndef RK_HARNESSES_FAMILIES_ATTENTION_BOUNDS_H
#define RK_HARNESSES_FAMILIES_ATTENTION_BOUNDS_H

#include "harnesses/families/layers.h"

/* A `tolerance`. A row whose keys are all hidden is not compared: the formula gives NaN, and libraries 0. */
void rk_tolerate_attention(rk_tolerance *query);

#endif
