/* Releases from conda-forge. */
#ifndef RK_HOST_INSTALL_CONDA_H
#define RK_HOST_INSTALL_CONDA_H

#include "host/install/recipe.h"

/* The prefix of the cached environment that holds that release, which is installed if need be. */
char *rk_conda_prefix(const rk_recipe *recipe, const char *version, GError **error);
/* The newest version that can be installed, as a new string. */
char *rk_conda_latest(const rk_recipe *recipe, GError **error);

#endif
