/* A turn under libFuzzer: a child of the worker fuzzes until it dies, triage looks at why, and the next child
 * starts with what triage has learned. */
#include "campaign/turn.h"
#include "host/text/messages.h"

enum { MOST_IDLE_CHILDREN = 3 };

bool rk_turn_with_libfuzzer(rk_turn *turn, GError **error) {
    RK_SCOPED_ARENA(arena);
    for (int idle = 0; !rk_turn_is_over(turn);) {
        rk_arena_reset(&arena);
        uint64_t before = turn->counts.cases + turn->counts.skipped;
        gint64 start = g_get_monotonic_time();
        const Rk__Pb__Reply *reply =
            rk_worker_ask(turn->job->worker, &arena, rk_turn_command(turn, &arena), error);
        if (!reply)
            return false;
        rk_turn_book(turn, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
        idle = reply->wait_status && turn->counts.cases + turn->counts.skipped == before ? idle + 1 : 0;
        if (idle == MOST_IDLE_CHILDREN)
            return rk_refuse(error, "fuzzing %s ends before its first case: %.300s", turn->name,
                             rk_worker_log(turn->job->worker, &arena));
        if (!rk_turn_harvest(turn, error))
            return false;
        if (turn->job->queue && rk_turn_awaits_triage(turn))
            break;
        if (!rk_turn_triage(turn, NULL, error))
            return false;
    }
    return true;
}
