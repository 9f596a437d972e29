/* failing-cases TARGET OP COUNT DIR [hangs]: writes different cases of a described operator that fail. They
 * are drawn, or mutated from earlier ones, with no regard to how they fail. Running out of time is a failure
 * only with `hangs`, so that a busy machine makes none. */
#include "harnesses/mutate/mutator.h"
#include "host/install/install.h"
#include "triage/replay.h"

#include <err.h>

enum { MOST_DRAWS = 200000 };

static void write_case(const char *folder, unsigned number, rk_bytes bytes) {
    g_autofree char *path = g_strdup_printf("%s/%03u.pb", folder, number);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents(path, (const char *)bytes.data, (gssize)bytes.size, &error))
        errx(2, "%s", error->message);
}

int main(int argc, char **argv) {
    if (argc < 5 || !rk_operator_find(argv[2]))
        errx(2, "usage: failing-cases TARGET OP COUNT DIR [hangs]");
    g_autoptr(GError) error = NULL;
    g_autoptr(rk_target) target = rk_target_resolve(argv[1], &error);
    g_autoptr(rk_worker) worker = target ? rk_worker_start(target, &(rk_worker_options){0}, &error) : NULL;
    if (!worker)
        errx(2, "%s", error->message);
    bool hangs = argc > 5;
    rk_subject subject = rk_subject_of(rk_operator_find(argv[2]));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    uint64_t wanted = g_ascii_strtoull(argv[3], NULL, 10);
    for (unsigned draw = 0; draw < MOST_DRAWS && found->len < wanted; draw++) {
        RK_SCOPED_ARENA(arena);
        uint8_t choices[256];
        for (size_t i = 0; i < sizeof choices; i++)
            choices[i] = (uint8_t)g_rand_int(random);
        GBytes *parent = found->len && draw % 8 == 0 ? found->pdata[g_rand_int(random) % found->len] : NULL;
        rk_case item =
            parent ? rk_mutant(&arena, &subject, NULL,
                               (rk_bytes){g_bytes_get_data(parent, NULL), g_bytes_get_size(parent)}, draw)
                   : rk_decode(&arena, &subject, (rk_bytes){choices, sizeof choices});
        rk_bytes packed = rk_case_pack(&arena, &item);
        g_autoptr(GBytes) bytes = g_bytes_new(packed.data, packed.size);
        rk_replayed replayed;
        rk_run_options options = {
            .oracles = RK_ALL_ORACLES, .milliseconds = hangs ? 150 : 5000, .cap = 32 << 20};
        if (!rk_replay_once(worker, &arena, &item, &options, &replayed, &error))
            errx(2, "%s", error->message);
        if (!replayed.kind || (!hangs && replayed.kind == RK_HANG) ||
            g_ptr_array_find_with_equal_func(found, bytes, g_bytes_equal, NULL))
            continue;
        write_case(argv[4], found->len, packed);
        g_ptr_array_add(found, g_steal_pointer(&bytes));
    }
    if (found->len < wanted)
        errx(1, "only %u cases fail", found->len);
    return 0;
}
