#include "campaign/coverage/coverage.h"

#include "campaign/corpus.h"
#include "campaign/coverage/lines.h"
#include "campaign/folder.h"
#include "host/files/tree.h"
#include "host/text/messages.h"

/* The paths of the folders in a folder, in a new vector. */
static char **folders_in(const char *parent) {
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    g_auto(GStrv) names = rk_list_folder(parent);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(parent, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_strv_builder_add(folders, path);
    }
    return g_strv_builder_end(folders);
}

/* Of the operator or the target that the folder is for. A new string. */
static char *name_of(const char *folder) {
    g_autofree char *component = g_path_get_basename(folder), *spelled = rk_folder_unescape(component);
    return g_utf8_make_valid(spelled, -1);
}

static bool refuse_no_corpus(const char *campaign, const char *label, GError **error) {
    g_autofree char *corpus = g_build_filename(campaign, "corpus", NULL);
    g_auto(GStrv) others = folders_in(corpus);
    g_autoptr(GString) hint = g_string_new("");
    for (char **other = others; *other; other++) {
        g_autofree char *name = name_of(*other);
        if (!g_str_equal(name, RK_IMPORTED) && !g_str_equal(name, label))
            g_string_append_printf(hint, "%s%s", hint->len ? " or " : "; try --target ", name);
    }
    return rk_refuse(error, "%s: there is no corpus for %s%s", campaign, label, hint->str);
}

bool rk_measure_campaign(const rk_target *target, const char *campaign, rk_reach_listener *listen,
                         void *context, rk_replays *total, json_object **lines, GError **error) {
    g_autofree char *corpus = rk_corpus_folder(campaign, target->label, NULL);
    g_auto(GStrv) folders = folders_in(corpus);
    *total = (rk_replays){0};
    *lines = NULL;
    for (char **folder = folders; *folder; folder++) {
        RK_SCOPED_ARENA(arena);
        rk_reach reach;
        if (!rk_measure_reach(target, *folder, &arena, &reach, error))
            return false;
        g_autofree char *name = name_of(*folder);
        listen(context, name, &reach);
        total->cases += reach.replays.cases;
        total->deaths += reach.replays.deaths;
        total->failures += reach.replays.failures;
        total->unmeasured += reach.replays.unmeasured;
    }
    if (!total->cases)
        return refuse_no_corpus(campaign, target->label, error);
    return !g_str_equal(target->label, "kernels") || (*lines = rk_measure_lines(folders, error));
}
