/* A target's operators, by the names that users type. */
#ifndef RK_HOST_OPERATORS_H
#define RK_HOST_OPERATORS_H

#include "host/worker.h"

/* Lives in the arena that it was listed into. */
typedef struct rk_operators {
    const char *label;
    Rk__Pb__Operator **items;
    size_t count;
    rk_arena *arena;
} rk_operators;

bool rk_operators_list(rk_worker *worker, const rk_target *target, rk_arena *arena, rk_operators *operators,
                       GError **error);
/* The same, with `why_not` for each that is not left out. */
bool rk_operators_list_with_references(rk_worker *worker, const rk_target *target, rk_arena *arena,
                                       rk_operators *operators, GError **error);

/* By short or native name, in any letter case, and with or without the dialect where that is not ambiguous.
 * The error for an unknown name suggests the nearest. The result may be one that is left out. */
const Rk__Pb__Operator *rk_operators_find(const rk_operators *operators, const char *name, GError **error);

/* Gives a case, or each of its nodes, its operator's exact name. One of another library's that Rankle
 * describes is known too. */
bool rk_operators_spell(const rk_operators *operators, rk_case *item, GError **error);
/* The same with no target: only the described operators are known, and other names stay as they are. */
void rk_spell_described(rk_arena *arena, rk_case *item);

/* A case of the operator, always the same for a number, and small for a low one. False if the target has no
 * schema to draw from. */
bool rk_draw_numbered(rk_worker *worker, rk_arena *arena, const char *name, unsigned number, rk_case *item);

#endif
