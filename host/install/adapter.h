/* Building an adapter for one installation of its library. */
#ifndef RK_HOST_INSTALL_ADAPTER_H
#define RK_HOST_INSTALL_ADAPTER_H

#include "host/install/library.h"

/* The cached folder that holds plugin.so and its files; only the parts that changed are built again.
 * `environment` is what the recipe's script runs with. */
char *rk_adapter_folder(const rk_recipe *recipe, const rk_library *library, char **environment,
                        GError **error);

#endif
