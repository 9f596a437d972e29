#ifndef RK_ONNXRUNTIME_CONVENTIONS_H
#define RK_ONNXRUNTIME_CONVENTIONS_H

#include <rankle/conventions.h>

extern const rk_conventions rk_ort_conventions;

#endif
