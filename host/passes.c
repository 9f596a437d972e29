#include "host/passes.h"

static const Rk__Pb__Reply *ask(rk_worker *worker, rk_arena *arena, GError **error) {
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.kind = RK__PB__COMMAND__KIND__PASSES;
    return rk_worker_ask(worker, arena, &command, error);
}

bool rk_worker_passes(rk_worker *worker, rk_arena *arena, rk_optimizer *optimizer, GError **error) {
    const Rk__Pb__Reply *reply = ask(worker, arena, error);
    if (!reply)
        return false;
    rk_pass *passes = RK_NEW(arena, rk_pass, reply->n_passes);
    for (size_t i = 0; i < reply->n_passes; i++) {
        const Rk__Pb__Pass *pass = reply->passes[i];
        passes[i] =
            (rk_pass){pass->name, *pass->group ? pass->group : NULL, pass->is_group, pass->is_required};
    }
    *optimizer =
        (rk_optimizer){.passes = passes, .pass_count = reply->n_passes, .can_disable = reply->can_disable};
    return true;
}

bool rk_worker_takes_graphs(rk_worker *worker) {
    RK_SCOPED_ARENA(arena);
    const Rk__Pb__Reply *reply = ask(worker, &arena, NULL);
    return reply && reply->takes_graphs;
}
