#include "triage/minimise/attempts.h"

bool rk_attempts_spent(const rk_attempts *attempts) {
    return !attempts->left || !attempts->failures_left;
}

rk_attempt rk_try(rk_attempts *attempts, const rk_case *item) {
    attempts->was_cached = false;
    if (rk_case_check(item, NULL) != RK_OK)
        return RK_UNTRIED;
    if (!attempts->cache)
        attempts->cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    RK_SCOPED_ARENA(arena);
    rk_bytes bytes = rk_case_pack(&arena, item);
    g_autofree char *key = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes.data, bytes.size);
    const rk_attempt *known = g_hash_table_lookup(attempts->cache, key);
    attempts->was_cached = known != NULL;
    if (known || rk_attempts_spent(attempts))
        return known ? *known : RK_UNTRIED;
    attempts->left--;
    attempts->used++;
    rk_attempt result = attempts->run(attempts->context, item);
    attempts->failures_left -= result >= RK_FAILS_ALIKE;
    g_hash_table_insert(attempts->cache, g_steal_pointer(&key), g_memdup2(&result, sizeof result));
    return result;
}

void rk_attempts_clear(rk_attempts *attempts) {
    g_clear_pointer(&attempts->cache, g_hash_table_unref);
}
