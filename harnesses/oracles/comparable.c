#include "harnesses/oracles/comparable.h"

#include "harnesses/oracles/exclusions.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 256 };

static bool matches(const char *patterns, const char *op) {
    char name[NAME_SIZE], pattern[NAME_SIZE];
    const char *start = strrchr(op, ':') ? strrchr(op, ':') + 1 : op;
    size_t length = strcspn(start, ".");
    length -= length > 1 && start[length - 1] == '_' && start[length - 2] != '_';
    snprintf(name, sizeof name, "%.*s", (int)length, start);
    for (; *patterns; patterns += length + (patterns[length] == ' ')) {
        length = strcspn(patterns, " ");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return false;
}

/* Matching every pattern costs more than a call, and a worker stays with one operator. */
static const bool *rows_that_name(const char *op) {
    static _Thread_local char last[NAME_SIZE];
    static _Thread_local bool named[RK_MAX_EXCLUSIONS];
    if (strcmp(last, op) != 0) {
        size_t count;
        const rk_exclusion *rows = rk_exclusions(&count);
        for (size_t i = 0; i < count; i++)
            named[i] = matches(rows[i].operators, op);
        snprintf(last, sizeof last, "%s", op);
    }
    return named;
}

const char *rk_why_incomparable(const rk_trial *trial, unsigned oracle) {
    const rk_solved *shown = &trial->shown;
    const rk_lowered *lowered = &trial->outcome->lowered;
    if (lowered->schema && (lowered->schema->flags & RK_RANDOM))
        return "the library marks the operator as random";
    if (shown->status != RK_OK && shown->status != RK_UNSUPPORTED && oracle != RK_ORACLE_EXPECTED)
        return "the case is not known to be valid";
    size_t count;
    const rk_exclusion *rows = rk_exclusions(&count);
    const bool *named = rows_that_name(lowered->native.op);
    for (const rk_exclusion *row = rows; row < rows + count; row++)
        if (named[row - rows] && (row->oracles & oracle) && !(row->undescribed && shown->described) &&
            (!row->target || strcmp(row->target, trial->executor->catalog.plugin->name) == 0) &&
            (!row->applies || row->applies(trial)))
            return row->reason;
    return shown->described && shown->described->undefined
               ? shown->described->undefined(&shown->item, &shown->reference)
               : NULL;
}

bool rk_comparable(rk_trial *trial, unsigned oracle) {
    if (!(trial->asked & oracle) && !rk_why_incomparable(trial, oracle))
        trial->admitted |= oracle;
    trial->asked |= oracle;
    return trial->admitted & oracle;
}
