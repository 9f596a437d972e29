#include "campaign/stored_graph.h"

#include "host/operators.h"
#include "host/text/messages.h"

bool rk_triage_stored_graph(rk_turn *turn, const char *path, const rk_case *graph, GError **error) {
    RK_SCOPED_ARENA(arena);
    rk_job *job = turn->job;
    rk_case item = *graph;
    rk_operators operators;
    rk_triaged triaged;
    if (!rk_operators_list(job->worker, job->campaign->options.triage.target, &arena, &operators, error) ||
        !rk_operators_spell(&operators, &item, error) ||
        !rk_triage_case(job->triager, RK_GRAPH_OP, &item, RK_EVENT_GIVEN, &triaged, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    if (triaged.result == RK_NEW_FINDING)
        rk_campaign_tell(job->campaign, "found in %s%s: %s", path, triaged.suppressed ? " (suppressed)" : "",
                         triaged.line.text);
    return triaged.result != RK_DOES_NOT_FAIL || g_strcmp0(triaged.status, "ok") == 0 ||
           (g_strcmp0(triaged.status, "rejected") == 0 && !item.expected.count) ||
           rk_refuse(error, "%s could not be tested: %s", path, triaged.line.text);
}
