/* What the parsers of dtypes and of kinds of value share. */
#ifndef RK_KERNELS_DTYPE_NAME_H
#define RK_KERNELS_DTYPE_NAME_H

#include <string.h>
#include <strings.h>

/* Without a library's prefix, as in "np.float32" or "DT_FLOAT". */
static inline const char *rk_bare_dtype_name(const char *name) {
    const char *dot = strrchr(name, '.');
    name = dot ? dot + 1 : name;
    return strncasecmp(name, "DT_", 3) == 0 ? name + 3 : name;
}

#endif
