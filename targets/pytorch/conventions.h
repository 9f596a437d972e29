#ifndef RK_PYTORCH_CONVENTIONS_H
#define RK_PYTORCH_CONVENTIONS_H

#include <rankle/conventions.h>

extern const rk_conventions rk_torch_conventions;

#endif
