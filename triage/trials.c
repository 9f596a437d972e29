#include "triage/trials.h"

bool rk_trials_spent(const rk_trials *trials) {
    return !trials->left || !trials->failures_left;
}

rk_trial rk_try(rk_trials *trials, const rk_case *item) {
    trials->was_cached = false;
    if (rk_case_check(item, NULL) != RK_OK)
        return RK_UNTRIED;
    if (!trials->cache)
        trials->cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    RK_SCOPED_ARENA(arena);
    rk_bytes bytes = rk_case_pack(&arena, item);
    g_autofree char *key = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes.data, bytes.size);
    const rk_trial *known = g_hash_table_lookup(trials->cache, key);
    trials->was_cached = known != NULL;
    if (known || rk_trials_spent(trials))
        return known ? *known : RK_UNTRIED;
    trials->left--;
    trials->used++;
    rk_trial trial = trials->run(trials->context, item);
    trials->failures_left -= trial >= RK_FAILS_ALIKE;
    g_hash_table_insert(trials->cache, g_steal_pointer(&key), g_memdup2(&trial, sizeof trial));
    return trial;
}

void rk_trials_clear(rk_trials *trials) {
    g_clear_pointer(&trials->cache, g_hash_table_unref);
}
