#include "operator.h"

#include <stdlib.h>
#include <string.h>

void *rk_tf_keep(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        abort();
    return memory;
}

int rk_tf_attr_index(const Rktf__Operator *definition, const char *name) {
    for (size_t i = 0; name && i < definition->n_attrs; i++)
        if (strcmp(definition->attrs[i]->name, name) == 0)
            return (int)i;
    return -1;
}

rk_tf_types rk_tf_argument_types(const rk_tf_operator *entry, const Rktf__Argument *argument) {
    const char *name = argument->type_attr ? argument->type_attr : argument->type_list_attr;
    int index = rk_tf_attr_index(entry->definition, name);
    return index < 0 ? rk_tf_only(argument->type) : entry->types[index];
}
