/* What a pattern computes with. */
#ifndef RK_HARNESSES_GRAPHS_NUMBERS_H
#define RK_HARNESSES_GRAPHS_NUMBERS_H

#include "harnesses/graphs/builder.h"

enum { RK_MOST_NUMBERS = RK_MAX_RANK };

/* One number, or a list. */
typedef struct rk_numbers {
    double items[RK_MOST_NUMBERS];
    size_t count;
    bool is_list, is_real;
    rk_value *value; /* NULL, or the value whose name this was: the numbers are then its shape */
} rk_numbers;

rk_numbers rk_numbers_of_one(double number);
rk_numbers rk_numbers_of_value(rk_value *value);
/* Saturated. */
int64_t rk_numbers_int(const rk_numbers *numbers, size_t index);

#endif
