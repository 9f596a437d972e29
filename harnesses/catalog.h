/* The operators that a plug-in has, and how a case gets to one of them. */
#ifndef RK_HARNESSES_CATALOG_H
#define RK_HARNESSES_CATALOG_H

#include "harnesses/subject.h"

typedef struct rk_catalog {
    const rk_plugin *plugin;
    const rk_schema *schemas;
    size_t count;
    uint32_t *slots;   /* a hash table of 1 + the index of each operator's first schema */
    size_t slot_count; /* a power of two */
} rk_catalog;

/* The plug-in has been loaded. The catalog lasts as long as `arena`. */
rk_catalog rk_catalog_open(rk_arena *arena, const rk_plugin *plugin);

/* The first of `count` schemas of `op`; NULL if the plug-in lists none. */
const rk_schema *rk_catalog_find(const rk_catalog *catalog, const char *op, size_t *count);
/* Whether a described operator can run, as it is or through a translation. */
bool rk_catalog_reaches(const rk_catalog *catalog, const rk_operator *described);
/* The subject for a short or a native name. False if the plug-in cannot run it. */
bool rk_catalog_subject(const rk_catalog *catalog, const char *name, rk_subject *subject);
/* Whether the plug-in runs the graph as one model: it can, and has each operator as it is. */
bool rk_catalog_takes_graph(const rk_catalog *catalog, const rk_graph *graph);

/* A case as the library will see it. */
typedef struct rk_lowered {
    rk_case native;
    const rk_translation *translation; /* NULL if the library has the operator itself */
    const rk_schema *schema;           /* NULL if the plug-in lists none */
    bool by_node;                      /* a graph whose nodes are lowered and called one at a time */
} rk_lowered;

/* Translates the case if need be, and drops what the plug-in cannot take, such as strides. RK_UNSUPPORTED
 * where there is no way, or the operator is left out. */
rk_status rk_catalog_lower(const rk_catalog *catalog, rk_arena *arena, const rk_case *item,
                           rk_lowered *lowered, rk_message *message);

#endif
