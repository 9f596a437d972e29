/* An operator's schema, as a worker sends it to the command. */
#ifndef RK_HARNESSES_ENGINES_SCHEMA_MESSAGE_H
#define RK_HARNESSES_ENGINES_SCHEMA_MESSAGE_H

#include "harnesses/engines/channel.h"

/* Each result lives in the arena, and points into its argument. */
Rk__Pb__Schema *rk_pack_schema(rk_arena *arena, const rk_schema *schema);
rk_schema rk_unpack_schema(rk_arena *arena, const Rk__Pb__Schema *packed);

#endif
