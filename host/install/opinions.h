/* The second opinions that a recipe declares. */
#ifndef RK_HOST_INSTALL_OPINIONS_H
#define RK_HOST_INSTALL_OPINIONS_H

#include "host/install/library.h"

/* A new vector of the NAME=VALUE settings that tell a worker of them: see harnesses/engines/opinion.h.
 * `adapter` is the plug-in's folder. */
char **rk_opinion_settings(const rk_recipe *recipe, const rk_library *library, const char *adapter,
                           GError **error);

#endif
