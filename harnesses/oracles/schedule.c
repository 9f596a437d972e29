#include "harnesses/oracles/schedule.h"

#include "harnesses/oracles/references/references.h"

/* Beside an oracle that judges every case, those that take turns get one case in so many. So do references,
 * by their cost. */
enum { TURNS_EVERY = 4, RERUN_EVERY = 2, SLOW_EVERY = 256 };

rk_oracle_schedule rk_schedule_oracles(const rk_judge *judge, const rk_subject *subject, unsigned wanted) {
    if (subject->is_graph)
        return (rk_oracle_schedule){.oracles = wanted & RK_ORACLE_REFERENCE};
    rk_oracle_schedule schedule = {.rerun_references = rk_references_serving(judge, subject, RK_RERUNS),
                                   .slow_references = rk_references_serving(judge, subject, RK_SLOW)};
    rk_subject bare = {.schemas = subject->schemas, .schema_count = subject->schema_count, .op = subject->op};
    for (unsigned row = 0; row < RK_ORACLE_COUNT; row++) {
        const rk_oracle *oracle = rk_oracles[row];
        if (!oracle->is_bound_to_case && (!oracle->serves || oracle->serves(judge, subject)))
            schedule.oracles |= wanted & 1U << row;
        if (!oracle->serves || oracle->serves(judge, &bare))
            schedule.undescribed |= schedule.oracles & 1U << row;
        if (oracle->every && schedule.oracles >> row & 1)
            schedule.every[row] = oracle->every(judge);
    }
    return schedule;
}

static unsigned spare(unsigned references, uint64_t every, bool novel, rk_choices *choices) {
    return references && !novel && rk_choose(choices, every) ? references : 0;
}

static bool is_due(const rk_oracle_schedule *schedule, unsigned serving, unsigned row, rk_choices *choices) {
    return schedule->every[row] && (serving == 1U << row || !rk_choose(choices, schedule->every[row]));
}

rk_oracle_turn rk_next_oracles(const rk_oracle_schedule *schedule, const rk_case *item, bool novel,
                               rk_choices *choices) {
    unsigned serving = rk_operator_find(item->op) ? schedule->oracles : schedule->undescribed, chosen = 0;
    uint64_t turns = 0;
    for (unsigned row = 0; row < RK_ORACLE_COUNT; row++) {
        turns += rk_oracles[row]->turns;
        chosen |= rk_oracles[row]->turns || schedule->every[row] ? 0 : serving & 1U << row;
    }
    uint64_t ticket = rk_choose(choices, chosen ? TURNS_EVERY * turns : turns), first = 0;
    rk_oracle_turn turn = {0};
    for (unsigned row = RK_ORACLE_COUNT; row-- > 0; first += rk_oracles[row]->turns)
        if (novel || chosen >> row & 1 || (ticket >= first && ticket < first + rk_oracles[row]->turns) ||
            is_due(schedule, serving, row, choices))
            *(rk_oracles[row]->vary ? &turn.varying : &turn.oracles) |= serving & 1U << row;
    turn.spared = spare(schedule->rerun_references, RERUN_EVERY, novel, choices);
    turn.spared |= spare(schedule->slow_references, SLOW_EVERY, novel, choices);
    return turn;
}
