#include "triage/given.h"

const char *rk_given_status_name(rk_given_status status) {
    static const char *const names[] = {
        [RK_GIVEN_NEW] = "new",
        [RK_GIVEN_KNOWN] = "known",
        [RK_GIVEN_SUPPRESSED] = "suppressed",
        [RK_GIVEN_CLEAN] = "does-not-fail",
        [RK_GIVEN_SKIPPED] = "skipped",
        [RK_GIVEN_UNREADABLE] = "unreadable",
    };
    return names[status];
}

static void tell(rk_given *given, rk_given_status status, const char *message, const char *id) {
    given->counts[status]++;
    given->listen(given->context,
                  &(rk_given_result){status, message, id, given->file, given->test_data, given->node, 0});
}

void rk_given_tell(rk_given *given, rk_given_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tell(given, status, message, NULL);
}

void rk_given_finding(rk_given *given, const rk_triaged *triaged) {
    tell(given,
         triaged->suppressed                   ? RK_GIVEN_SUPPRESSED
         : triaged->result == RK_KNOWN_FINDING ? RK_GIVEN_KNOWN
                                               : RK_GIVEN_NEW,
         triaged->line.text, triaged->id);
}

bool rk_given_case(rk_given *given, const rk_case *item, bool has_failed, GError **error) {
    const Rk__Pb__Operator *entry = rk_operators_find(&given->operators, item->op, NULL);
    rk_triaged triaged;
    if (!rk_triage_case(given->triager, entry ? entry->name : item->op, item, RK_EVENT_GIVEN, &triaged,
                        error))
        return false;
    const char *line = triaged.line.text;
    bool is_rejected = g_strcmp0(triaged.status, "rejected") == 0;
    if (triaged.result != RK_DOES_NOT_FAIL)
        rk_given_finding(given, &triaged);
    else if (has_failed)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "it failed, but not when it was run again: %s", line);
    else if (is_rejected && item->expected.count && given->options->oracles & RK_ORACLE_EXPECTED)
        rk_given_tell(given, RK_GIVEN_SKIPPED, "there is no result to compare with the expected one: %s",
                      line);
    else
        tell(given, is_rejected || g_strcmp0(triaged.status, "ok") == 0 ? RK_GIVEN_CLEAN : RK_GIVEN_SKIPPED,
             line, NULL);
    return true;
}
