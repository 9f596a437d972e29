#include "campaign/folder.h"

#include "findings/finding.h"
#include "host/files/read.h"
#include "host/text/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A POSIX lock, since NFS honours those and children do not inherit them. */
static bool take_lock(rk_folder *folder, const char *shown, GError **error) {
    g_autofree char *path = g_build_filename(folder->path, ".lock", NULL);
    folder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return rk_refuse(error, "%s: %s", shown, g_strerror(errno));
    if (fcntl(folder->lock, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return true;
    if (errno == EAGAIN || errno == EACCES)
        return rk_refuse(error, "%s is in use by another rankle; wait for it, or choose another --out",
                         shown);
    return rk_refuse(error, "%s cannot be locked: %s", shown, g_strerror(errno));
}

/* A campaign always has `id`, unless its user has deleted that to tell a copy from the original. */
static bool check_ownership(const char *folder, GError **error) {
    g_autofree char *stats = g_build_filename(folder, "stats.json", NULL),
                    *id = g_build_filename(folder, "id", NULL), *text = NULL;
    bool has_stats = g_file_get_contents(stats, &text, NULL, NULL);
    json_object *document = has_stats ? json_tokener_parse(text) : NULL;
    bool is_foreign = document && !(json_object_object_get(document, "version") &&
                                    json_object_object_get(document, "timeline")),
         is_campaign = document && !is_foreign;
    json_object_put(document);
    g_auto(GStrv) scratch = rk_paths_matching(folder, "{.work,.triage}");
    const char *in_the_way = is_foreign                                           ? stats
                             : is_campaign || g_file_test(id, G_FILE_TEST_EXISTS) ? NULL
                                                                                  : *scratch;
    return !in_the_way ||
           rk_refuse(error,
                     "%s was not written by Rankle, and would be lost; move it, or choose another folder",
                     in_the_way);
}

/* A copy that goes on by itself must not share its id with the original, or merging would count only one. */
static bool note_place(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, ".place", NULL),
                    *id = g_build_filename(folder, "id", NULL), *noted = NULL, *real = realpath(folder, NULL);
    g_autofree char *place = g_compute_checksum_for_string(G_CHECKSUM_SHA1, real ? real : folder, -1);
    if (g_file_get_contents(path, &noted, NULL, NULL) && strcmp(noted, place) == 0)
        return true;
    if (noted)
        unlink(id);
    return g_file_set_contents(path, place, -1, error);
}

rk_folder *rk_folder_open(const char *path, GError **error) {
    g_autoptr(rk_folder) folder = g_new(rk_folder, 1);
    *folder = (rk_folder){.path = g_canonicalize_filename(path, NULL), .lock = -1};
    if (!check_ownership(path, error) || !rk_make_folder(path, error) || !take_lock(folder, path, error) ||
        !note_place(folder->path, error))
        return NULL;
    folder->id = rk_campaign_id(folder->path, error);
    return folder->id ? g_steal_pointer(&folder) : NULL;
}

void rk_folder_close(rk_folder *folder) {
    if (!folder)
        return;
    if (folder->lock >= 0)
        close(folder->lock);
    g_free(folder->path);
    g_free(folder->id);
    g_free(folder);
}

char *rk_folder_default(const char *target_label) {
    g_autofree char *name = rk_folder_escape(target_label);
    return g_build_filename("campaigns", name, NULL);
}

char *rk_folder_escape(const char *name) {
    g_autofree char *escaped = g_uri_escape_string(name, ":@+", FALSE);
    return escaped[0] == '.' ? g_strconcat("%2E", escaped + 1, NULL) : g_steal_pointer(&escaped);
}

char *rk_folder_unescape(const char *component) {
    char *name = g_uri_unescape_string(component, NULL);
    return name ? name : g_strdup(component);
}
