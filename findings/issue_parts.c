#include "findings/issue_parts.h"

#include "host/text/markdown.h"
#include "host/text/pattern.h"
#include "host/text/privacy.h"

#include <inttypes.h>
#include <string.h>

/* Around each part that is rewritten as more becomes known. */
#define PART_START "<!-- %s of %s -->"
#define PART_END "<!-- end of the %s of %s -->"

void rk_issue_text(FILE *out, const char *text) {
    g_autofree char *public = rk_without_local_paths(text ? text : "unknown");
    rk_markdown_text(out, public);
}

static void write_set(FILE *out, const char *label, GTree *set) {
    g_autoptr(GString) names = g_string_new(label);
    RK_EACH_NODE (node, set)
        g_string_append_printf(names, "%s %s", node == g_tree_node_first(set) ? "" : ",",
                               (char *)g_tree_node_key(node));
    if (g_tree_nnodes(set)) {
        rk_issue_text(out, names->str);
        fputs(".\n", out);
    }
}

static void write_sightings(FILE *out, const rk_finding *finding) {
    int64_t total = rk_finding_total(finding);
    if (rk_finding_is_fixed(finding))
        fputs("It is fixed in the last build that was tried.\n", out);
    if (total < 2)
        return;
    fprintf(out, "%" PRId64 " cases failed this way.\n", total);
    if (g_tree_nnodes(finding->operators) > 1)
        write_set(out, "Their operators:", finding->operators);
    write_set(out, "The dtypes of their inputs:", finding->dtypes);
}

static void write_releases(FILE *out, const rk_finding *finding) {
    fputs(g_tree_nnodes(finding->releases) ? "Releases tried:\n\n" : "No other release was tried.\n", out);
    RK_EACH_NODE (node, finding->releases) {
        g_autofree char *line =
            g_strdup_printf("%s: %s", (char *)g_tree_node_key(node), (char *)g_tree_node_value(node));
        fputs("- ", out);
        rk_issue_text(out, line);
        fputc('\n', out);
    }
}

typedef struct part {
    const char *name;
    void (*write)(FILE *out, const rk_finding *finding);
} part;

static const part sightings = {"sightings", write_sightings}, releases = {"releases", write_releases};

static void write_part(FILE *out, const part *part, const rk_finding *finding) {
    fprintf(out, PART_START "\n", part->name, finding->id);
    part->write(out, finding);
    fprintf(out, PART_END, part->name, finding->id);
}

void rk_issue_sightings(FILE *out, const rk_finding *finding) {
    write_part(out, &sightings, finding);
}

void rk_issue_releases(FILE *out, const rk_finding *finding) {
    write_part(out, &releases, finding);
}

static char **lines_of(const part *part, const rk_finding *finding) {
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    part->write(out, finding);
    fclose(out);
    return g_strsplit(text, "\n", -1);
}

/* A line of the part that Rankle did not write moves to just after it. */
static void write_own_lines(FILE *out, const char *inside, const part *part, const rk_finding *before,
                            const rk_finding *finding) {
    g_auto(GStrv) lines = g_strsplit(inside, "\n", -1), old = lines_of(part, before),
                  new = lines_of(part, finding);
    for (char **line = lines; *line; line++)
        if (*g_strchomp(*line) && !g_strv_contains((const char *const *)old, *line) &&
            !g_strv_contains((const char *const *)new, *line))
            fprintf(out, "\n%s", *line);
}

static char *with_part_rewritten(const char *old, const part *part, const rk_finding *before,
                                 const rk_finding *finding) {
    g_autofree char *opening = g_strdup_printf(PART_START, part->name, finding->id);
    g_autofree char *closing = g_strdup_printf(PART_END, part->name, finding->id);
    const char *start = strstr(old, opening), *end = start ? strstr(start, closing) : NULL;
    if (!end)
        return g_strdup(old);
    g_autofree char *inside = g_strndup(start + strlen(opening), (size_t)(end - start) - strlen(opening));
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fwrite(old, 1, (size_t)(start - old), out);
    write_part(out, part, finding);
    write_own_lines(out, inside, part, before, finding);
    fputs(end + strlen(closing), out);
    fclose(out);
    return text;
}

char *rk_issue_rewritten(const char *text, const rk_finding *before, const rk_finding *finding) {
    g_autofree char *counted = with_part_rewritten(text, &sightings, before, finding);
    return with_part_rewritten(counted, &releases, before, finding);
}

char *rk_issue_command(const char *text) {
    g_auto(GStrv) groups = rk_pattern_groups("(?ms)^```sh\\r?\\n(.*?)\\r?\\n```", text);
    return groups ? g_strdup(groups[1]) : NULL;
}
