/* What became of each finding on each target. */
#ifndef RK_CLI_VERIFY_TABLE_H
#define RK_CLI_VERIFY_TABLE_H

#include "findings/finding.h"

typedef struct rk_cell {
    enum { RK_FAILS, RK_DIFFERS, RK_PASSES, RK_REJECTS, RK_UNTESTED, RK_UNREADABLE } outcome;
    char *detail; /* the signature, or why there was no result; may be NULL. The table owns it */
} rk_cell;

typedef struct rk_column {
    char *label, *library, *version;
    rk_cell *cells; /* one for each finding */
} rk_column;

typedef struct rk_verify_table {
    const GPtrArray *findings;
    GPtrArray *columns; /* in the order given, but a library's releases from the oldest */
} rk_verify_table;

rk_verify_table rk_verify_table_of(const GPtrArray *findings);
void rk_verify_table_clear(rk_verify_table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_verify_table, rk_verify_table_clear)

/* Gives the new column's cells, to fill. */
rk_cell *rk_verify_table_add(rk_verify_table *table, const rk_target *target, const char *version);
void rk_verify_table_print(const rk_verify_table *table, bool json);
/* For a report, as a new string; NULL if the case was not run. */
char *rk_cell_sentence(const rk_cell *cell);

#endif
