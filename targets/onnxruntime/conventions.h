#ifndef RK_ONNXRUNTIME_CONVENTIONS_H
#define RK_ONNXRUNTIME_CONVENTIONS_H

#include <rankle/conventions.h>
#include <rankle/functions.h>

extern const rk_conventions rk_ort_conventions;
extern const rk_function_operator rk_ort_functions[];

#endif
