/* Drawing a call that keeps to a prototype. */
#ifndef RK_HARNESSES_GENERATE_PROTOTYPE_H
#define RK_HARNESSES_GENERATE_PROTOTYPE_H

#include "harnesses/generate/draft.h"

#include <rankle/conventions.h>
#include <rankle/prototype.h>

void rk_generate_from_prototype(rk_draft *draft, const rk_prototype *prototype,
                                const rk_argument_style *style);

#endif
