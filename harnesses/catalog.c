#include "harnesses/catalog.h"

#include <string.h>

static uint32_t *slot_of(const rk_catalog *catalog, const char *op) {
    size_t mask = catalog->slot_count - 1, at = rk_hash(0, op, strlen(op)) & mask;
    while (catalog->slots[at] && strcmp(catalog->schemas[catalog->slots[at] - 1].op, op) != 0)
        at = (at + 1) & mask;
    return &catalog->slots[at];
}

rk_catalog rk_catalog_open(rk_arena *arena, const rk_plugin *plugin) {
    rk_catalog catalog = {.plugin = plugin};
    catalog.schemas = plugin->schemas(&catalog.count);
    for (catalog.slot_count = 1; catalog.slot_count <= 4 * catalog.count;)
        catalog.slot_count *= 2;
    catalog.slots = RK_NEW(arena, uint32_t, catalog.slot_count);
    for (size_t i = catalog.count; i > 0; i--)
        *slot_of(&catalog, catalog.schemas[i - 1].op) = (uint32_t)i;
    return catalog;
}

const rk_schema *rk_catalog_find(const rk_catalog *catalog, const char *op, size_t *count) {
    size_t first = *slot_of(catalog, op), end = first;
    while (first && end < catalog->count && strcmp(catalog->schemas[end].op, op) == 0)
        end++;
    *count = first ? end - first + 1 : 0;
    return first ? &catalog->schemas[first - 1] : NULL;
}

/* A plug-in with no schemas at all is an ONNX Runtime that came without its Python packages. */
static bool has(const rk_catalog *catalog, const char *op) {
    return catalog->count ? *slot_of(catalog, op) != 0
                          : strncmp(op, "tf::", 4) != 0 && strncmp(op, "aten::", 6) != 0;
}

bool rk_catalog_reaches(const rk_catalog *catalog, const rk_operator *described) {
    for (const rk_translation *way = described->translations; way && way->op; way++)
        if (has(catalog, way->op))
            return true;
    return has(catalog, described->op);
}

bool rk_catalog_subject(const rk_catalog *catalog, const char *name, rk_subject *subject) {
    const rk_operator *described = rk_operator_find(name);
    *subject = described ? rk_subject_of(described) : (rk_subject){0};
    size_t count;
    const rk_schema *schemas = rk_catalog_find(catalog, name, &count);
    while (count && schemas[count - 1].left_out)
        count--;
    while (count && schemas->left_out)
        schemas++, count--;
    if (count && (schemas->input_count || schemas->attr_count || !described))
        *subject = (rk_subject){
            .op = schemas->op, .described = described, .schemas = schemas, .schema_count = count};
    return subject->schema_count || (described && rk_catalog_reaches(catalog, described));
}

static rk_status translate(const rk_catalog *catalog, rk_arena *arena, const rk_case *item,
                           rk_lowered *lowered, rk_message *message) {
    const rk_operator *described = rk_operator_find(item->op);
    for (const rk_translation *way = described ? described->translations : NULL; way && way->op; way++) {
        if (!has(catalog, way->op))
            continue;
        rk_case *native = &lowered->native;
        *native = rk_case_copy(arena, item);
        native->op = way->op;
        native->opset = way->opset;
        native->attr_count = native->outputs = 0;
        lowered->translation = way;
        if (!way->rewrite || (way->rewrite(arena, item, native) && rk_case_check(native, NULL) == RK_OK))
            return RK_OK;
    }
    return RK_FAIL(message, RK_UNSUPPORTED, "%s has no call that means the same as this %s",
                   catalog->plugin->name, item->op);
}

static void drop_what_is_not_taken(unsigned abilities, rk_case *native) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(native, arrays); i < count; i++) {
        arrays[i]->constant &= (abilities & RK_HAS_MODELS) != 0;
        arrays[i]->has_strides &= (abilities & RK_TAKES_STRIDES) != 0;
        arrays[i]->offset = abilities & RK_TAKES_STRIDES ? arrays[i]->offset : 0;
    }
    if (!(abilities & RK_HAS_MODELS))
        native->options.static_shapes = native->options.unoptimized = false;
    if (!(abilities & RK_TAKES_THREADS))
        native->options.threads = 0;
}

rk_status rk_catalog_lower(const rk_catalog *catalog, rk_arena *arena, const rk_case *item,
                           rk_lowered *lowered, rk_message *message) {
    *lowered = (rk_lowered){0};
    rk_case *native = &lowered->native;
    size_t count;
    const rk_schema *schemas = rk_catalog_find(catalog, item->op, &count);
    if (count || (!catalog->count && has(catalog, item->op))) {
        *native = rk_case_copy(arena, item);
    } else {
        RK_TRY(translate(catalog, arena, item, lowered, message));
        schemas = rk_catalog_find(catalog, native->op, &count);
    }
    /* A Case that gives no opset means the newest. */
    if (count && !native->opset)
        native->opset = schemas[count - 1].opset;
    for (size_t i = 0; i < count && (i == 0 || schemas[i].opset <= native->opset); i++)
        lowered->schema = &schemas[i];
    if (lowered->schema && lowered->schema->left_out)
        return RK_FAIL(message, RK_UNSUPPORTED, "%s is left out: %s", native->op, lowered->schema->left_out);
    drop_what_is_not_taken(catalog->plugin->abilities, native);
    return RK_OK;
}
