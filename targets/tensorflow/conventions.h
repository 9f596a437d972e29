#ifndef RK_TENSORFLOW_CONVENTIONS_H
#define RK_TENSORFLOW_CONVENTIONS_H

#include <rankle/conventions.h>

extern const rk_conventions rk_tf_conventions;

#endif
