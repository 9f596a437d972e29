/* A library's target.ini. docs/targets.md describes the keys. */
#ifndef RK_HOST_INSTALL_RECIPE_H
#define RK_HOST_INSTALL_RECIPE_H

#include <glib.h>
#include <stdbool.h>

/* A list is never NULL; a string is NULL where an optional key is absent. */
typedef struct rk_recipe {
    char *name, *folder;
    char *title, *oldest, *if_missing, *header, *module, *security_policy, *script;
    char **aliases, **files, **header_folders, **version_headers;
    char **conda, **conda_optional, **debian;
    char **include_folders, **c_flags, **cxx_flags, **archives, **link_flags;
    GKeyFile *file;
} rk_recipe;

/* A new array of them all, which owns them. */
GPtrArray *rk_recipes_read(GError **error);
/* The recipe with that name or alias, in any letter case. */
rk_recipe *rk_recipe_find(const char *name, GError **error);
/* Fails for a version that is older than the recipe's oldest. */
bool rk_recipe_supports(const rk_recipe *recipe, const char *version, GError **error);
/* The variables that apply to `version`; NULL stands for the newest. */
char **rk_recipe_environment(const rk_recipe *recipe, const char *version);
/* The same for any group of variables. */
char **rk_recipe_variables(const rk_recipe *recipe, const char *group, const char *version);
void rk_recipe_free(rk_recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_recipe, rk_recipe_free)

#endif
