#include "triage/reproduce/issue.h"

#include "findings/issue_parts.h"
#include "host/home.h"
#include "host/text/markdown.h"
#include "host/text/pattern.h"
#include "host/text/privacy.h"
#include "host/text/template.h"
#include "triage/reproduce/policy.h"

#include <string.h>
#include <sys/utsname.h>

enum { LONGEST_LISTING = 12000, MOST_LOG_LINES = 40, MOST_FRAMES = 12, LONGEST_LOG_LINE = 200 };

static void write_item(FILE *out, const char *label, const char *text) {
    if (!text || !*text)
        return;
    fprintf(out, "- %s: ", label);
    rk_issue_text(out, text);
    fputc('\n', out);
}

static const char *expectation_of(const rk_finding *finding) {
    if (finding->kind == RK_WRONG_RESULT || finding->kind == RK_REFUSAL)
        return "";
    if (g_strcmp0(finding->input, "invalid") == 0)
        return " Expected: an error that says what is wrong with the input.";
    return g_strcmp0(finding->input, "valid") == 0
               ? " Expected: a correct result, since the input is valid."
               : " Expected: a correct result, or an error that says what is wrong with the input.";
}

static void write_heading(rk_form *form, const rk_finding *finding) {
    rk_issue_text(rk_form_field(form, "title"), finding->title);
    FILE *out = rk_form_field(form, "summary");
    fputs(RK_ISSUE_ACCOUNT "\n", out);
    rk_issue_text(out, finding->summary);
    fputs(expectation_of(finding), out);
}

static void write_passes(FILE *out, const rk_finding *finding) {
    g_autoptr(GString) names = g_string_new(NULL);
    RK_EACH_NODE (node, finding->passes)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (char *)g_tree_node_key(node));
    write_item(out, "Optimizer passes to blame, and to turn off as a workaround", names->str);
}

static void write_matters(FILE *out, const rk_finding *finding) {
    if (finding->trigger && !(finding->explanation && strstr(finding->explanation, finding->trigger)))
        write_item(out, "Trigger", finding->trigger);
    write_item(out, "What matters", finding->explanation);
    write_passes(out, finding);
    write_item(out, "The nearest call that works", finding->nearest);
    write_item(out, "Validity", finding->validity);
    if (finding->rate > 0 && finding->rate < 1)
        fprintf(out, "- It is intermittent: %.0f%% of replays failed.\n", 100 * finding->rate);
    if (finding->after_refusal)
        fputs("- It came after an allocation had failed, under a cap on memory.\n", out);
    fputc('\n', out);
    rk_issue_sightings(out, finding);
}

static char *text_of(GHashTable *files, const char *name) {
    size_t size;
    const char *data = g_bytes_get_data(g_hash_table_lookup(files, name), &size);
    return g_utf8_make_valid(size ? data : "", (gssize)size);
}

static void write_listing(FILE *out, GHashTable *files, const char *name) {
    g_autofree char *whole = text_of(files, name);
    /* Only the lines that load a file of custom operators hold a path. */
    g_autofree char *text = rk_pattern_replace("_library\\(\"\\K/(?:[^\"\\\\]|\\\\.)*/", whole, "path/to/");
    const char *suffix = strrchr(name, '.') + 1;
    if (strlen(text) > LONGEST_LISTING)
        fprintf(out, "See the attached %s.\n", name);
    else
        rk_markdown_block(out, strcmp(suffix, "py") == 0 ? "python" : suffix, text);
}

static void write_reproducer(rk_form *form, const rk_finding *finding, const rk_reproduction *reproduction,
                             GHashTable *files) {
    FILE *out = rk_form_field(form, "reproducer");
    const char *name = rk_reproducer_name(files);
    write_listing(out, files, name ? name : "case.json");
    if (reproduction->command.portable) {
        fputc('\n', out);
        rk_markdown_block(out, "sh", reproduction->command.portable);
    }
    fputc('\n', out);
    rk_issue_text(out, finding->reproduced_note);
    if (g_hash_table_contains(files, RK_GUARD_SCRIPT))
        fputs(" The checker is the attached guard.py, which puts each heap block before an inaccessible "
              "page, and needs only a C compiler.",
              out);
    if (reproduction->command.portable && strstr(reproduction->command.portable, "librankle-guard"))
        fputs(" The guard allocator is Rankle's replacement for malloc: it checks the bounds of each block, "
              "can "
              "poison fresh memory, and caps allocations.",
              out);
}

static void write_unit_test(FILE *out, GHashTable *files) {
    if (!g_hash_table_contains(files, "repro_test.cc"))
        return;
    fputs("<details><summary>As a unit test, which has not been compiled or run</summary>\n\n", out);
    write_listing(out, files, "repro_test.cc");
    fputs("\n</details>\n", out);
}

/* The top of each stack, without Rankle's own frames or the sanitizer's map of shadow bytes. */
static void write_log(FILE *out, GHashTable *files, const rk_target *target) {
    g_autofree char *whole = text_of(files, "log.txt"), *log = rk_without_local_paths(whole);
    g_autofree char *report =
        rk_pattern_replace("(?m)^Shadow bytes around(?s:.*)|^=+\\n|^ +#\\d+ "
                           ".*\\((?:librankle-guard\\.so|rankle-worker[\\w-]*)\\+\\w+\\)\\n",
                           log, "");
    /* Only an adapter is Rankle's. Another plug-in may hold the library itself. */
    g_autofree char *own =
        strchr(target->label, '@')
            ? rk_pattern_replace("(?m)^ +#\\d+ .*\\(plugin\\.so\\+\\w+\\)$\\n?", report, "")
            : g_strdup(report);
    g_auto(GStrv) lines = g_strsplit(g_strstrip(own), "\n", -1);
    g_autoptr(GString) kept = g_string_new(NULL);
    unsigned frames = 0, count = 0;
    char **line = lines;
    for (; *line && count < MOST_LOG_LINES; line++) {
        frames = rk_pattern_matches("^\\s*#\\d+ ", *line) ? frames + 1 : 0;
        if (frames > MOST_FRAMES + 1)
            continue;
        g_autofree char *start = g_utf8_substring(*line, 0, MIN(g_utf8_strlen(*line, -1), LONGEST_LOG_LINE));
        bool cut = frames > MOST_FRAMES || strlen(start) < strlen(*line);
        g_string_append_printf(kept, "%s%s\n", frames > MOST_FRAMES ? "    " : start, cut ? "..." : "");
        count++;
    }
    g_string_append(kept, *line ? "..." : "");
    rk_markdown_block(out, "text", kept->str);
}

static char *processor_name(void) {
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL);
    g_auto(GStrv) groups = rk_pattern_groups("(?m)^model name\\s*: (.*)", text);
    return groups ? g_strdup(groups[1]) : NULL;
}

static void write_versions(rk_form *form, const rk_finding *finding, const rk_runner *runner) {
    struct utsname system;
    uname(&system);
    g_autofree char *distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME), *processor = processor_name();
    g_autofree char *os =
        g_strdup_printf("%s, %s %s", distribution ? distribution : "unknown", system.sysname, system.release);
    rk_issue_text(rk_form_field(form, "target"), finding->target);
    rk_issue_text(rk_form_field(form, "version"), finding->library_version);
    rk_issue_text(rk_form_field(form, "python"), rk_runner_python_version(runner));
    rk_issue_text(rk_form_field(form, "os"), os);
    rk_issue_text(rk_form_field(form, "architecture"), system.machine);
    rk_issue_text(rk_form_field(form, "processor"), processor);
    rk_policy_write(form, rk_runner_target(runner), finding, system.machine);
    fputs("This was found by fuzzing, with Rankle " RANKLE_VERSION
          ", which also reduced the input and wrote this report.",
          rk_form_field(form, "credit"));
}

static char *template_of(const rk_target *target) {
    g_autofree char *folder = g_path_get_dirname(target->plugin);
    g_autofree char *own = g_build_filename(folder, "issue.md.in", NULL);
    return !target->loaded && g_file_test(own, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&own)
               : rk_home_path("share/rankle/templates/issue.md.in");
}

char *rk_issue_write(const rk_finding *finding, const rk_runner *runner, const rk_reproduction *reproduction,
                     GHashTable *files, GError **error) {
    rk_form form = {0};
    write_heading(&form, finding);
    write_matters(rk_form_field(&form, "matters"), finding);
    write_reproducer(&form, finding, reproduction, files);
    write_unit_test(rk_form_field(&form, "unit_test"), files);
    write_log(rk_form_field(&form, "log"), files, rk_runner_target(runner));
    write_versions(&form, finding, runner);
    rk_issue_releases(rk_form_field(&form, "releases"), finding);
    g_autofree char *template = template_of(rk_runner_target(runner));
    return rk_template_fill(&form, template, error);
}
