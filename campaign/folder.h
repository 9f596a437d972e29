/* A campaign's folder, held for writing. */
#ifndef RK_CAMPAIGN_FOLDER_H
#define RK_CAMPAIGN_FOLDER_H

#include <glib.h>

typedef struct rk_folder {
    char *path; /* absolute */
    char *id;
    int lock;
} rk_folder;

/* Makes the folder if need be. Refuses one that another process holds; a killed one holds nothing. Refuses
 * one with someone else's files where a campaign writes. */
rk_folder *rk_folder_open(const char *path, GError **error);
void rk_folder_close(rk_folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_folder, rk_folder_close)

/* Where a target's campaign goes when --out is not given. A new string. */
char *rk_folder_default(const char *target_label);

/* An operator's or a target's name as one safe component of a path, and back. New strings. */
char *rk_folder_escape(const char *name);
char *rk_folder_unescape(const char *component);

#endif
