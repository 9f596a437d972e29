#include "campaign/seeds/cover.h"

typedef struct candidate {
    rk_bytes packed;
    const guint *features;
    guint feature_count;
} candidate;

struct rk_cover {
    rk_arena arena;
    GArray *candidates;
    /* For each feature that is still to be covered, the size of its smallest Case; else 0. */
    GArray *smallest;
};

rk_cover *rk_cover_new(void) {
    rk_cover *cover = g_new0(rk_cover, 1);
    cover->candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
    cover->smallest = g_array_new(FALSE, TRUE, sizeof(size_t));
    return cover;
}

void rk_cover_free(rk_cover *cover) {
    rk_arena_free(&cover->arena);
    g_array_unref(cover->candidates);
    g_array_unref(cover->smallest);
    g_free(cover);
}

static size_t *smallest_with(rk_cover *cover, guint feature) {
    if (feature >= cover->smallest->len)
        g_array_set_size(cover->smallest, feature + 1);
    return &g_array_index(cover->smallest, size_t, feature);
}

rk_bytes rk_cover_offer(rk_cover *cover, rk_bytes packed, const GArray *features) {
    bool wanted = false;
    for (guint i = 0; i < features->len; i++) {
        size_t *size = smallest_with(cover, g_array_index(features, guint, i));
        if (*size == 0 || packed.size < *size) {
            *size = packed.size;
            wanted = true;
        }
    }
    if (!wanted)
        return (rk_bytes){0};
    candidate kept = {{rk_arena_copy(&cover->arena, packed.data, packed.size), packed.size},
                      rk_arena_copy(&cover->arena, features->data, features->len * sizeof(guint)),
                      features->len};
    g_array_append_val(cover->candidates, kept);
    return kept.packed;
}

rk_bytes rk_cover_take(rk_cover *cover) {
    candidate best = {0};
    guint best_gain = 0;
    for (guint i = 0; i < cover->candidates->len; i++) {
        candidate one = g_array_index(cover->candidates, candidate, i);
        guint gain = 0;
        for (guint k = 0; k < one.feature_count; k++)
            gain += *smallest_with(cover, one.features[k]) != 0;
        if (gain > best_gain || (gain == best_gain && one.packed.size < best.packed.size)) {
            best = one;
            best_gain = gain;
        }
    }
    for (guint k = 0; k < best.feature_count; k++)
        *smallest_with(cover, best.features[k]) = 0;
    return best.packed;
}
