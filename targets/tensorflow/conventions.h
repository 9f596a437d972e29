#ifndef RK_TENSORFLOW_CONVENTIONS_H
#define RK_TENSORFLOW_CONVENTIONS_H

#include <rankle/conventions.h>
#include <rankle/functions.h>

extern const rk_conventions rk_tf_conventions;
extern const rk_function_operator rk_tf_functions[];

#endif
