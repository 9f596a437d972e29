/* What can be learnt about a shared object without loading it. */
#ifndef RK_HOST_INSTALL_ELF_H
#define RK_HOST_INSTALL_ELF_H

#include <glib.h>
#include <stdbool.h>

typedef struct rk_elf_facts {
    char soname[256];       /* the name that the loader will look for; may be empty */
    char search_path[1024]; /* its rpath or runpath, with colons and $ORIGIN as they stand */
    char needed[4096];      /* the sonames of the libraries that it needs, each followed by a space */
    bool calls_python;      /* uses Python's C API */
    bool is_plugin;
    bool sanitized;   /* built with AddressSanitizer */
    bool old_strings; /* uses std::string as it was before GCC 5, as older wheels do */
} rk_elf_facts;

/* Fails for a file that is not a whole shared object for this machine. */
bool rk_elf_inspect(const char *path, rk_elf_facts *facts, GError **error);

#endif
