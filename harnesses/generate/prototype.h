/* Drawing a call that keeps to a prototype. */
#ifndef RK_HARNESSES_GENERATE_PROTOTYPE_H
#define RK_HARNESSES_GENERATE_PROTOTYPE_H

#include "harnesses/generate/draft.h"

#include <rankle/prototype.h>

/* Adds the tensors, and the numbers that the prototype bounds. The other scalars are left to the caller. */
void rk_generate_from_prototype(rk_draft *draft, const rk_prototype *prototype);

#endif
