#include "cli/schema.h"

#include "case/formats/json.h"
#include "host/text/messages.h"
#include "host/text/printable.h"

#include <inttypes.h>
#include <rankle/prototype.h>

static const char *const TYPE_NAMES[] = {
    [RK_TYPE_INT] = "int",       [RK_TYPE_FLOAT] = "float",
    [RK_TYPE_BOOL] = "bool",     [RK_TYPE_STRING] = "string",
    [RK_TYPE_TENSOR] = "tensor", [RK_TYPE_NUMBER] = "number",
    [RK_TYPE_DTYPE] = "dtype",   [RK_TYPE_DTYPE_NUMBER] = "dtype number",
    [RK_TYPE_SHAPE] = "shape",
};

static const struct {
    unsigned flag;
    const char *word;
} FLAG_WORDS[] = {{RK_OPTIONAL, "optional"}, {RK_LIST, "list"},  {RK_VARIADIC, "variadic"},
                  {RK_WRITTEN, "written"},   {RK_RESULT, "out"}, {RK_NULLABLE, "nullable"}};

static json_object *argument_json(const char *name, unsigned flags, rk_dtypes dtypes, rk_value_kinds kinds) {
    json_object *object = json_object_new_object(), *words = json_object_new_array(),
                *names = json_object_new_array();
    for (size_t i = 0; i < G_N_ELEMENTS(FLAG_WORDS); i++)
        if (flags & FLAG_WORDS[i].flag)
            json_object_array_add(words, rk_json_text(FLAG_WORDS[i].word));
    for (rk_dtype dtype = 0; dtype < RK_DTYPE_END; dtype++)
        if (rk_dtype_in(dtype, dtypes & RK_ALL_DTYPES))
            json_object_array_add(names, rk_json_text(rk_dtype_name(dtype)));
    json_object *others = json_object_new_array();
    for (rk_value_kind kind = 0; kind < RK_VALUE_KIND_END; kind++)
        if (rk_value_kind_in(kind, kinds))
            json_object_array_add(others, rk_json_text(rk_value_forms[kind].name));
    json_object_object_add(object, "name", rk_json_text(name));
    json_object_object_add(object, "flags", words);
    json_object_object_add(object, "dtypes", names);
    json_object_object_add(object, "kinds", others);
    return object;
}

static json_object *input_json(const rk_schema *schema, const rk_input_schema *input) {
    json_object *object = argument_json(input->name, input->flags, input->dtypes, input->kinds);
    const rk_input_schema *first = schema->inputs;
    while (first->type_group != input->type_group)
        first++;
    if (input->type_group > 0 && first != input)
        json_object_object_add(object, "dtype_of", rk_json_text(first->name));
    return object;
}

/* As a Case spells it. */
static json_object *value_json(const rk_attr *value) {
    char *text = rk_case_write_json(&(rk_case){.op = "", .attrs = (rk_attr *)value, .attr_count = 1});
    json_object *holder = json_tokener_parse(text),
                *member = json_object_get(
                    json_object_object_get(json_object_object_get(holder, "attrs"), value->name));
    json_object_put(holder);
    free(text);
    return member;
}

static json_object *attr_json(const rk_attr_schema *attr) {
    bool has_dtypes =
        attr->type == RK_TYPE_TENSOR || attr->type == RK_TYPE_DTYPE || attr->type == RK_TYPE_DTYPE_NUMBER;
    json_object *object = argument_json(attr->name, attr->flags, has_dtypes ? attr->dtypes : 0, attr->kinds);
    json_object_object_add(
        object, "type",
        rk_json_text(attr->type < G_N_ELEMENTS(TYPE_NAMES) ? TYPE_NAMES[attr->type] : "unknown"));
    if (attr->choices) {
        json_object *choices = json_object_new_array();
        for (const char *const *choice = attr->choices; *choice; choice++)
            json_object_array_add(choices, rk_json_text(*choice));
        json_object_object_add(object, "choices", choices);
    }
    if (attr->flags & RK_BOUNDED)
        json_object_object_add(object, attr->flags & RK_LIST ? "min_length" : "minimum",
                               json_object_new_int64(attr->minimum));
    if (attr->length)
        json_object_object_add(object, "length", json_object_new_uint64(attr->length));
    if (attr->preset)
        json_object_object_add(object, "default", value_json(attr->preset));
    return object;
}

json_object *rk_schema_json(const rk_schema *schema) {
    json_object *object = json_object_new_object(), *inputs = json_object_new_array(),
                *attrs = json_object_new_array(), *outputs = json_object_new_array();
    for (size_t i = 0; i < schema->input_count; i++)
        json_object_array_add(inputs, input_json(schema, &schema->inputs[i]));
    for (size_t i = 0; i < schema->attr_count; i++)
        json_object_array_add(attrs, attr_json(&schema->attrs[i]));
    json_object_array_add(outputs, json_object_new_uint64(schema->least_outputs));
    json_object_array_add(outputs, json_object_new_uint64(schema->most_outputs));
    json_object_object_add(object, "op", rk_json_text(schema->op));
    if (schema->opset)
        json_object_object_add(object, "opset", json_object_new_int64(schema->opset));
    if (schema->prototype)
        json_object_object_add(object, "prototype", rk_json_text(schema->prototype->text));
    json_object_object_add(object, "inputs", inputs);
    json_object_object_add(object, "attrs", attrs);
    json_object_object_add(object, "outputs", outputs);
    return object;
}

/* Appends a member as ", LABEL VALUE", with a list's items between separators. */
static void append_member(GString *line, json_object *argument, const char *key, const char *label,
                          const char *separator) {
    json_object *value;
    if (!json_object_object_get_ex(argument, key, &value) || (separator && !json_object_array_length(value)))
        return;
    g_string_append_printf(line, "%s%s", line->len ? ", " : "", label);
    if (!separator)
        g_string_append(line, value ? json_object_get_string(value) : "null");
    for (size_t i = 0; separator && i < json_object_array_length(value); i++)
        g_string_append_printf(line, "%s%s", i ? separator : "",
                               json_object_get_string(json_object_array_get_idx(value, i)));
}

static void print_argument(const char *role, json_object *argument) {
    g_autoptr(GString) facts = g_string_new(NULL);
    json_object *dtypes = json_object_object_get(argument, "dtypes");
    append_member(facts, argument, "type", "", NULL);
    if (json_object_object_get(argument, "dtype_of"))
        append_member(facts, argument, "dtype_of", "the dtype of ", NULL);
    else if (json_object_array_length(dtypes) == (size_t)__builtin_popcount(RK_ALL_DTYPES))
        g_string_append(facts, facts->len ? "" : "any dtype");
    else
        append_member(facts, argument, "dtypes", "", "|");
    append_member(facts, argument, "kinds", "as ", "|");
    append_member(facts, argument, "flags", "", ", ");
    append_member(facts, argument, "choices", "one of ", "|");
    append_member(facts, argument, "minimum", "at least ", NULL);
    append_member(facts, argument, "min_length", "length at least ", NULL);
    append_member(facts, argument, "length", "length ", NULL);
    append_member(facts, argument, "default", "default ", NULL);
    g_autofree char *row = g_strdup_printf("  %-6s%-20s %s", role,
                                           json_object_get_string(json_object_object_get(argument, "name")),
                                           facts->str),
                    *line = rk_printable(row);
    puts(line);
}

void rk_print_schema(const rk_schema *schema) {
    g_autofree char *head = rk_printable(schema->prototype ? schema->prototype->text : schema->op);
    printf(schema->opset ? "%s, from opset %" PRId64 "\n" : "%s\n", head, schema->opset);
    if (schema->prototype)
        return;
    json_object *object = rk_schema_json(schema);
    for (size_t i = 0; i < schema->input_count; i++)
        print_argument("input", json_object_array_get_idx(json_object_object_get(object, "inputs"), i));
    for (size_t i = 0; i < schema->attr_count; i++)
        print_argument("attr", json_object_array_get_idx(json_object_object_get(object, "attrs"), i));
    json_object_put(object);
    if (schema->least_outputs != schema->most_outputs)
        printf("  %zu to %zu outputs\n", schema->least_outputs, schema->most_outputs);
    else if (schema->most_outputs)
        printf("  %zu output%s\n", schema->most_outputs, schema->most_outputs == 1 ? "" : "s");
}
