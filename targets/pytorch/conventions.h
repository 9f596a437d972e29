#ifndef RK_PYTORCH_CONVENTIONS_H
#define RK_PYTORCH_CONVENTIONS_H

#include <rankle/conventions.h>
#include <rankle/functions.h>

extern const rk_conventions rk_torch_conventions;
extern const rk_function_operator rk_torch_functions[];

#endif
