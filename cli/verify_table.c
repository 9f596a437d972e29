#include "cli/verify_table.h"

#include "host/text/messages.h"
#include "host/text/privacy.h"

#include <stdio.h>

static const struct {
    const char *word, *sentence;
} outcomes[] = {
    [RK_FAILS] = {"fails", "fails the same way"}, [RK_DIFFERS] = {"differs", "fails in another way"},
    [RK_PASSES] = {"passes", "does not fail"},    [RK_REJECTS] = {"rejected", "rejects the input"},
    [RK_UNTESTED] = {"unsupported", NULL},        [RK_UNREADABLE] = {"unreadable", NULL},
};

rk_verify_table rk_verify_table_of(const GPtrArray *findings) {
    return (rk_verify_table){findings, g_ptr_array_new_with_free_func(g_free)};
}

static rk_column *column_at(const rk_verify_table *table, guint index) {
    return table->columns->pdata[index];
}

void rk_verify_table_clear(rk_verify_table *table) {
    for (guint i = 0; i < table->columns->len; i++) {
        rk_column *column = column_at(table, i);
        for (guint row = 0; row < table->findings->len; row++)
            g_free(column->cells[row].detail);
        g_free(column->cells);
        g_free(column->label);
        g_free(column->library);
        g_free(column->version);
    }
    g_ptr_array_unref(table->columns);
}

static bool is_newer(const rk_column *column, const rk_column *than) {
    return strcmp(column->library, than->library) == 0 && strverscmp(column->version, than->version) > 0;
}

rk_cell *rk_verify_table_add(rk_verify_table *table, const rk_target *target, const char *version) {
    rk_column column = {rk_printable(target->label), g_strdup(target->name), g_strdup(version),
                        g_new0(rk_cell, table->findings->len)};
    guint place = 0;
    while (place < table->columns->len && !is_newer(column_at(table, place), &column))
        place++;
    g_ptr_array_insert(table->columns, (int)place, g_memdup2(&column, sizeof column));
    return column.cells;
}

char *rk_cell_sentence(const rk_cell *cell) {
    const char *sentence = outcomes[cell->outcome].sentence;
    if (!sentence || cell->outcome == RK_FAILS || !cell->detail)
        return g_strdup(sentence);
    g_autofree char *whole = g_strdup_printf("%s: %s", sentence, cell->detail);
    return rk_without_private_paths(whole);
}

typedef struct history {
    const char *first_failing, *fixed_in;
    bool introduced; /* a target before the first that fails is clean */
} history;

static history history_of(const rk_verify_table *table, guint row) {
    history seen = {0};
    for (guint i = 0; i < table->columns->len; i++) {
        const rk_column *column = column_at(table, i);
        bool clean = column->cells[row].outcome == RK_PASSES || column->cells[row].outcome == RK_REJECTS;
        if (column->cells[row].outcome == RK_FAILS || column->cells[row].outcome == RK_DIFFERS) {
            seen.first_failing = seen.first_failing ? seen.first_failing : column->label;
            seen.fixed_in = NULL;
        } else if (clean && !seen.first_failing) {
            seen.introduced = true;
        } else if (clean && !seen.fixed_in) {
            seen.fixed_in = column->label;
        }
    }
    return seen;
}

static void add_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, text ? rk_json_text(text) : NULL);
}

static json_object *row_as_json(const rk_verify_table *table, guint row) {
    const rk_finding *finding = table->findings->pdata[row];
    json_object *entry = json_object_new_object(), *results = json_object_new_array();
    add_text(entry, "id", finding->id);
    add_text(entry, "op", finding->op);
    add_text(entry, "kind", rk_kinds[finding->kind].name);
    json_object_object_add(entry, "suppressed", json_object_new_boolean(finding->suppressed));
    for (guint i = 0; i < table->columns->len; i++) {
        const rk_column *column = column_at(table, i);
        json_object *cell = json_object_new_object();
        add_text(cell, "target", column->label);
        add_text(cell, "version", column->version);
        add_text(cell, "outcome", outcomes[column->cells[row].outcome].word);
        add_text(cell, "detail", column->cells[row].detail);
        json_object_array_add(results, cell);
    }
    json_object_object_add(entry, "results", results);
    history seen = history_of(table, row);
    add_text(entry, "first_failing", seen.first_failing);
    add_text(entry, "fixed_in", seen.fixed_in);
    return entry;
}

static void print_line(const rk_verify_table *table, const char *name, int width, const guint *row) {
    g_autofree char *shown = rk_printable(name);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%-*s  ", width, shown);
    for (guint i = 0; i < table->columns->len; i++) {
        const rk_column *column = column_at(table, i);
        g_string_append_printf(line, "%-*s  ",
                               (int)MAX(strlen(column->label), strlen(outcomes[RK_UNTESTED].word)),
                               row ? outcomes[column->cells[*row].outcome].word : column->label);
    }
    history seen = row ? history_of(table, *row) : (history){0};
    if (seen.first_failing && seen.introduced)
        g_string_append_printf(line, "first fails in %s%s", seen.first_failing, seen.fixed_in ? ", " : " ");
    if (seen.fixed_in)
        g_string_append_printf(line, "fixed in %s ", seen.fixed_in);
    if (row && ((const rk_finding *)table->findings->pdata[*row])->suppressed)
        g_string_append(line, "(suppressed)");
    puts(g_strchomp(line->str));
}

void rk_verify_table_print(const rk_verify_table *table, bool json) {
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
