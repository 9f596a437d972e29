#include "campaign/stats.h"

#include "case/formats/json.h"
#include "host/files/read.h"
#include "host/text/messages.h"

#include <math.h>

enum { VERSION = 1, LONGEST_TIMELINE = 512 };

struct rk_stats {
    json_object *campaigns; /* key -> {"operators": {name -> figures}, "timeline": [...]} */
};

/* In the order of rk_counts. */
static const char *const COUNTS[] = {"cases",   "accepted", "compared", "skipped",
                                     "lenient", "blocks",   "deaths",   "strays"};
G_STATIC_ASSERT(sizeof(rk_counts) == sizeof(uint64_t) * G_N_ELEMENTS(COUNTS));

void rk_counts_add(rk_counts *sum, const rk_counts *added, const rk_counts *taken) {
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTS); i++)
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

static rk_figures total_of(json_object *campaign) {
    rk_figures total = {0};
    json_object_iter entry;
    json_object_object_foreachC(member(campaign, "operators", json_type_object), entry)
        add_figures(&total, entry.val);
    return total;
}

rk_stats *rk_stats_load(const char *campaign, GError **error) {
    RK_SCOPED_ARENA(arena);
    g_autofree char *path = g_build_filename(campaign, "stats.json", NULL);
    rk_bytes text = {(const uint8_t *)"{}", 2};
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !rk_read_bytes(&arena, path, &text, error))
        return NULL;
    json_object *document;
    rk_message why = {"it is not an object, or is of a newer format than this Rankle reads"};
    rk_stats *stats = NULL;
    if (rk_json_parse(text, &document, &why) == RK_OK && json_object_is_type(document, json_type_object) &&
        json_object_get_int64(get(document, "version")) <= VERSION) {
        stats = g_new(rk_stats, 1);
        stats->campaigns = json_object_get(member(document, "campaigns", json_type_object));
        json_object_iter entry;
        json_object_object_foreachC(stats->campaigns, entry)
            member(stats->campaigns, entry.key, json_type_object);
    } else {
        rk_refuse(error, "%s: %s", path, why.text);
    }
    json_object_put(document);
    return stats;
}

void rk_stats_free(rk_stats *stats) {
    if (stats)
        json_object_put(stats->campaigns);
    g_free(stats);
}

void rk_stats_add(rk_stats *stats, const char *key, const char *name, const rk_figures *figures) {
    add_to(member(member(stats->campaigns, key, json_type_object), "operators", json_type_object), name,
           *figures);
}

rk_figures rk_stats_get(const rk_stats *stats, const char *key, const char *name) {
    rk_figures figures = {0};
    add_figures(&figures, get(get(get(stats->campaigns, key), "operators"), name));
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

void rk_stats_mark(rk_stats *stats, const char *key, size_t findings) {
    json_object *campaign = member(stats->campaigns, key, json_type_object),
                *timeline = member(campaign, "timeline", json_type_array);
    rk_figures total = total_of(campaign);
    if (json_object_array_length(timeline) >= LONGEST_TIMELINE)
        for (size_t i = 1; i < json_object_array_length(timeline); i++)
            json_object_array_del_idx(timeline, i, 1);
    json_object_array_add(timeline,
                          new_point(total.seconds, total.counts.blocks, total.counts.cases, findings));
}

void rk_stats_join(rk_stats *into, const rk_stats *from) {
    json_object_iter entry;
    json_object_object_foreachC(from->campaigns, entry) {
        json_object *own = get(into->campaigns, entry.key);
        rk_figures ours = own ? total_of(own) : (rk_figures){0}, theirs = total_of(entry.val);
        if (!own || theirs.counts.cases > ours.counts.cases ||
            (theirs.counts.cases == ours.counts.cases && theirs.seconds > ours.seconds))
            json_object_object_add(into->campaigns, entry.key, json_object_get(entry.val));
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
        json_object_array_add(timeline,
                              new_point(sum.seconds, sum.counts.blocks, sum.counts.cases, findings));
    }
}

bool rk_stats_save(const rk_stats *stats, const char *campaign, GError **error) {
    json_object *document = json_object_new_object();
    json_object_object_add(document, "version", json_object_new_int(VERSION));
    json_object *operators = member(document, "operators", json_type_object),
                *timeline = member(document, "timeline", json_type_array);
    /* By rising key, so that the file does not depend on the order of merging. */
    GList *keys = NULL;
    json_object_iter entry;
    json_object_object_foreachC(stats->campaigns, entry) keys = g_list_prepend(keys, entry.key);
    keys = g_list_sort(keys, (GCompareFunc)strcmp);
    for (GList *key = keys; key; key = key->next) {
        json_object *one = get(stats->campaigns, key->data);
        json_object_object_add(member(document, "campaigns", json_type_object), key->data,
                               json_object_get(one));
        append_timeline(timeline, one);
        json_object_object_foreachC(member(one, "operators", json_type_object), entry) {
            rk_figures figures = {0};
            add_figures(&figures, entry.val);
            add_to(operators, entry.key, figures);
        }
    }
    g_list_free(keys);
    g_autofree char *path = g_build_filename(campaign, "stats.json", NULL);
    bool saved = g_file_set_contents(
        path,
        json_object_to_json_string_ext(document, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                     JSON_C_TO_STRING_NOSLASHESCAPE),
        -1, error);
    json_object_put(document);
    return saved;
}
