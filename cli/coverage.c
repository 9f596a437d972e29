/* rankle coverage */
#include "campaign/corpus.h"
#include "campaign/coverage_blocks.h"
#include "campaign/coverage_lines.h"
#include "campaign/folder.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/files/tree.h"
#include "host/install/install.h"

#include <stdio.h>

static void add_count(json_object *object, const char *key, size_t count) {
    json_object_object_add(object, key, json_object_new_uint64(count));
}

static json_object *reach_to_json(const rk_reach *reach) {
    json_object *object = json_object_new_object(), *functions = json_object_new_array();
    add_count(object, "cases", reach->replays.cases);
    add_count(object, "deaths", reach->replays.deaths);
    add_count(object, "blocks", reach->blocks);
    json_object_object_add(object, "functions", functions);
    for (size_t i = 0; i < reach->function_count; i++) {
        const rk_reached_function *function = &reach->functions[i];
        json_object *entry = json_object_new_object();
        json_object_object_add(entry, "name", function->name ? rk_json_text(function->name) : NULL);
        json_object_object_add(entry, "module", rk_json_text(function->module));
        add_count(entry, "address", function->address);
        add_count(entry, "blocks", function->blocks);
        json_object_array_add(functions, entry);
    }
    return object;
}

static void print_reach(const char *name, const rk_reach *reach) {
    g_autofree char *title = rk_printable(name);
    printf("%s: %zu cases reach %zu blocks in %zu functions", title, reach->replays.cases, reach->blocks,
           reach->function_count);
    if (reach->replays.deaths)
        printf("; %zu of the cases ended their process", reach->replays.deaths);
    putchar('\n');
    size_t nameless = 0, nameless_blocks = 0;
    for (size_t i = 0; i < reach->function_count; i++) {
        const rk_reached_function *function = &reach->functions[i];
        g_autofree char *shown = function->name ? rk_printable(function->name) : NULL;
        if (shown)
            printf("%8zu  %s\n", function->blocks, shown);
        nameless += !shown;
        nameless_blocks += shown ? 0 : function->blocks;
    }
    if (nameless)
        printf("%8zu  in %zu functions with no symbol\n", nameless_blocks, nameless);
}

static void print_tally(const char *name, json_object *tally) {
    int covered = json_object_get_int(json_object_object_get(tally, "covered"));
    int total = json_object_get_int(json_object_object_get(tally, "total"));
    printf("%-44s %5d of %5d %6.1f%%", name, covered, total, 100.0 * covered / MAX(total, 1));
    json_object *missed = json_object_object_get(tally, "missed");
    for (size_t i = 0; missed && i < json_object_array_length(missed); i++) {
        int line = json_object_get_int(json_object_array_get_idx(missed, i));
        if (i == 0 || json_object_get_int(json_object_array_get_idx(missed, i - 1)) != line - 1)
            printf("%s %d", i ? "," : "  missed:", line);
        else if (json_object_get_int(json_object_array_get_idx(missed, i + 1)) != line + 1)
            printf("-%d", line);
    }
    putchar('\n');
}

static void print_lines(json_object *lines) {
    json_object *files = json_object_object_get(lines, "files");
    puts("\nLines, by llvm-cov:");
    for (size_t i = 0; i < json_object_array_length(files); i++) {
        json_object *file = json_object_array_get_idx(files, i);
        print_tally(json_object_get_string(json_object_object_get(file, "file")), file);
    }
    print_tally("all of kernels/", lines);
}

/* Adds to `document`; with none, prints each part as it is measured. */
static bool measure(const rk_target *target, char **folders, json_object *document, GError **error) {
    for (char **folder = folders; *folder; folder++) {
        RK_SCOPED_ARENA(arena);
        rk_reach reach;
        if (!rk_measure_reach(target, *folder, &arena, &reach, error))
            return false;
        g_autofree char *component = g_path_get_basename(*folder), *spelled = rk_folder_unescape(component);
        g_autofree char *name = g_utf8_make_valid(spelled, -1);
        if (document)
            json_object_object_add(json_object_object_get(document, "operators"), name,
                                   reach_to_json(&reach));
        else
            print_reach(name, &reach);
    }
    if (!g_str_equal(target->label, "kernels"))
        return true;
    json_object *lines = rk_measure_lines(folders, error);
    if (!lines)
        return false;
    if (document)
        return json_object_object_add(document, "lines", lines) == 0;
    print_lines(lines);
    json_object_put(lines);
    return true;
}

/* The paths of the folders in a folder, in a new vector. */
static char **folders_in(const char *parent) {
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    g_auto(GStrv) names = rk_list_folder(parent);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(parent, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_strv_builder_add(folders, path);
    }
    return g_strv_builder_end(folders);
}

static int complain_of_no_corpus(const char *campaign, const char *label) {
    g_autofree char *corpus = g_build_filename(campaign, "corpus", NULL);
    g_auto(GStrv) others = folders_in(corpus);
    g_autoptr(GString) hint = g_string_new("");
    for (char **other = others; *other; other++) {
        g_autofree char *component = g_path_get_basename(*other), *name = rk_folder_unescape(component);
        if (!g_str_equal(name, RK_IMPORTED) && !g_str_equal(name, label))
            g_string_append_printf(hint, "%s%s", hint->len ? " or " : "; try --target ", name);
    }
    return rk_complain("%s: there is no corpus for %s%s", campaign, label, hint->str);
}

int rk_command_coverage(int argc, char **argv) {
    g_autofree char *spec = NULL;
    gboolean json = FALSE;
    const GOptionEntry entries[] = {RK_OPTION_TARGET(&spec), RK_OPTION_JSON(&json), {0}};
    if (!rk_parse_options(&argc, &argv, "DIR",
                          "Lists the functions and blocks that each operator's corpus in a campaign reaches, "
                          "and for the kernels their lines.",
                          entries))
        return RK_EXIT_FAULT;
    if (argc != 2)
        return rk_complain("coverage takes one campaign's folder");
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve(spec, &error);
    if (!target)
        return rk_complain_of(error);
    g_autofree char *corpus = rk_corpus_folder(argv[1], target->label, NULL);
    g_auto(GStrv) folders = folders_in(corpus);
    if (!*folders)
        return complain_of_no_corpus(argv[1], target->label);

    json_object *document = json ? json_object_new_object() : NULL;
    if (document) {
        json_object_object_add(document, "target", rk_json_text(target->label));
        json_object_object_add(document, "operators", json_object_new_object());
    }
    if (!measure(target, folders, document, &error)) {
        json_object_put(document);
        return rk_complain_of(error);
    }
    if (document)
        rk_print_json(document);
    return RK_EXIT_CLEAN;
}
