/* From an empty corpus, every harness has 40% to 90% of its cases accepted by its kernel. */
#include "harnesses/mutate/mutator.h"
#include "harnesses/reference.h"
#include "tests/unit/check.h"

#include <glib.h>

enum { SEED = 3, CASES = 1500, BUDGET = 1 << 20 };

static double share_of_bytes(const rk_subject *subject) {
    RK_SCOPED_ARENA(arena);
    rk_choices choices = rk_choices_of_seed(SEED);
    int accepted = 0;
    for (int turn = 0; turn < CASES; turn++, rk_arena_reset(&arena)) {
        uint8_t bytes[256];
        size_t size = rk_choose(&choices, sizeof bytes);
        for (size_t i = 0; i < size; i++)
            bytes[i] = (uint8_t)rk_choose(&choices, 256);
        rk_case item = rk_decode(&arena, subject, (rk_bytes){bytes, size});
        accepted += rk_reference_run(&arena, &item, BUDGET, &(rk_arrays){0}, NULL) == RK_OK;
    }
    return 100.0 * accepted / CASES;
}

/* An engine keeps a case for each new path. What the kernel says, less its numbers, stands in for the path;
 * for an accepted case the dtype and rank of a result do. So most parents are rejected ones, as in an engine.
 */
static char *path_of(const rk_message *message, const rk_arrays *outputs) {
    if (outputs->count)
        return g_strdup_printf("%d %d", outputs->items->dtype, outputs->items->shape.rank > 1);
    GString *words = g_string_new("");
    for (const char *at = message->text; *at; at++)
        if (g_ascii_isalpha(*at))
            g_string_append_c(words, *at);
    return g_string_free(words, false);
}

static double share_of_mutants(const rk_subject *subject) {
    RK_SCOPED_ARENA(arena);
    RK_SCOPED_ARENA(kept);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    rk_pool *pool = RK_NEW(&kept, rk_pool, 1);
    rk_bytes *corpus = RK_NEW(&kept, rk_bytes, CASES + 1);
    rk_choices choices = rk_choices_of_seed(SEED);
    size_t count = 1, accepted = 0;
    for (int turn = 0; turn < CASES; turn++, rk_arena_reset(&arena)) {
        rk_bytes parent = corpus[rk_choose(&choices, count)];
        rk_case item = rk_mutant(&arena, subject, pool, parent, rk_choose(&choices, UINT32_MAX));
        rk_arrays outputs = {0};
        rk_message message = {""};
        if (rk_reference_run(&arena, &item, BUDGET, &outputs, &message) == RK_OK) {
            accepted++;
            rk_pool_offer(pool, rk_case_pack(&arena, &item), 0);
        }
        if (g_hash_table_add(paths, path_of(&message, &outputs)))
            corpus[count++] = rk_case_pack(&kept, &item);
    }
    return 100.0 * (double)accepted / CASES;
}

static void assert_in_range_for_all(double (*share_of)(const rk_subject *subject)) {
    size_t count, outside = 0;
    const rk_operator *const *all = rk_operator_list(&count);
    double least = 100, most = 0;
    for (size_t i = 0; i < count; i++) {
        rk_subject subject = rk_subject_of(all[i]);
        double share = share_of(&subject);
        least = MIN(least, share);
        most = MAX(most, share);
        if (share < 40 || share > 90) {
            print_error("%s accepts %.1f%%\n", all[i]->name, share);
            outside++;
        }
    }
    print_message("seed %d: %.1f%% to %.1f%% are accepted\n", SEED, least, most);
    assert_int_equal(outside, 0);
}

static void random_bytes_are_mostly_accepted(void **state) {
    (void)state;
    assert_in_range_for_all(share_of_bytes);
}

static void mutants_are_mostly_accepted(void **state) {
    (void)state;
    assert_in_range_for_all(share_of_mutants);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_bytes_are_mostly_accepted),
        cmocka_unit_test(mutants_are_mostly_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
