/* rankle ops */
#include "cli/commands.h"
#include "cli/options.h"
#include "harnesses/oracles/references/references.h"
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

static void print_as_json(const rk_operators *operators) {
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < operators->count; i++) {
        const Rk__Pb__Operator *entry = operators->items[i];
        json_object *object = json_object_new_object();
        json_object_object_add(object, "name", rk_json_text(entry->name));
        json_object_object_add(object, "op", rk_json_text(entry->op));
        json_object_object_add(object, "harness", rk_json_text(harness_of(entry)));
        json_object_object_add(object, "private", json_object_new_boolean(entry->is_private));
        json_object_object_add(object, "random", json_object_new_boolean(entry->random));
        if (*entry->left_out)
            json_object_object_add(object, "reason", rk_json_text(entry->left_out));
        else
            add_references(object, entry);
        json_object_array_add(list, object);
    }
    rk_print_json(list);
}

static void print_as_table(const rk_operators *operators) {
    for (size_t i = 0; i < operators->count; i++) {
        const Rk__Pb__Operator *entry = operators->items[i];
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
}

int rk_command_ops(int argc, char **argv) {
    g_autofree char *spec = NULL;
    gboolean json = FALSE;
    const GOptionEntry entries[] = {RK_OPTION_TARGET(&spec), RK_OPTION_JSON(&json), {0}};
    if (!rk_parse_options(&argc, &argv, "",
                          "Lists operators: described, schema-driven, or left out and why; and the "
                          "references that judge each.",
                          entries))
        return RK_EXIT_FAULT;
    if (argc > 1)
        return rk_complain("ops takes no operand; name a target with --target %s", argv[1]);
    RK_SCOPED_ARENA(arena);
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve(spec, &error);
    g_autoptr(rk_worker) worker = target ? rk_worker_start(target, &(rk_worker_options){0}, &error) : NULL;
    rk_operators operators;
    if (!worker || !rk_operators_list_with_references(worker, target, &arena, &operators, &error))
        return rk_complain_of(error);
    (json ? print_as_json : print_as_table)(&operators);
    return RK_EXIT_CLEAN;
}
