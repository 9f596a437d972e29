#include "triage/verification.h"

#include "findings/store.h"
#include "host/text/printable.h"
#include "host/text/privacy.h"

#include <string.h>

rk_verification rk_verification_of(const GPtrArray *findings) {
    return (rk_verification){findings, g_ptr_array_new_with_free_func(g_free)};
}

static rk_column *column_at(const rk_verification *table, guint index) {
    return table->columns->pdata[index];
}

void rk_verification_clear(rk_verification *table) {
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

static rk_recheck *add_column(rk_verification *table, const rk_target *target, const char *version) {
    rk_column column = {rk_printable(target->label), g_strdup(target->name), g_strdup(version),
                        g_new0(rk_recheck, table->findings->len)};
    guint place = 0;
    while (place < table->columns->len && !is_newer(column_at(table, place), &column))
        place++;
    g_ptr_array_insert(table->columns, (int)place, g_memdup2(&column, sizeof column));
    return column.cells;
}

static char *sentence_of(const rk_recheck *cell) {
    static const char *const sentences[RK_UNREADABLE + 1] = {[RK_FAILS] = "fails the same way",
                                                             [RK_DIFFERS] = "fails in another way",
                                                             [RK_PASSES] = "does not fail",
                                                             [RK_REJECTS] = "rejects the input"};
    const char *sentence = sentences[cell->outcome];
    if (!sentence || cell->outcome == RK_FAILS || !cell->detail)
        return g_strdup(sentence);
    g_autofree char *whole = g_strdup_printf("%s: %s", sentence, cell->detail);
    return rk_without_private_paths(whole);
}

rk_history rk_verification_history(const rk_verification *table, guint row) {
    rk_history seen = {0};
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

bool rk_verification_add(rk_verification *table, const rk_target *target, const rk_target *against,
                         const rk_run_options *limits, GError **error) {
    g_autoptr(rk_worker) worker = rk_worker_start(target, &(rk_worker_options){.against = against}, error);
    if (!worker)
        return false;
    rk_recheck *cells = add_column(table, target, rk_worker_version(worker));
    for (guint i = 0; i < table->findings->len; i++)
        if (!rk_recheck_finding(worker, table->findings->pdata[i], limits, &cells[i], error))
            return false;
    return true;
}

bool rk_verification_record(const rk_verification *table, GError **error) {
    for (guint row = 0; row < table->findings->len; row++) {
        rk_finding *finding = table->findings->pdata[row];
        for (guint i = 0; i < table->columns->len; i++) {
            char *sentence = sentence_of(&column_at(table, i)->cells[row]);
            if (sentence)
                g_tree_insert(finding->releases, g_strdup(column_at(table, i)->label), sentence);
        }
        if (!rk_finding_update(finding, NULL, error))
            return false;
    }
    return true;
}
