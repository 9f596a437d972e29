/* The schemas that a target has for its operators. */
#ifndef RK_HOST_SCHEMAS_H
#define RK_HOST_SCHEMAS_H

#include "host/worker.h"

/* One for each opset that changed the operator, in rising order. They live in the arena. */
typedef struct rk_schemas {
    const rk_schema *items;
    size_t count; /* 0 for an operator that the plug-in does not list */
} rk_schemas;

/* `op` is a native name, such as "lib::Min". A plug-in that only names a described operator gives a schema
 * with no arguments. */
bool rk_worker_schemas(rk_worker *worker, rk_arena *arena, const char *op, rk_schemas *schemas,
                       GError **error);
/* The one in force at the case's opset, or the newest if it has none; NULL if there is none to be had. For a
 * case that is translated, ask with the result of rk_worker_lower. */
const rk_schema *rk_worker_schema_of(rk_worker *worker, rk_arena *arena, const rk_case *item);

/* The input at that position; a variadic one stands for all after it. NULL if `schema` is NULL, or has none.
 */
const rk_input_schema *rk_schema_input(const rk_schema *schema, size_t index);
const rk_attr_schema *rk_schema_attr(const rk_schema *schema, const char *name);

#endif
