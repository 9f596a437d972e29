/* Running oneDNN's primitives, on the one engine of the process. */
#ifndef RK_TARGETS_ONEDNN_PRIMITIVE_H
#define RK_TARGETS_ONEDNN_PRIMITIVE_H

#include "operand.h"

/* The plug-in's `load`. */
rk_status rk_dnnl_load(const char *folder, rk_message *message);
/* The engine to plan a primitive for. That is when it divides its work, so this sets the request's threads.
 */
dnnl_engine_t rk_dnnl_planning_engine(void);

/* Runs and destroys `plan`, reordering each operand that it wants in another layout. */
rk_status rk_dnnl_run_plan(rk_call *call, dnnl_primitive_desc_t plan, const operand *operands, int count);
/* Plans the operation, and runs it. */
rk_status rk_dnnl_run_operation(rk_call *call, const_dnnl_op_desc_t operation, const operand *operands,
                                int count);

#endif
