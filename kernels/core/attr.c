#include <rankle/tensor.h>

#include <string.h>

const rk_attr *rk_attr_find(const rk_attr *attrs, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(attrs[i].name, name) == 0)
            return &attrs[i];
    return NULL;
}
