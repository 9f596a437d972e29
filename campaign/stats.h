/* A campaign's stats.json. It keeps the figures of each campaign that went into the folder, for each target,
 * and gives their sums as "operators". Members that Rankle does not know stay. Nothing here locks. */
#ifndef RK_CAMPAIGN_STATS_H
#define RK_CAMPAIGN_STATS_H

#include "harnesses/engines/board.h"

#include <glib.h>

typedef struct rk_figures {
    rk_counts counts;
    double seconds;
} rk_figures;

typedef struct rk_stats rk_stats;

/* Empty if the folder has no stats.json. */
rk_stats *rk_stats_load(const char *campaign, GError **error);
bool rk_stats_save(const rk_stats *stats, const char *campaign, GError **error);
void rk_stats_free(rk_stats *stats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_stats, rk_stats_free)

/* `key` names one campaign on one target. */
void rk_stats_add(rk_stats *stats, const char *key, const char *name, const rk_figures *figures);
void rk_stats_add_rows(rk_stats *stats, const char *key, const char *name, const rk_counts *counts,
                       const rk_exclusion_labels *labels);
/* The sum over all campaigns on a target, without `references` and `excluded`. */
rk_figures rk_stats_get(const rk_stats *stats, const char *label, const char *name);
/* Adds a point to that campaign's timeline, which is thinned as it grows. This run began `elapsed` seconds
 * ago. */
void rk_stats_mark(rk_stats *stats, const char *key, size_t findings, double elapsed);
/* Notes that the target has an operator, and why this run does not fuzz it; "" if it does. Once any run has
 * chosen an operator, that stands. */
void rk_stats_list(rk_stats *stats, const char *label, const char *name, const char *why_not);
/* Of two records of one campaign it keeps the later, so joining is safe to repeat, in any order. */
void rk_stats_join(rk_stats *into, const rk_stats *from);

/* `sum` += `added` - `taken`, which may be NULL. */
void rk_counts_add(rk_counts *sum, const rk_counts *added, const rk_counts *taken);

#endif
