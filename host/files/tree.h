/* Folders, and the files in them. */
#ifndef RK_HOST_FILES_TREE_H
#define RK_HOST_FILES_TREE_H

#include <glib.h>
#include <stdbool.h>

/* Sets the error that errno stands for, and gives false. */
bool rk_tree_fail(const char *path, GError **error);
/* With its parents. It may be there already. */
bool rk_make_folder(const char *folder, GError **error);
/* As much as can be removed. It follows no link. */
void rk_remove_tree(const char *folder);
/* The names in a folder, sorted, without those that start with a dot; none if it cannot be read. A new
 * vector. */
char **rk_list_folder(const char *folder);
/* The same, but a folder that is there and cannot be read also sets `error`. */
char **rk_read_folder(const char *folder, GError **error);
/* The sorted paths in `folder`, which is taken literally, that match a glob pattern. Never NULL. */
char **rk_paths_matching(const char *folder, const char *pattern);
/* Writes a table from file names to GBytes. A name with a slash in it is an error. */
bool rk_tree_write(const char *folder, GHashTable *files, GError **error);
/* An empty table of that form, which owns its keys and values. */
GHashTable *rk_tree_new_files(void);

#endif
