#include "triage/reproduce/issue.h"

#include "findings/issue_parts.h"
#include "host/home.h"
#include "host/text/markdown.h"
#include "host/text/pattern.h"
#include "host/text/privacy.h"
#include "host/text/template.h"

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

static void write_heading(rk_form *form, const rk_finding *finding, const char *op, const rk_target *target) {
    g_autofree char *title = g_strdup_printf("%s in %s", rk_kinds[finding->kind].title, op);
    rk_issue_text(rk_form_field(form, "title"), title);
    rk_issue_text(rk_form_field(form, "summary"), finding->summary);
    if (!rk_kinds[finding->kind].is_memory_error || !target->security_policy)
        return;
    FILE *out = rk_form_field(form, "security");
    fputs("\n> This may be a memory-safety bug. Read the project's security policy before posting it in "
          "public: ",
          out);
    rk_issue_text(out, target->security_policy);
    fputc('\n', out);
}

static void write_matters(FILE *out, const rk_finding *finding) {
    write_item(out, "The input (its tensors are numbered from 0)", finding->explanation);
    write_item(out, "The nearest input that passes", finding->nearest);
    write_item(out, "Validity, as judged by Rankle's reference implementation", finding->validity);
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
    g_autofree char *text = text_of(files, name);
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
        g_autofree char *command = rk_without_private_paths(reproduction->command.portable);
        fputc('\n', out);
        rk_markdown_block(out, "sh", command);
    }
    fputc('\n', out);
    rk_issue_text(out, finding->reproduced_note);
    if (g_hash_table_contains(files, RK_GUARD_SCRIPT))
        fputs(" The checker is the attached guard.py.", out);
    if (reproduction->command.portable && strstr(reproduction->command.portable, "librankle-guard"))
        fputs(" The guard allocator is Rankle's replacement for malloc: it checks the bounds of each block, "
              "can "
              "poison fresh memory, and caps allocations.",
              out);
    if (g_hash_table_contains(files, "repro_test.cc"))
        write_listing(rk_form_field(form, "unit_test"), files, "repro_test.cc");
    else
        fputs("There is none for this finding.", rk_form_field(form, "unit_test"));
}

/* The top of each stack, without the guard allocator's frames or the sanitizer's map of shadow bytes. */
static void write_log(FILE *out, GHashTable *files) {
    g_autofree char *log = text_of(files, "log.txt");
    g_autofree char *report = rk_pattern_replace(
        "(?m)^Shadow bytes around(?s:.*)|^=+\\n|^ +#\\d+ .*\\(librankle-guard\\.so\\+\\w+\\)\\n", log, "");
    g_auto(GStrv) lines = g_strsplit(g_strstrip(report), "\n", -1);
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
    fputs("This was found by fuzzing, with Rankle " RANKLE_VERSION
          ", which also reduced the input and wrote this report.",
          rk_form_field(form, "credit"));
}

static char *template_of(const rk_target *target) {
    g_autofree char *folder = g_path_get_dirname(target->plugin);
    g_autofree char *own = g_build_filename(folder, "issue.md.in", NULL);
    return g_file_test(own, G_FILE_TEST_EXISTS) ? g_steal_pointer(&own)
                                                : rk_home_path("share/rankle/templates/issue.md.in");
}

char *rk_issue_write(const rk_finding *finding, const char *op, const rk_runner *runner,
                     const rk_reproduction *reproduction, GHashTable *files, GError **error) {
    rk_form form = {0};
    write_heading(&form, finding, op, rk_runner_target(runner));
    write_matters(rk_form_field(&form, "matters"), finding);
    write_reproducer(&form, finding, reproduction, files);
    write_log(rk_form_field(&form, "log"), files);
    write_versions(&form, finding, runner);
    rk_issue_releases(rk_form_field(&form, "releases"), finding);
    g_autofree char *template = template_of(rk_runner_target(runner));
    return rk_template_fill(&form, template, error);
}
