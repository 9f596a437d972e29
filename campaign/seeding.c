#include "campaign/seeding.h"

#include "campaign/corpus.h"
#include "case/formats/wire.h"
#include "host/home.h"

typedef struct seeding {
    rk_turn *turn;
    const char *op;
    GError **error;
} seeding;

static bool copy_seed(void *context, const char *path, const rk_case *item) {
    (void)path;
    const seeding *into = context;
    return !g_str_equal(item->op, into->op) || rk_corpus_add(into->turn->corpus, item, into->error);
}

static bool fits_engine(const rk_case *item) {
    RK_SCOPED_ARENA(arena);
    return rk_case_pack(&arena, item).size < RK_LONGEST_INPUT;
}

static bool replay_stored(const seeding *into, const char *path, const rk_case *item, bool *passes) {
    RK_SCOPED_ARENA(arena);
    rk_job *job = into->turn->job;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->triager_lock);
    rk_replayed replayed;
    if (!rk_triage_replay(job->triager, &arena, item, &replayed, into->error))
        return false;
    *passes = g_str_equal(replayed.status, "ok") ||
              (g_str_equal(replayed.status, "rejected") && !item->expected.count);
    rk_triaged triaged = {0};
    if (replayed.kind && !rk_turn_triage_case(into->turn, item, RK_EVENT_GIVEN, &triaged, into->error))
        return false;
    if (!*passes && triaged.result == RK_DOES_NOT_FAIL)
        rk_campaign_untested(job->campaign, "%s: %s: %s", path,
                             replayed.kind ? "it failed only once" : replayed.status, replayed.summary);
    return true;
}

/* Engines read only protobuf, so a Case that the user put there in another form gets a twin. */
static bool note_stored(void *context, const char *path, const rk_case *stored) {
    const seeding *into = context;
    rk_campaign *campaign = into->turn->job->campaign;
    RK_SCOPED_ARENA(arena);
    rk_operators operators = campaign->operators;
    operators.arena = &arena;
    rk_case item = *stored;
    bool is_own = !rk_corpus_is_hashed(path), passes = true;
    bool fits = !item.graph == !rk_names_graphs(into->turn->name) && fits_engine(&item);
    g_autoptr(GError) unknown = NULL;
    if (is_own && !rk_operators_spell(&operators, &item, &unknown)) {
        rk_campaign_untested(campaign, "%s: %s", path, unknown->message);
        return true;
    }
    if ((is_own || !fits) && !replay_stored(into, path, &item, &passes))
        return false;
    if (passes && !item.graph)
        rk_triage_note_pass(campaign->triage, into->turn->name, &item);
    return !is_own || !fits || !passes || g_str_has_suffix(path, ".pb") || copy_seed(context, path, &item);
}

static bool copy_imported(void *context, const char *path, const rk_case *item) {
    return item->graph ? note_stored(context, path, item) : copy_seed(context, path, item);
}

bool rk_prepare_corpus(rk_turn *turn, const char *op, GError **error) {
    rk_campaign *campaign = turn->job->campaign;
    const rk_operator *described = rk_operator_find(op);
    seeding into = {turn, op, error};
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    rk_corpus_faults faults = {campaign->folder->path, unread};
    g_autofree char *imported = rk_corpus_folder(campaign->folder->path, RK_IMPORTED, op);
    g_autofree char *shipped = rk_home_path("share/rankle/corpus");
    g_autofree char *seeds = described ? g_build_filename(shipped, described->name, NULL) : NULL;
    if (!campaign->options.no_seeds && seeds)
        rk_corpus_each(seeds, NULL, copy_seed, &into);
    if (!campaign->options.no_seeds && !*error)
        rk_corpus_each(imported, &faults, copy_imported, &into);
    if (!*error)
        rk_corpus_each(turn->corpus, &faults, note_stored, &into);
    for (guint i = 0; i < unread->len; i++)
        rk_campaign_untested(campaign, "%s", (char *)unread->pdata[i]);
    return !*error;
}
