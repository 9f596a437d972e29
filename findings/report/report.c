#include "findings/report/report.h"

#include "findings/report/campaign.h"
#include "findings/report/classes.h"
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

static char *read_part(const char *name, GError **error) {
    g_autofree char *folder = rk_home_path("share/rankle/templates"),
                    *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, error);
    return text;
}

static bool save_page(const char *folder, json_object *campaign, GError **error) {
    g_autofree char *template = rk_home_path("share/rankle/templates/report.html.in"),
                    *style = read_part("report.css", error),
                    *script = style ? read_part("report.js", error) : NULL;
    if (!script)
        return false;
    rk_form form = {0};
    fputs(style, rk_form_field(&form, "style"));
    fputs(script, rk_form_field(&form, "script"));
    write_data(rk_form_field(&form, "campaign"), campaign);
    g_autofree char *page = rk_template_fill(&form, template, error);
    return page && save(folder, "report.html", page, error);
}

bool rk_report_write(const char *campaign_folder, rk_report_counts *written, GError **error) {
    if (!check_ownership(campaign_folder, "report.html", "<title>Rankle report</title>", error) ||
        !check_ownership(campaign_folder, "report.sarif", "\"name\": \"Rankle\"", error))
        return false;
    g_autoptr(json_object) campaign = rk_report_read_campaign(campaign_folder, error);
    if (!campaign || !rk_report_write_classes(campaign, campaign_folder, error))
        return false;
    *written = (rk_report_counts){rk_json_length(json_object_object_get(campaign, "problems")),
                                  rk_json_length(json_object_object_get(campaign, "classes"))};
    g_autoptr(json_object) sarif = rk_report_sarif(campaign, campaign_folder);
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    return save_page(campaign_folder, campaign, error) &&
           save(campaign_folder, "report.sarif", json_object_to_json_string_ext(sarif, style), error);
}
