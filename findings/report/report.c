#include "findings/report/report.h"

#include "findings/report/campaign.h"
#include "findings/report/file.h"
#include "findings/report/sarif.h"
#include "host/home.h"
#include "host/text/messages.h"
#include "host/text/template.h"

/* Every report of Rankle's has `mark` near its start. */
static bool check_ownership(const char *folder, const char *name, const char *mark, GError **error) {
    enum { START = 4096 };
    g_autofree char *path = g_build_filename(folder, name, NULL);
    bool trimmed;
    g_autofree char *text = rk_report_read_file(path, START, &trimmed, NULL);
    return !g_file_test(path, G_FILE_TEST_EXISTS) || (text && strstr(text, mark)) ||
           rk_refuse(error, "%s was not written by Rankle, and would be lost; move it first", path);
}

static bool save(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents(path, text, -1, error);
}

/* Inside a script element only "<" can start markup, and in JSON it occurs only in strings. */
static void write_data(FILE *out, json_object *campaign) {
    const char *text = json_object_to_json_string_ext(campaign, JSON_C_TO_STRING_NOSLASHESCAPE);
    for (const char *bracket; (bracket = strchr(text, '<')); text = bracket + 1) {
        fwrite(text, 1, (size_t)(bracket - text), out);
        fputs("\\u003c", out);
    }
    fputs(text, out);
}

static bool save_page(const char *folder, json_object *campaign, GError **error) {
    g_autofree char *template = rk_home_path("share/rankle/templates/report.html.in");
    rk_form form = {0};
    write_data(rk_form_field(&form, "campaign"), campaign);
    g_autofree char *page = rk_template_fill(&form, template, error);
    return page && save(folder, "report.html", page, error);
}

bool rk_report_write(const char *campaign_folder, size_t *left_out, GError **error) {
    if (!check_ownership(campaign_folder, "report.html", "<title>Rankle report</title>", error) ||
        !check_ownership(campaign_folder, "report.sarif", "\"name\": \"Rankle\"", error))
        return false;
    json_object *campaign = rk_report_read_campaign(campaign_folder, error);
    if (!campaign)
        return false;
    *left_out = json_object_array_length(json_object_object_get(campaign, "problems"));
    json_object *sarif = rk_report_sarif(campaign);
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    bool saved = save_page(campaign_folder, campaign, error) &&
                 save(campaign_folder, "report.sarif", json_object_to_json_string_ext(sarif, style), error);
    json_object_put(sarif);
    json_object_put(campaign);
    return saved;
}
