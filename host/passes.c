#include "host/passes.h"

#include "case/formats/wire.h"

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

bool rk_worker_rewrites(rk_worker *worker, const rk_case *item, const char *const *passes,
                        unsigned milliseconds) {
    RK_SCOPED_ARENA(arena);
    rk_bytes packed = rk_case_pack(&arena, item);
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.item = (ProtobufCBinaryData){packed.size, (uint8_t *)packed.data};
    command.milliseconds = milliseconds;
    command.quick = command.no_outputs = command.with_passes = true;
    const Rk__Pb__Reply *reply = rk_worker_ask(worker, &arena, &command, NULL);
    for (size_t i = 0; reply && i < reply->n_fired; i++)
        if (g_strv_contains(passes, reply->fired[i]))
            return true;
    return false;
}
