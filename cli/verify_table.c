#include "cli/verify_table.h"

#include "host/text/messages.h"

#include <stdio.h>

static const char *const WORDS[] = {
    [RK_FAILS] = "fails",      [RK_DIFFERS] = "differs",      [RK_PASSES] = "passes",
    [RK_REJECTS] = "rejected", [RK_UNTESTED] = "unsupported", [RK_UNREADABLE] = "unreadable"};

static void add_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, text ? rk_json_text(text) : NULL);
}

static json_object *row_as_json(const rk_verification *table, guint row) {
    const rk_finding *finding = table->findings->pdata[row];
    json_object *entry = json_object_new_object(), *results = json_object_new_array();
    add_text(entry, "id", finding->id);
    add_text(entry, "op", finding->op);
    add_text(entry, "kind", rk_kinds[finding->kind].name);
    json_object_object_add(entry, "suppressed", json_object_new_boolean(finding->suppressed));
    for (guint i = 0; i < table->columns->len; i++) {
        const rk_column *column = table->columns->pdata[i];
        json_object *cell = json_object_new_object();
        add_text(cell, "target", column->label);
        add_text(cell, "version", column->version);
        add_text(cell, "outcome", WORDS[column->cells[row].outcome]);
        add_text(cell, "detail", column->cells[row].detail);
        json_object_array_add(results, cell);
    }
    json_object_object_add(entry, "results", results);
    rk_history seen = rk_verification_history(table, row);
    add_text(entry, "first_failing", seen.first_failing);
    add_text(entry, "fixed_in", seen.fixed_in);
    return entry;
}

static void print_line(const rk_verification *table, const char *name, int width, const guint *row) {
    g_autofree char *shown = rk_printable(name);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%-*s  ", width, shown);
    for (guint i = 0; i < table->columns->len; i++) {
        const rk_column *column = table->columns->pdata[i];
        g_string_append_printf(line, "%-*s  ", (int)MAX(strlen(column->label), strlen(WORDS[RK_UNTESTED])),
                               row ? WORDS[column->cells[*row].outcome] : column->label);
    }
    rk_history seen = row ? rk_verification_history(table, *row) : (rk_history){0};
    if (seen.first_failing && seen.introduced)
        g_string_append_printf(line, "first fails in %s%s", seen.first_failing, seen.fixed_in ? ", " : " ");
    if (seen.fixed_in)
        g_string_append_printf(line, "fixed in %s ", seen.fixed_in);
    if (row && ((const rk_finding *)table->findings->pdata[*row])->suppressed)
        g_string_append(line, "(suppressed)");
    puts(g_strchomp(line->str));
}

void rk_verify_table_print(const rk_verification *table, bool json) {
    const rk_finding *const *findings = (const rk_finding *const *)table->findings->pdata;
    if (json) {
        json_object *rows = json_object_new_array();
        for (guint row = 0; row < table->findings->len; row++)
            json_object_array_add(rows, row_as_json(table, row));
        rk_print_json(rows);
        return;
    }
    if (!table->findings->len) {
        puts("There are no findings.");
        return;
    }
    size_t width = strlen("finding");
    for (guint row = 0; row < table->findings->len; row++)
        width = MAX(width, strlen(findings[row]->id));
    print_line(table, "finding", (int)width, NULL);
    for (guint row = 0; row < table->findings->len; row++)
        print_line(table, findings[row]->id, (int)width, &row);
}
