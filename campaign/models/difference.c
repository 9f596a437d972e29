#include "campaign/models/difference.h"

#include "case/formats/wire.h"
#include "host/files/tree.h"

#include <rankle/model_file.h>

const char *rk_change_name(rk_change change) {
    static const char *const names[] = {
        [RK_REGRESSED] = "regressed", [RK_CHANGED] = "changed", [RK_FIXED] = "fixed"};
    return names[change];
}

bool rk_works(const rk_replayed *replayed) {
    return g_str_equal(replayed->status, "ok");
}

bool rk_answers_differ(const rk_replayed *from, const rk_replayed *to) {
    return (!from->run.outputs.count != !to->run.outputs.count) ||
           rk_gap_between(&to->run.outputs, &from->run.outputs).matters;
}

/* To refuse what the specification forbids is no regression, but the model stops working all the same. */
static rk_change change_between(const rk_replayed *from, const rk_replayed *to) {
    if (rk_works(from) == rk_works(to) || (from->run.lenient && !to->kind))
        return RK_CHANGED;
    return rk_works(from) ? RK_REGRESSED : RK_FIXED;
}

static char *detail_of(const rk_upgrade *upgrade, const rk_replayed *from, const rk_replayed *to) {
    const char *earlier = upgrade->from.lab.options->target->label,
               *later = upgrade->to.lab.options->target->label;
    rk_gap gap = rk_gap_between(&to->run.outputs, &from->run.outputs);
    if (gap.matters && rk_works(from) == rk_works(to))
        return g_strdup_printf("On %s, output %zu %s as on %s.", later, gap.output, gap.text.text, earlier);
    const rk_replayed *failing = rk_works(to) ? from : to;
    return g_strdup_printf("On %s: %s: %s", failing == to ? later : earlier,
                           failing->kind ? rk_kinds[failing->kind].name : failing->status, failing->summary);
}

static bool store_case(const rk_upgrade *upgrade, const rk_case *item, rk_difference *difference,
                       GError **error) {
    if (rk_is_model_file(item->graph) && item->graph->nodes->attr_count < 2)
        return true;
    RK_SCOPED_ARENA(arena);
    rk_bytes bytes = rk_case_pack(&arena, item);
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA1, bytes.data, bytes.size),
                    *folder = g_build_filename(upgrade->folder, "differences", NULL);
    difference->file = g_strdup_printf("%s/%s-%.12s.pb", folder, rk_change_name(difference->change), hash);
    return rk_make_folder(folder, error) &&
           g_file_set_contents(difference->file, (const char *)bytes.data, (gssize)bytes.size, error);
}

static void free_difference(void *data) {
    rk_difference *difference = data;
    g_free(difference->key);
    g_free(difference->place);
    g_strfreev(difference->passes);
    g_free(difference->detail);
    g_free(difference->file);
    g_free(difference);
}

void rk_upgrade_clear(rk_upgrade *upgrade) {
    g_clear_pointer(&upgrade->differences, g_ptr_array_unref);
}

bool rk_note_difference(rk_upgrade *upgrade, const rk_case *item, const rk_replayed *from,
                        const rk_replayed *to, const char *key, const char *place, const rk_blame *blame,
                        GError **error) {
    rk_change change = change_between(from, to);
    key = key ? key : place;
    if (!upgrade->differences)
        upgrade->differences = g_ptr_array_new_with_free_func(free_difference);
    for (guint i = 0; i < upgrade->differences->len; i++) {
        rk_difference *known = upgrade->differences->pdata[i];
        if (known->change == change && g_str_equal(known->key, key)) {
            known->runs += known->last_run != upgrade->run;
            known->last_run = upgrade->run;
            return true;
        }
    }
    rk_difference *difference = g_new(rk_difference, 1);
    *difference = (rk_difference){change,
                                  g_strdup(key),
                                  g_strdup(place),
                                  g_strdupv(blame ? (char **)blame->passes : (char *[]){NULL}),
                                  detail_of(upgrade, from, to),
                                  .runs = 1,
                                  .last_run = upgrade->run};
    g_ptr_array_add(upgrade->differences, difference);
    return store_case(upgrade, item, difference, error);
}
