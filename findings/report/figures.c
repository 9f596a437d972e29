#include "findings/report/figures.h"

#include "harnesses/translation.h"

#include <string.h>

#define EACH_MEMBER(object, entry)                                                                           \
    for (struct lh_entry * (entry) = json_object_is_type(object, json_type_object)                           \
                                         ? lh_table_head(json_object_get_object(object))                     \
                                         : NULL;                                                             \
         entry; (entry) = lh_entry_next(entry))

typedef struct table {
    json_object *stats;
    json_object *reasons; /* a name, as it is fuzzed -> why no run chose it, or "" */
    json_object *rows;    /* the name that is shown -> its row */
} table;

static bool is_known(const table *self, const char *name) {
    return json_object_object_get(self->reasons, name) ||
           json_object_object_get(json_object_object_get(self->stats, "operators"), name);
}

/* Figures go by a description's short name, and findings by the library's name. A description that stands for
 * several of the library's operators, or for none that is listed, goes by the name that its Cases have. */
static const char *shown_name(const table *self, const char *name) {
    const rk_operator *described = strchr(name, ':') ? NULL : rk_operator_find(name);
    if (!described)
        return name;
    const char *natives[RK_MOST_NATIVES], *only = NULL;
    for (size_t i = 0, count = rk_natives_of(described, natives, RK_MOST_NATIVES); i < count; i++) {
        if (!is_known(self, natives[i]) || g_strcmp0(only, natives[i]) == 0)
            continue;
        if (only)
            return described->op;
        only = natives[i];
    }
    return only && !is_known(self, described->op) ? only : described->op;
}

static json_object *row_of(const table *self, const char *name) {
    const char *shown = shown_name(self, name);
    json_object *row = json_object_object_get(self->rows, shown);
    if (!row) {
        row = rk_json_add_object(self->rows, shown);
        rk_json_add_text(row, "name", shown);
        rk_json_add_list(row, "aliases");
    }
    return row;
}

static void add_counts(json_object *row, json_object *counts) {
    for (const char *const *name = RK_NAMES("cases", "accepted", "compared", "skipped", "blocks", "seconds");
         *name; name++)
        rk_json_add(
            row, *name,
            json_object_new_double(rk_json_get_amount(row, *name) + rk_json_get_amount(counts, *name)));
    for (const char *const *name = RK_NAMES("references", "excluded"); *name; name++) {
        json_object *added = json_object_object_get(counts, *name),
                    *names = json_object_object_get(row, *name);
        names = names ? names : rk_json_add_list(row, *name);
        EACH_MEMBER(added, entry)
        rk_json_add_text(names, NULL, lh_entry_k(entry));
    }
}

/* Of the reasons for one operator the least stands, and "" is the least of all. */
static void note_reason(json_object *to, const char *name, const char *reason) {
    const char *known = rk_json_get_text(to, name);
    if (reason && (!known || strcmp(reason, known) < 0))
        rk_json_add_text(to, name, reason);
}

static void add_name(const table *self, const char *name) {
    json_object *row = row_of(self, name);
    const rk_operator *described = strchr(name, ':') ? NULL : rk_operator_find(name);
    if (described) {
        rk_json_add_text(json_object_object_get(row, "aliases"), NULL, name);
        rk_json_add_text(json_object_object_get(row, "aliases"), NULL, described->op);
    }
    add_counts(row, json_object_object_get(json_object_object_get(self->stats, "operators"), name));
    note_reason(row, "why_not", rk_json_get_text(self->reasons, name));
}

static void add_operators(json_object *report, json_object *stats) {
    g_autoptr(json_object) reasons = json_object_new_object(), rows = json_object_new_object();
    table self = {stats, reasons, rows};
    json_object *inventory = json_object_object_get(stats, "operator_inventory"),
                *fuzzed = json_object_object_get(stats, "operators");
    EACH_MEMBER(inventory, target) {
        json_object *names = lh_entry_v(target);
        EACH_MEMBER(names, entry)
        note_reason(reasons, lh_entry_k(entry), rk_json_get_text(names, lh_entry_k(entry)));
    }
    bool has_inventory = json_object_object_length(reasons) > 0;
    rk_json_add(report, "inventory", json_object_new_boolean(has_inventory));
    EACH_MEMBER(reasons, entry)
    add_name(&self, lh_entry_k(entry));
    EACH_MEMBER(fuzzed, entry)
    if (!json_object_object_get(reasons, lh_entry_k(entry)))
        add_name(&self, lh_entry_k(entry));
    json_object *operators = rk_json_add_list(report, "operators");
    EACH_MEMBER(rows, entry) {
        json_object *row = rk_json_add(operators, NULL, json_object_get(lh_entry_v(entry)));
        if (has_inventory && !rk_json_get_text(row, "why_not"))
            rk_json_add(row, "extra", json_object_new_boolean(true));
    }
}

/* A timeline never loses its first point. */
static bool is_timed(json_object *campaign) {
    json_object *timeline = json_object_object_get(campaign, "timeline");
    return rk_json_length(timeline) &&
           json_object_object_get(json_object_array_get_idx(timeline, 0), "wall_seconds");
}

/* Returns whether all were timed. */
static bool add_runs(json_object *runs, json_object *campaigns) {
    bool all_timed = true;
    EACH_MEMBER(campaigns, entry) {
        json_object *run = rk_json_add_object(runs, NULL), *campaign = lh_entry_v(entry);
        const char *space = strchr(lh_entry_k(entry), ' ');
        rk_json_add_text(run, "target", space ? space + 1 : NULL);
        rk_json_add(run, "seconds", json_object_new_double(rk_json_get_amount(campaign, "wall_seconds")));
        rk_json_add(run, "timed", json_object_new_boolean(is_timed(campaign)));
        all_timed &= is_timed(campaign);
    }
    return all_timed && rk_json_length(runs);
}

void rk_report_add_figures(json_object *report, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) stats = rk_json_read_object(path, &error);
    if (error && error->code != G_FILE_ERROR_NOENT)
        rk_report_problem(report, "stats.json", error);
    add_operators(report, stats);
    bool by_clock = add_runs(rk_json_add_list(report, "runs"), json_object_object_get(stats, "campaigns"));
    rk_json_add(report, "by_clock", json_object_new_boolean(by_clock));
    json_object *given = json_object_object_get(stats, "timeline"),
                *timeline = rk_json_add_list(report, "timeline");
    for (size_t i = 0; i < rk_json_length(given); i++) {
        json_object *from = json_object_array_get_idx(given, i), *point = rk_json_add_object(timeline, NULL);
        rk_json_add(point, "seconds",
                    json_object_new_double(rk_json_get_amount(from, by_clock ? "wall_seconds" : "seconds")));
        for (const char *const *name = RK_NAMES("blocks", "cases", "findings"); *name; name++)
            rk_json_add(point, *name, json_object_new_double(rk_json_get_amount(from, *name)));
    }
}
