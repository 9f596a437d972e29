#include "campaign/stats.h"

#include "case/formats/json.h"
#include "harnesses/oracles/references/references.h"
#include "host/files/read.h"
#include "host/text/messages.h"

#include <math.h>
#include <string.h>

enum { VERSION = 1, LONGEST_TIMELINE = 512 };

static const char WALL[] = "wall_seconds", INVENTORY[] = "operator_inventory";

struct rk_stats {
    json_object *document;
    json_object *campaigns; /* key -> {"operators": {name -> figures}, "timeline": [...]} */
    double marked;          /* how much of this run is in its campaign's "wall_seconds" */
};

/* In the order of rk_counts. */
static const char *const COUNTS[] = {"cases",    "accepted", "compared", "skipped",        "lenient",
                                     "blocks",   "deaths",   "sparse",   "quantised",      "strays",
                                     "floating", "against",  "large",    "differentiated", "gradients"};
G_STATIC_ASSERT(offsetof(rk_counts, references) == sizeof(uint64_t) * G_N_ELEMENTS(COUNTS));

void rk_counts_add(rk_counts *sum, const rk_counts *added, const rk_counts *taken) {
    for (size_t i = 0; i < sizeof *sum / sizeof(uint64_t); i++)
        ((uint64_t *)sum)[i] += ((const uint64_t *)added)[i] - (taken ? ((const uint64_t *)taken)[i] : 0);
}

static json_object *get(json_object *object, const char *key) {
    return json_object_object_get(object, key);
}

/* The member, made anew unless it is there and of that type. */
static json_object *member(json_object *object, const char *key, json_type type) {
    if (!json_object_is_type(get(object, key), type))
        json_object_object_add(object, key,
                               type == json_type_array ? json_object_new_array() : json_object_new_object());
    return get(object, key);
}

static json_object *new_seconds(double seconds) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return json_object_new_double_s(
        seconds, g_ascii_formatd(text, sizeof text, "%.3f", isfinite(seconds) ? MIN(seconds, 1e12) : 0));
}

static void add_figures(rk_figures *sum, json_object *object) {
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTS); i++)
        ((uint64_t *)&sum->counts)[i] += json_object_get_uint64(get(object, COUNTS[i]));
    sum->seconds += json_object_get_double(get(object, "seconds"));
}

static void add_to(json_object *operators, const char *name, rk_figures figures) {
    json_object *object = member(operators, name, json_type_object);
    add_figures(&figures, object);
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTS); i++)
        json_object_object_add(object, COUNTS[i], json_object_new_uint64(((uint64_t *)&figures.counts)[i]));
    json_object_object_add(object, "seconds", new_seconds(figures.seconds));
}

static void add_to_row(json_object *figures, const char *table, const char *row, uint64_t count) {
    json_object *rows = member(figures, table, json_type_object);
    json_object_object_add(rows, row, json_object_new_uint64(json_object_get_uint64(get(rows, row)) + count));
}

static rk_figures total_of(json_object *campaign) {
    rk_figures total = {0};
    json_object_iter entry;
    json_object_object_foreachC(member(campaign, "operators", json_type_object), entry)
        add_figures(&total, entry.val);
    return total;
}

static bool is_object_if_there(json_object *object, const char *key) {
    return !get(object, key) || json_object_is_type(get(object, key), json_type_object);
}

static bool has_form(json_object *document) {
    if (!json_object_is_type(document, json_type_object) || !is_object_if_there(document, "campaigns") ||
        !is_object_if_there(document, "operators"))
        return false;
    json_object_iter entry;
    json_object_object_foreachC(member(document, "campaigns", json_type_object), entry) {
        if (!json_object_is_type(entry.val, json_type_object) || !is_object_if_there(entry.val, "operators"))
            return false;
    }
    return true;
}

rk_stats *rk_stats_load(const char *campaign, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autofree char *path = g_build_filename(campaign, "stats.json", NULL);
    static const char empty[] = "{\"version\": 1, \"operators\": {}, \"timeline\": []}";
    rk_bytes text = {(const uint8_t *)empty, sizeof empty - 1};
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !rk_read_bytes(&arena, path, &text, error))
        return NULL;
    json_object *document;
    rk_message why = {"it does not have the form of a campaign's figures"};
    bool is_json = rk_json_parse(text, &document, &why) == RK_OK;
    if (is_json && json_object_get_int64(get(document, "version")) > VERSION)
        rk_refuse(error, "%s: it is of a newer format than this Rankle reads; use a newer Rankle", path);
    else if (is_json && has_form(document))
        return g_memdup2(&(rk_stats){document, get(document, "campaigns"), 0}, sizeof(rk_stats));
    else
        rk_refuse(error,
                  "%s: %s. Mend it, or move it away to count afresh: findings and corpus do not need it",
                  path, why.text);
    json_object_put(document);
    return NULL;
}

void rk_stats_free(rk_stats *stats) {
    if (stats)
        json_object_put(stats->document);
    g_free(stats);
}

void rk_stats_add(rk_stats *stats, const char *key, const char *name, const rk_figures *figures) {
    add_to(member(member(stats->campaigns, key, json_type_object), "operators", json_type_object), name,
           *figures);
}

void rk_stats_add_rows(rk_stats *stats, const char *key, const char *name, const rk_counts *counts,
                       const rk_exclusion_labels *labels) {
    json_object *operators =
        member(member(stats->campaigns, key, json_type_object), "operators", json_type_object);
    for (size_t i = 0; rk_references[i].name; i++)
        if (counts->references[i])
            add_to_row(member(operators, name, json_type_object), "references", rk_references[i].name,
                       counts->references[i]);
    for (size_t i = 0; i < RK_COUNTED_EXCLUSIONS; i++) {
        if (!counts->excluded[i])
            continue;
        g_autofree char *row = g_strndup(labels->names[i], sizeof labels->names[i]);
        add_to_row(member(operators, name, json_type_object), "excluded",
                   g_strcanon(row, G_CSET_a_2_z G_CSET_DIGITS, '-'), counts->excluded[i]);
    }
}

rk_figures rk_stats_get(const rk_stats *stats, const char *label, const char *name) {
    rk_figures figures = {0};
    g_autofree char *ending = g_strconcat(" ", label, NULL);
    json_object_iter entry;
    json_object_object_foreachC(stats->campaigns, entry) {
        if (g_str_has_suffix(entry.key, ending))
            add_figures(&figures, get(get(entry.val, "operators"), name));
    }
    return figures;
}

static json_object *new_point(double seconds, uint64_t blocks, uint64_t cases, uint64_t findings) {
    json_object *point = json_object_new_object();
    json_object_object_add(point, "seconds", new_seconds(seconds));
    json_object_object_add(point, "blocks", json_object_new_uint64(blocks));
    json_object_object_add(point, "cases", json_object_new_uint64(cases));
    json_object_object_add(point, "findings", json_object_new_uint64(findings));
    return point;
}

void rk_stats_mark(rk_stats *stats, const char *key, size_t findings, double elapsed) {
    json_object *campaign = member(stats->campaigns, key, json_type_object),
                *timeline = member(campaign, "timeline", json_type_array);
    rk_figures total = total_of(campaign);
    if (json_object_array_length(timeline) >= LONGEST_TIMELINE)
        for (size_t i = 1; i < json_object_array_length(timeline); i++)
            json_object_array_del_idx(timeline, i, 1);
    double wall = json_object_get_double(get(campaign, WALL)) + elapsed - stats->marked;
    stats->marked = elapsed;
    json_object *point = new_point(total.seconds, total.counts.blocks, total.counts.cases, findings);
    json_object_object_add(campaign, WALL, new_seconds(wall));
    json_object_object_add(point, WALL, new_seconds(wall));
    json_object_array_add(timeline, point);
}

/* The least reason stays, so that the order of merging does not matter. */
void rk_stats_list(rk_stats *stats, const char *label, const char *name, const char *why_not) {
    json_object *names =
        member(member(stats->document, INVENTORY, json_type_object), label, json_type_object);
    const char *known = json_object_get_string(get(names, name));
    if (!known || strcmp(why_not, known) < 0)
        json_object_object_add(names, name, json_object_new_string(why_not));
}

static int compare_keys(const void *left, const void *right) {
    return strcmp(left, right);
}

/* A new list. Anything but an object has none. */
static GList *sorted_keys(json_object *object) {
    GList *keys = NULL;
    json_object_iter entry;
    if (json_object_is_type(object, json_type_object)) {
        json_object_object_foreachC(object, entry) keys = g_list_prepend(keys, entry.key);
    }
    return g_list_sort(keys, compare_keys);
}

static void join_inventory(rk_stats *into, json_object *inventory) {
    g_autoptr(GList) labels = sorted_keys(inventory);
    for (GList *label = labels; label; label = label->next) {
        json_object *reasons = get(inventory, label->data);
        g_autoptr(GList) names = sorted_keys(reasons);
        for (GList *name = names; name; name = name->next)
            if (get(reasons, name->data))
                rk_stats_list(into, label->data, name->data,
                              json_object_get_string(get(reasons, name->data)));
    }
}

/* Figures only ever gain members, so one that the later record lacks is a user's. */
static void keep_members(json_object *later, json_object *earlier) {
    if (!json_object_is_type(later, json_type_object) || !json_object_is_type(earlier, json_type_object))
        return;
    json_object_iter entry;
    json_object_object_foreachC(earlier, entry) if (!json_object_object_get_ex(later, entry.key, NULL))
        json_object_object_add(later, entry.key, json_object_get(entry.val));
}

static void replace_campaign(json_object *campaigns, const char *key, json_object *later) {
    json_object *copy = NULL, *own = get(campaigns, key);
    json_object_deep_copy(later, &copy, NULL);
    if (own) {
        json_object_iter entry;
        json_object_object_foreachC(member(own, "operators", json_type_object), entry)
            keep_members(get(get(copy, "operators"), entry.key), entry.val);
    }
    keep_members(copy, own);
    json_object_object_add(campaigns, key, copy);
}

void rk_stats_join(rk_stats *into, const rk_stats *from) {
    join_inventory(into, get(from->document, INVENTORY));
    json_object_iter entry;
    json_object_object_foreachC(from->campaigns, entry) {
        json_object *own = get(into->campaigns, entry.key);
        rk_figures ours = own ? total_of(own) : (rk_figures){0}, theirs = total_of(entry.val);
        if (!own || theirs.counts.cases > ours.counts.cases ||
            (theirs.counts.cases == ours.counts.cases && theirs.seconds > ours.seconds))
            replace_campaign(into->campaigns, entry.key, entry.val);
    }
}

/* Several campaigns' timelines follow one another. */
static void append_timeline(json_object *timeline, json_object *campaign) {
    json_object *points = member(campaign, "timeline", json_type_array);
    size_t length = json_object_array_length(timeline);
    json_object *last = length ? json_object_array_get_idx(timeline, length - 1) : NULL;
    for (size_t i = 0; i < json_object_array_length(points); i++) {
        json_object *point = json_object_array_get_idx(points, i);
        rk_figures sum = {0};
        add_figures(&sum, last);
        add_figures(&sum, point);
        uint64_t findings =
            json_object_get_uint64(get(last, "findings")) + json_object_get_uint64(get(point, "findings"));
        json_object *next = new_point(sum.seconds, sum.counts.blocks, sum.counts.cases, findings);
        if (get(point, WALL))
            json_object_object_add(next, WALL,
                                   new_seconds(json_object_get_double(get(last, WALL)) +
                                               json_object_get_double(get(point, WALL))));
        json_object_array_add(timeline, next);
    }
}

static void add_operator(json_object *operators, const char *name, json_object *added) {
    rk_figures figures = {0};
    add_figures(&figures, added);
    add_to(operators, name, figures);
    for (const char *const *table = (const char *[]){"references", "excluded", NULL}; *table; table++) {
        if (!json_object_is_type(get(added, *table), json_type_object))
            continue;
        json_object_iter row;
        json_object_object_foreachC(get(added, *table), row)
            add_to_row(get(operators, name), *table, row.key, json_object_get_uint64(row.val));
    }
}

bool rk_stats_save(const rk_stats *stats, const char *campaign, GError **error) {
    json_object *document = json_object_new_object();
    json_object_object_add(document, "version", json_object_new_int(VERSION));
    json_object *operators = member(document, "operators", json_type_object),
                *timeline = member(document, "timeline", json_type_array);
    /* By rising key, so that the file does not depend on the order of merging. */
    GList *keys = sorted_keys(stats->campaigns);
    json_object_iter entry;
    for (GList *key = keys; key; key = key->next) {
        json_object *one = get(stats->campaigns, key->data);
        json_object_object_add(member(document, "campaigns", json_type_object), key->data,
                               json_object_get(one));
        append_timeline(timeline, one);
        json_object_object_foreachC(member(one, "operators", json_type_object), entry)
            add_operator(operators, entry.key, entry.val);
    }
    g_list_free(keys);
    json_object_object_foreachC(operators, entry)
        keep_members(entry.val, get(get(stats->document, "operators"), entry.key));
    join_inventory(&(rk_stats){.document = document}, get(stats->document, INVENTORY));
    keep_members(document, stats->document);
    g_autofree char *path = g_build_filename(campaign, "stats.json", NULL);
    bool saved = g_file_set_contents(
        path,
        json_object_to_json_string_ext(document, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                     JSON_C_TO_STRING_NOSLASHESCAPE),
        -1, error);
    json_object_put(document);
    return saved;
}
