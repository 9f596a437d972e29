/* What Rankle knows of an operator beyond its signature. */
#ifndef RK_PYTORCH_SCHEMAS_H
#define RK_PYTORCH_SCHEMAS_H

#include "dispatcher.h"

/* Why the operator is never run, or NULL. */
const char *rk_torch_left_out(const rk_torch_operator *op);
/* Whether it may draw random numbers. */
bool rk_torch_is_random(const rk_torch_operator *op);
/* Fills in a schema, whose parts last as long as the process. False if memory runs out. */
bool rk_torch_describe(const rk_torch_operator *op, rk_schema *schema);

#endif
