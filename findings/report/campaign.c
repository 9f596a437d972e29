#include "findings/report/campaign.h"

#include "findings/report/figures.h"
#include "findings/report/kinds.h"
#include "findings/report/listing.h"
#include "host/text/messages.h"

static void add_kinds(json_object *kinds) {
    for (rk_kind kind = RK_NO_KIND + 1; kind < RK_KIND_END; kind++) {
        json_object *row = rk_json_add_object(kinds, rk_kinds[kind].name);
        rk_json_add_text(row, "meaning", rk_kind_meaning(kind));
        rk_json_add(row, "memory", json_object_new_boolean(rk_kinds[kind].is_memory_error));
    }
}

json_object *rk_report_read_campaign(const char *folder, GError **error) {
    g_autofree char *findings = g_build_filename(folder, "findings", NULL);
    g_autofree char *statistics = g_build_filename(folder, "stats.json", NULL);
    if (!g_file_test(findings, G_FILE_TEST_EXISTS) && !g_file_test(statistics, G_FILE_TEST_EXISTS)) {
        rk_refuse(error, "%s is not a campaign: it has neither findings/ nor stats.json", folder);
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *name = g_path_get_basename(absolute);
    g_autoptr(json_object) report = json_object_new_object();
    rk_json_add_text(report, "name", name);
    add_kinds(rk_json_add_object(report, "kinds"));
    rk_json_add_list(report, "problems");
    if (!rk_report_add_findings(report, folder, error))
        return NULL;
    rk_report_add_figures(report, statistics);
    return g_steal_pointer(&report);
}
