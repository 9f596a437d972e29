/* The oracle `schema`: a call against what its operator declares of itself. The plug-in makes the checks. */
#include "harnesses/oracles/exclusions.h"
#include "harnesses/oracles/hazards.h"
#include "harnesses/oracles/oracle.h"

#include <stdio.h>
#include <string.h>

static bool serves(const rk_judge *judge, const rk_subject *subject) {
    (void)judge;
    return subject->schema_count && subject->schemas->flags & RK_AUDITED;
}

/* A library may take a call that it should refuse, and owes it no shape. */
static bool is_invalid(const rk_trial *trial) {
    return rk_resizes_in_place(trial) || rk_broken_rule(rk_conventions_of(trial->executor->catalog.plugin),
                                                        trial->arena, &trial->outcome->lowered.native);
}

static bool objects(rk_trial *trial) {
    const rk_schema *schema = trial->outcome->lowered.schema;
    if (!schema || !(schema->flags & RK_AUDITED) || is_invalid(trial))
        return false;
    rk_executor auditing = *trial->executor;
    auditing.audit = "";
    auditing.drops_outputs = true;
    rk_outcome outcome;
    rk_execute(&auditing, trial->arena, &trial->shown.item, &outcome);
    char *sentence = outcome.status == RK_OK ? strstr(outcome.message.text, ": ") : NULL;
    if (!sentence)
        return false;
    *sentence = '\0';
    char signature[2 * sizeof outcome.message.text];
    snprintf(signature, sizeof signature, "%s schema %s", schema->op, outcome.message.text);
    trial->judgement->compared = true;
    trial->judgement->wrong = (rk_wrong){.kind = RK_WRONG_RESULT,
                                         .oracle = rk_oracle_name(RK_ORACLE_SCHEMA),
                                         .difference = rk_arena_string(trial->arena, outcome.message.text),
                                         .signature = rk_arena_string(trial->arena, signature),
                                         .summary = rk_arena_string(trial->arena, sentence + 2),
                                         .element = -1};
    return true;
}

const rk_oracle rk_oracle_schema = {.objects = objects, .serves = serves, .turns = 1, .takes_any_kind = true};
