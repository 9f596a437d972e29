/* Finding a library's files in an installation. */
#ifndef RK_HOST_INSTALL_LIBRARY_H
#define RK_HOST_INSTALL_LIBRARY_H

#include "host/install/elf.h"
#include "host/install/recipe.h"

typedef struct rk_library {
    char *folder;       /* of the shared objects */
    char **files;       /* their paths, in the recipe's order */
    rk_elf_facts facts; /* of the first */
    char *include;      /* the folder that holds the recipe's header, or NULL if it names none */
    char *version;      /* or NULL, where the files do not show it */
    char *python;       /* an interpreter for it, or NULL */
    char *python_path;  /* what that interpreter needs in PYTHONPATH, or NULL */
} rk_library;

/* `place` is the absolute path of a prefix, a virtual environment, a site-packages folder, a package in one,
 * or a library file. The error is G_IO_ERROR_NOT_FOUND where the library or its headers are missing. */
rk_library *rk_library_find(const rk_recipe *recipe, const char *place, GError **error);
void rk_library_free(rk_library *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rk_library, rk_library_free)

#endif
