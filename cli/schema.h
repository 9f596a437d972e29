/* An operator's schema, for people and for scripts. */
#ifndef RK_CLI_SCHEMA_H
#define RK_CLI_SCHEMA_H

#include "host/schemas.h"

#include <json-c/json.h>

/* Has `op`, `inputs`, `attrs` and `outputs`. The caller puts it. */
json_object *rk_schema_json(const rk_schema *schema);
void rk_print_schema(const rk_schema *schema);

#endif
