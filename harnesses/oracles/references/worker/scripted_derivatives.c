/* Derivatives from a library's Python. The script that takes one is also its finding's reproducer. */
#include "harnesses/engines/opinion.h"
#include "harnesses/oracles/gradients/calls.h"
#include "harnesses/oracles/references/worker/opinions.h"

static rk_opinion *opinion(void) {
    return rk_opinion_named("gradient");
}

static bool serves(const char *op) {
    return opinion() && (!op || !rk_opinion_why_not(opinion(), op));
}

static bool is_ready(void) {
    return rk_opinion_is_ready(opinion());
}

static void derive(const rk_trial *trial, rk_arena *arena, const rk_case *call, rk_outcome *outcome) {
    rk_opinion_answer answer = {0};
    const char *script = rk_script_of(trial, arena, call);
    bool answered = script && rk_opinion_ask(opinion(), arena, call->op, script, &answer);
    *outcome = (rk_outcome){.status = !answered ? RK_UNSUPPORTED : answer.refusal ? RK_INVALID : RK_OK};
    if (outcome->status == RK_OK)
        outcome->outputs = answer.outputs;
    rk_message_set(&outcome->message, "%s", answer.refusal ? answer.refusal : "");
}

const rk_scripted_derivatives rk_derivatives_by_script = {serves, is_ready, derive};
