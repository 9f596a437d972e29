/* rankle ops */
#include "case/formats/json.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/schema.h"
#include "harnesses/oracles/references/references.h"
#include "host/example.h"
#include "host/install/install.h"
#include "host/operators.h"

#include <stdio.h>

static const char *harness_of(const Rk__Pb__Operator *entry) {
    return entry->described ? "described" : *entry->left_out ? "left-out" : "schema-driven";
}

static void add_references(json_object *object, const Rk__Pb__Operator *entry) {
    json_object *able = json_object_new_array(), *unable = json_object_new_object();
    for (size_t row = 0; row < entry->n_why_not && rk_references[row].name; row++)
        if (*entry->why_not[row])
            json_object_object_add(unable, rk_references[row].name, rk_json_text(entry->why_not[row]));
        else
            json_object_array_add(able, rk_json_text(rk_references[row].name));
    json_object_object_add(object, "references", able);
    json_object_object_add(object, "not_judged_by", unable);
}

static char *judges_of(const Rk__Pb__Operator *entry) {
    g_autoptr(GString) able = g_string_new(NULL), unable = g_string_new(NULL);
    for (size_t row = 0; row < entry->n_why_not && rk_references[row].name; row++)
        if (!*entry->why_not[row])
            g_string_append_printf(able, "%s%s", able->len ? ", " : "", rk_references[row].name);
        else if (!strstr(unable->str, entry->why_not[row]))
            g_string_append_printf(unable, "%s%s", unable->len ? "; " : "", entry->why_not[row]);
    if (able->len)
        return g_strdup_printf("judged by %s%s", able->str, entry->random ? ", where it is not random" : "");
    return g_strdup_printf("no reference: %s", unable->str);
}

static json_object *entry_json(const Rk__Pb__Operator *entry) {
    json_object *object = json_object_new_object();
    json_object_object_add(object, "name", rk_json_text(entry->name));
    json_object_object_add(object, "op", rk_json_text(entry->op));
    json_object_object_add(object, "harness", rk_json_text(harness_of(entry)));
    json_object_object_add(object, "private", json_object_new_boolean(entry->is_private));
    json_object_object_add(object, "random", json_object_new_boolean(entry->random));
    json_object_object_add(object, "loaded", json_object_new_boolean(entry->loaded));
    if (*entry->left_out)
        json_object_object_add(object, "reason", rk_json_text(entry->left_out));
    else
        add_references(object, entry);
    return object;
}

static void print_row(const Rk__Pb__Operator *entry) {
    const char *note = entry->described    ? entry->op
                       : *entry->left_out  ? entry->left_out
                       : entry->is_private ? "private"
                                           : "";
    g_autofree char *judges = *entry->left_out ? NULL : judges_of(entry);
    g_autofree char *row = g_strdup_printf("%-44s %-14s %s%s%s", entry->name, harness_of(entry), note,
                                           *note && judges ? "; " : "", judges ? judges : "");
    g_autofree char *line = rk_printable(row);
    puts(line);
}

static int list(const rk_operators *operators, bool only_loaded, bool as_json) {
    json_object *all = as_json ? json_object_new_array() : NULL;
    for (size_t i = 0; i < operators->count; i++)
        if (only_loaded && !operators->items[i]->loaded)
            continue;
        else if (all)
            json_object_array_add(all, entry_json(operators->items[i]));
        else
            print_row(operators->items[i]);
    if (all)
        rk_print_json(all);
    return RK_EXIT_CLEAN;
}

/* `schema` and `example`, a Case's text, may be NULL. */
static void print_details(const Rk__Pb__Operator *entry, const rk_schema *schema, const char *example,
                          bool as_json) {
    if (as_json) {
        json_object *object = entry_json(entry);
        json_object_object_add(object, "schema", schema ? rk_schema_json(schema) : NULL);
        json_object_object_add(object, "case", example ? json_tokener_parse(example) : NULL);
        rk_print_json(object);
        return;
    }
    print_row(entry);
    if (schema) {
        putchar('\n');
        rk_print_schema(schema);
    }
    if (example)
        printf("\nA Case that the target accepts:\n%s", example);
}

static int show(rk_worker *worker, const rk_operators *operators, const char *name, bool as_json) {
    g_autoptr(GError) error = NULL;
    const Rk__Pb__Operator *entry = rk_operators_find(operators, name, &error);
    if (!entry)
        return rk_complain_of(error);
    if (*entry->left_out)
        return rk_complain("%s is left out: %s", entry->name, entry->left_out);
    rk_example example;
    if (!rk_find_example(worker, operators->arena, entry->name, &example, &error))
        return rk_complain_of(error);
    const rk_schema *schema = rk_worker_schema_of(
        worker, operators->arena, example.is_found ? &example.item : &(rk_case){.op = entry->op});
    char *text = example.is_found ? rk_case_write_json(&example.item) : NULL;
    print_details(entry, schema && schema->input_count + schema->attr_count ? schema : NULL, text, as_json);
    free(text);
    if (example.is_found)
        return RK_EXIT_CLEAN;
    return rk_complain("the target accepted none of the Cases that were tried%s%s",
                       example.refusal ? "; most often it said: " : "",
                       example.refusal ? example.refusal : "");
}

int rk_command_ops(int argc, char **argv) {
    g_autofree char *spec = NULL;
    gboolean json = FALSE;
    g_auto(GStrv) files = NULL;
    const GOptionEntry entries[] = {
        RK_OPTION_TARGET(&spec), RK_OPTION_LOAD(&files), RK_OPTION_JSON(&json), {0}};
    if (!rk_parse_options(
            &argc, &argv, "[OP]",
            "Lists operators: described, schema-driven, or left out and why; and the "
            "references that judge each. With OP, prints its schema and a Case that the target accepts.",
            entries))
        return RK_EXIT_FAULT;
    if (argc > 2)
        return rk_complain("ops takes one operator at most");
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve_with(spec, files, &error);
    g_autoptr(rk_worker) worker = target ? rk_worker_start(target, &(rk_worker_options){0}, &error) : NULL;
    rk_operators operators;
    if (!worker || !rk_operators_list_with_references(worker, target, &arena, &operators, &error))
        return rk_complain_of(error);
    return argc > 1 ? show(worker, &operators, argv[1], json) : list(&operators, files != NULL, json);
}
