/* A library gives a sequence as its tensors, and a coded result as its integers. Whatever passes results on
 * to another call must know them from dense ones. */
#ifndef RK_CASE_RESULTS_H
#define RK_CASE_RESULTS_H

#include "case/case.h"

/* What the results of an ONNX operator stand for. An optional is what it holds. */
rk_value_kind rk_result_kind(const rk_case *call, const rk_arrays *results);

#endif
