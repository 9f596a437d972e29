#include "findings/report/classes.h"

#include "findings/issue_parts.h"
#include "findings/report/file.h"
#include "host/files/tree.h"
#include "host/text/markdown.h"
#include "host/text/pattern.h"

#include <string.h>

/* GitHub takes an issue of up to 65,536 characters. */
enum { LONGEST_ISSUE = 60000, LONGEST_SCRIPT = 4000, FILE_LIMIT = 16 << 20 };

#define SEAL "<!-- Written by `rankle report`, which leaves this file alone once it is edited: %.16s -->\n"

/* The first finding of each cause, and the operators of all its findings. */
typedef struct member {
    json_object *finding;
    GTree *operators;
} member;

static char *file_of(const char *folder, json_object *finding, const char *name) {
    g_autofree char *path = g_build_filename(folder, "findings", rk_json_get_text(finding, "id"), name, NULL);
    bool trimmed;
    return rk_report_read_file(path, FILE_LIMIT, &trimmed, NULL);
}

/* Its title, without the operator that leads it. */
static const char *predicate_of(json_object *finding) {
    const char *title = rk_json_get_text(finding, "title"), *space = strchr(title, ' ');
    g_autofree char *subject = g_strndup(title, space ? (size_t)(space - title) : 0);
    return space && g_str_has_suffix(rk_json_get_text(finding, "op"), subject) ? space + 1 : title;
}

static void write_table(FILE *out, const GArray *members) {
    fputs("| | Operator | What happens |\n|---|---|---|\n", out);
    for (guint i = 0; i < members->len; i++) {
        const member *row = &g_array_index(members, member, i);
        fprintf(out, "| %u | ", i + 1);
        RK_EACH_NODE (node, row->operators) {
            fputs(node == g_tree_node_first(row->operators) ? "" : ", ", out);
            rk_issue_text(out, g_tree_node_key(node));
        }
        fputs(" | ", out);
        rk_issue_text(out, predicate_of(row->finding));
        fputs(" |\n", out);
    }
}

static void write_scripts(FILE *out, const char *folder, const GArray *members) {
    fputs("\n### The other reproducers\n", out);
    for (guint i = 1; i < members->len; i++) {
        if (ftell(out) > LONGEST_ISSUE - LONGEST_SCRIPT) {
            fprintf(out, "\nThose from row %u on do not fit here, and are attached.\n", i + 1);
            return;
        }
        json_object *finding = g_array_index(members, member, i).finding;
        g_autofree char *python = file_of(folder, finding, "repro.py"),
                        *c = file_of(folder, finding, "repro.c"),
                        *issue = file_of(folder, finding, "issue.md"), *command = rk_issue_command(issue);
        const char *script = python ? python : c;
        g_autofree char *op = g_markup_escape_text(rk_json_get_text(finding, "op"), -1);
        fprintf(out, "\n<details><summary>%u. %s</summary>\n\n", i + 1, g_strdelimit(op, "\r\n", ' '));
        if (script && strlen(script) <= LONGEST_SCRIPT)
            rk_markdown_block(out, python ? "python" : "c", script);
        else
            fputs("It is attached.\n", out);
        if (command)
            rk_markdown_block(out, "sh", command);
        fputs("\n</details>\n", out);
    }
}

/* If any of them needs the note, the whole does. */
static void write_security(FILE *out, const char *folder, const GArray *members) {
    for (guint i = 0; i < members->len; i++) {
        g_autofree char *issue = file_of(folder, g_array_index(members, member, i).finding, "issue.md");
        const char *note = issue ? strstr(issue, RK_ISSUE_SECURITY) : NULL;
        if (note) {
            fprintf(out, "\n%.*s\n", (int)strcspn(note, "\n"), note);
            return;
        }
    }
}

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *unused) {
    return strcmp(left, right);
}

static char *title_of(const GArray *members) {
    g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < members->len; i++)
        RK_EACH_NODE (node, g_array_index(members, member, i).operators)
            g_hash_table_add(all, g_tree_node_key(node));
    json_object *first = g_array_index(members, member, 0).finding;
    if (g_hash_table_size(all) == 1)
        return g_strdup_printf("%s in %s", rk_json_get_text(first, "class"), rk_json_get_text(first, "op"));
    return g_strdup_printf("%s in %u operators", rk_json_get_text(first, "class"), g_hash_table_size(all));
}

/* The first cause's own issue.md has the project's form and the facts of the machine, so it is the frame. */
static char *text_of(const char *folder, const char *title, const GArray *members) {
    g_autofree char *issue = file_of(folder, g_array_index(members, member, 0).finding, "issue.md");
    g_autofree char *frame =
        rk_pattern_replace("(?m)\\A# .*\\n|\\n^\\Q" RK_ISSUE_SECURITY
                           "\\E.*\\n|^<!-- (?:end of the )?(?:sightings|releases) of .*\\n",
                           issue ? issue : "", "");
    const char *account = strstr(frame, RK_ISSUE_ACCOUNT) ? strstr(frame, RK_ISSUE_ACCOUNT) : frame;
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("# ", out);
    rk_issue_text(out, title);
    fputc('\n', out);
    write_security(out, folder, members);
    fprintf(out, "%.*s%sThese %u faults are of one class. Each was reproduced with a script of its own.\n\n",
            (int)(account - frame), frame, account == frame ? "\n" : "", members->len);
    write_table(out, members);
    fprintf(out, "\n**The first, in full.**\n\n%s", account);
    write_scripts(out, folder, members);
    fclose(out);
    return text;
}

static char *sealed(const char *text, size_t size) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, (gssize)size);
    return g_strdup_printf("%.*s" SEAL, (int)size, text, hash);
}

static bool is_untouched(const char *path) {
    bool trimmed;
    g_autofree char *text = rk_report_read_file(path, FILE_LIMIT, &trimmed, NULL);
    const char *seal = text ? g_strrstr(text, "<!-- Written by `rankle report`") : NULL;
    g_autofree char *whole = seal ? sealed(text, (size_t)(seal - text)) : NULL;
    return whole && g_str_equal(whole, text);
}

static bool write_class(json_object *classes, const char *folder, const char *name, const GArray *members,
                        GError **error) {
    g_autofree char *title = title_of(members), *text = text_of(folder, title, members),
                    *issues = g_build_filename(folder, "issues", NULL),
                    *path = g_build_filename(issues, name, NULL),
                    *escaped = g_uri_escape_string(name, NULL, FALSE),
                    *uri = g_strconcat("issues/", escaped, NULL);
    json_object *first = g_array_index(members, member, 0).finding, *row = rk_json_add_object(classes, NULL);
    bool is_edited = g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
    rk_json_add_text(row, "title", title);
    rk_json_add_text(row, "class", rk_json_get_text(first, "class"));
    rk_json_add_text(row, "target", rk_json_get_text(first, "target"));
    rk_json_add(row, "causes", json_object_new_int64(members->len));
    rk_json_add_text(row, "text", text);
    rk_json_add_text(row, "uri", uri);
    rk_json_add(row, "edited", json_object_new_boolean(is_edited));
    g_autofree char *whole = sealed(text, strlen(text));
    return is_edited || (rk_make_folder(issues, error) && g_file_set_contents(path, whole, -1, error));
}

static void remove_untouched(const char *folder) {
    g_auto(GStrv) paths = rk_paths_matching(folder, "issues/*.md");
    for (char **path = paths; *path; path++)
        if (is_untouched(*path))
            remove(*path);
}

static void clear_member(void *row) {
    g_tree_unref(((member *)row)->operators);
}

static void add_member(GTree *classes, json_object *finding) {
    g_autofree char *target = g_uri_escape_string(rk_json_get_text(finding, "target"), "@+", FALSE);
    g_autofree char *name = g_strdup_printf("%.200s-%s.md", target, rk_json_get_text(finding, "cause_class"));
    GArray *members = g_tree_lookup(classes, name);
    if (!members) {
        members = g_array_new(FALSE, FALSE, sizeof(member));
        g_array_set_clear_func(members, clear_member);
        g_tree_insert(classes, g_steal_pointer(&name), members);
    }
    if (!members->len || rk_json_get_amount(g_array_index(members, member, members->len - 1).finding,
                                            "group") != rk_json_get_amount(finding, "group"))
        g_array_append_vals(members, &(member){finding, g_tree_new_with_data(compare_names, NULL)}, 1);
    /* Its other `operators` failed in the same place, but their triggers were never looked for. */
    g_tree_insert(g_array_index(members, member, members->len - 1).operators,
                  (char *)rk_json_get_text(finding, "op"), NULL);
}

bool rk_report_write_classes(json_object *report, const char *folder, GError **error) {
    json_object *findings = json_object_object_get(report, "findings"),
                *rows = rk_json_add_list(report, "classes");
    g_autoptr(GTree) classes = g_tree_new_full(compare_names, NULL, g_free, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < rk_json_length(findings); i++) {
        json_object *finding = json_object_array_get_idx(findings, i);
        if (rk_json_get_text(finding, "class") && rk_json_get_flag(finding, "reproduced") &&
            !rk_json_get_flag(finding, "suppressed") &&
            g_strcmp0(rk_json_get_text(finding, "state"), "fixed") != 0)
            add_member(classes, finding);
    }
    remove_untouched(folder);
    RK_EACH_NODE (node, classes) {
        const GArray *members = g_tree_node_value(node);
        if (members->len > 1 && !write_class(rows, folder, g_tree_node_key(node), members, error))
            return false;
    }
    return true;
}
