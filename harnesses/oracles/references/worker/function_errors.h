/* The right value of one element of a function's result, and how far an honest implementation may be from it.
 */
#ifndef RK_HARNESSES_ORACLES_REFERENCES_WORKER_FUNCTION_ERRORS_H
#define RK_HARNESSES_ORACLES_REFERENCES_WORKER_FUNCTION_ERRORS_H

#include "harnesses/oracles/references/worker/function_call.h"

/* False if the value is left open. One that is not finite is met only by the same. */
bool rk_certified_value(const rk_function_call *call, const rk_point *point, rk_number actual,
                        rk_number *value);
/* What rounding the result costs. */
double rk_rounding_error(const rk_function_call *call, const rk_point *point, rk_number value);
/* What rounding the arguments costs. It evaluates the function several times. */
double rk_conditioning_error(const rk_function_call *call, const rk_point *point, rk_number value);

#endif
