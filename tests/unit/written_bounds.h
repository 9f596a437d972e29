/* Tests of an operator's error bounds, on a Case written in JSON. */
#ifndef RK_TESTS_WRITTEN_BOUNDS_H
#define RK_TESTS_WRITTEN_BOUNDS_H

#include "tests/unit/written_case.h"

#include <math.h>

#define FLOATS(shape, values) TENSOR("float32", shape, values)

/* The error allowed in the first element of a lone output. */
static inline double first_bound(const char *name, const char *inputs, const char *attrs) {
    RK_SCOPED_ARENA(arena);
    rk_case item = written_case(&arena, name, inputs, attrs, "");
    rk_arrays results = results_of(&arena, &item);
    assert_int_equal(results.count, 1);
    rk_array bounds = rk_array_new(&arena, RK_FLOAT64, results.items[0].shape);
    rk_operator_find(name)->tolerance(&(rk_tolerance){&arena, &item, &results, {&bounds, 1}});
    return rk_array_real(&bounds, 0);
}

#endif
