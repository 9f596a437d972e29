#include "host/schemas.h"

#include "harnesses/engines/schema_message.h"

bool rk_worker_schemas(rk_worker *worker, rk_arena *arena, const char *op, rk_schemas *schemas,
                       GError **error) {
    Rk__Pb__Command command = RK__PB__COMMAND__INIT;
    command.kind = RK__PB__COMMAND__KIND__SCHEMAS;
    command.name = (char *)op;
    const Rk__Pb__Reply *reply = rk_worker_ask(worker, arena, &command, error);
    if (!reply)
        return false;
    rk_schema *items = RK_NEW(arena, rk_schema, reply->n_schemas);
    for (size_t i = 0; i < reply->n_schemas; i++)
        items[i] = rk_unpack_schema(arena, reply->schemas[i]);
    *schemas = (rk_schemas){items, reply->n_schemas};
    return true;
}

const rk_schema *rk_worker_schema_of(rk_worker *worker, rk_arena *arena, const rk_case *item) {
    rk_schemas schemas;
    if (!rk_worker_schemas(worker, arena, item->op, &schemas, NULL) || !schemas.count)
        return NULL;
    const rk_schema *schema = &schemas.items[schemas.count - 1];
    while (item->opset && schema > schemas.items && schema->opset > item->opset)
        schema--;
    return schema;
}

const rk_input_schema *rk_schema_input(const rk_schema *schema, size_t index) {
    if (!schema || !schema->input_count)
        return NULL;
    const rk_input_schema *last = &schema->inputs[schema->input_count - 1];
    return index < schema->input_count ? &schema->inputs[index] : last->flags & RK_VARIADIC ? last : NULL;
}

const rk_attr_schema *rk_schema_attr(const rk_schema *schema, const char *name) {
    for (size_t i = 0; schema && i < schema->attr_count; i++)
        if (g_str_equal(schema->attrs[i].name, name))
            return &schema->attrs[i];
    return NULL;
}
