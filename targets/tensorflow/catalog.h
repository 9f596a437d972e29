/* The operators that the loaded TensorFlow has registered, and their schemas. */
#ifndef RK_TARGETS_TENSORFLOW_CATALOG_H
#define RK_TARGETS_TENSORFLOW_CATALOG_H

#include "operator.h"

/* Reads the registry, once. What it builds lasts as long as the process. */
rk_status rk_tf_catalog_load(rk_message *message);
const rk_schema *rk_tf_catalog_schemas(size_t *count);
/* By the name with its prefix; NULL if there is none. */
const rk_tf_operator *rk_tf_catalog_find(const char *op);
bool rk_tf_uses_onednn(void);

#endif
