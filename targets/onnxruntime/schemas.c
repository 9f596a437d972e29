#include "schemas.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct ports {
    rk_input_schema *items;
    size_t count;
} ports;

/* The file's text holds every string. No array needs more items than the text has lines or fields. */
static struct {
    char *text;
    rk_schema *schemas;
    ports *outputs_of; /* beside `schemas` */
    size_t count;
    ports inputs, outputs;
    rk_attr_schema *attrs;
    rk_attr *presets; /* beside `attrs` */
    size_t attr_count;
    const char **strings;
    int64_t *ints;
    double *floats;
    size_t value_count;
} table;

static const char *take_text(char **line) {
    return *line ? strsep(line, "\t") : "";
}

static int64_t take_number(char **line) {
    return strtoll(take_text(line), NULL, 10);
}

static unsigned take_flags(char **line) {
    const char *words = take_text(line);
    return (strstr(words, "optional") ? RK_OPTIONAL : 0U) | (strstr(words, "list") ? RK_LIST : 0U) |
           (strstr(words, "variadic") ? RK_VARIADIC : 0U) | (strstr(words, "random") ? RK_RANDOM : 0U) |
           (strstr(words, "loaded") ? RK_LOADED : 0U);
}

/* ONNX's numbers include those of strings and coded dtypes. */
static rk_dtypes take_dtypes(char **line, rk_value_kinds *kinds) {
    uint64_t numbers = (uint64_t)take_number(line);
    for (rk_value_kind kind = 0; kind < RK_VALUE_KIND_END; kind++)
        if (rk_value_forms[kind].number && numbers >> rk_value_forms[kind].number & 1)
            *kinds |= (rk_value_kinds)1 << kind;
    *kinds |= *kinds && numbers & RK_ALL_DTYPES ? RK_VALUES(DENSE) : 0;
    return (rk_dtypes)(numbers & RK_ALL_DTYPES);
}

static rk_value_kinds take_holders(char **line) {
    rk_value_kinds kinds = 0;
    while (*line) {
        const char *name = take_text(line);
        for (rk_value_kind kind = 0; kind < RK_VALUE_KIND_END; kind++)
            kinds |= (rk_value_kinds)(strcmp(rk_value_forms[kind].name, name) == 0) << kind;
    }
    return kinds;
}

static rk_attr_type take_type(char **line) {
    static const char *const names[] = {[RK_TYPE_FLOAT] = "float",
                                        [RK_TYPE_STRING] = "string",
                                        [RK_TYPE_TENSOR] = "tensor",
                                        [RK_TYPE_DTYPE_NUMBER] = "dtype"};
    const char *name = take_text(line);
    for (size_t type = 0; type < sizeof names / sizeof *names; type++)
        if (names[type] && strcmp(names[type], name) == 0)
            return (rk_attr_type)type;
    return RK_TYPE_INT;
}

/* The remaining fields, read as every kind, with a NULL string after them. */
static rk_attr take_values(char *line) {
    size_t first = table.value_count, end = first;
    for (; line; end++) {
        table.strings[end] = take_text(&line);
        table.ints[end] = strtoll(table.strings[end], NULL, 10);
        table.floats[end] = strtod(table.strings[end], NULL);
    }
    table.value_count = end + 1;
    return (rk_attr){.count = end - first,
                     .ints = &table.ints[first],
                     .floats = &table.floats[first],
                     .strings = &table.strings[first]};
}

static void read_operator(char *line) {
    table.outputs_of[table.count].items = &table.outputs.items[table.outputs.count];
    rk_schema *schema = &table.schemas[table.count++];
    schema->op = take_text(&line);
    schema->opset = take_number(&line);
    const char *words = line;
    schema->flags = take_flags(&line);
    schema->favoured_kinds = words && strstr(words, "favours") ? ~RK_VALUES(DENSE) : 0;
    schema->least_outputs = (size_t)take_number(&line);
    schema->most_outputs = (size_t)take_number(&line);
    schema->left_out = line && *line ? line : NULL;
    schema->inputs = &table.inputs.items[table.inputs.count];
    schema->attrs = &table.attrs[table.attr_count];
}

static void read_port(char *line, ports *all, size_t *own_count) {
    rk_input_schema *port = &all->items[all->count++];
    port->name = take_text(&line);
    port->flags = take_flags(&line);
    port->dtypes = take_dtypes(&line, &port->kinds);
    port->type_group = (int)take_number(&line);
    port->minimum = take_number(&line);
    port->kinds |= take_holders(&line);
    port->flags |= port->minimum ? RK_BOUNDED : 0U;
    ++*own_count;
}

static void read_attr(char *line, size_t *own_count) {
    rk_attr_schema *attr = &table.attrs[table.attr_count++];
    attr->name = take_text(&line);
    attr->flags = take_flags(&line);
    attr->type = take_type(&line);
    attr->dtypes = take_dtypes(&line, &attr->kinds);
    attr->choices = line ? take_values(line).strings : NULL;
    ++*own_count;
}

static void read_default(char *line) {
    rk_attr_schema *attr = &table.attrs[table.attr_count - 1];
    rk_attr *preset = &table.presets[table.attr_count - 1], values = take_values(line);
    *preset = (rk_attr){.name = attr->name, .is_list = attr->flags & RK_LIST, .count = values.count};
    if (attr->type == RK_TYPE_STRING) {
        preset->kind = RK_ATTR_STRING;
        preset->strings = values.strings;
    } else if (attr->type == RK_TYPE_FLOAT) {
        preset->kind = RK_ATTR_FLOAT;
        preset->floats = values.floats;
    } else {
        preset->kind = RK_ATTR_INT;
        preset->ints = values.ints;
    }
    attr->preset = preset;
}

static bool read_record(char *line) {
    const char *kind = take_text(&line);
    rk_schema *schema = table.count ? &table.schemas[table.count - 1] : NULL;
    if (strcmp(kind, "op") == 0)
        read_operator(line);
    else if (schema && strcmp(kind, "input") == 0)
        read_port(line, &table.inputs, &schema->input_count);
    else if (schema && strcmp(kind, "output") == 0)
        read_port(line, &table.outputs, &table.outputs_of[table.count - 1].count);
    else if (schema && strcmp(kind, "attr") == 0)
        read_attr(line, &schema->attr_count);
    else if (schema && schema->attr_count && line && strcmp(kind, "default") == 0)
        read_default(line);
    else
        return false;
    return true;
}

static void *zeroed(size_t count, size_t size) {
    void *items = calloc(count, size);
    if (!items)
        abort();
    return items;
}

static void make_room(void) {
    size_t lines = 1, fields = 1;
    for (const char *at = table.text; *at; at++) {
        lines += *at == '\n';
        fields += *at == '\n' || *at == '\t';
    }
    table.count = 0;
    table.schemas = zeroed(lines, sizeof *table.schemas);
    table.outputs_of = zeroed(lines, sizeof *table.outputs_of);
    table.inputs.items = zeroed(lines, sizeof *table.inputs.items);
    table.outputs.items = zeroed(lines, sizeof *table.outputs.items);
    table.attrs = zeroed(lines, sizeof *table.attrs);
    table.presets = zeroed(lines, sizeof *table.presets);
    table.strings = zeroed(fields, sizeof *table.strings);
    table.ints = zeroed(fields, sizeof *table.ints);
    table.floats = zeroed(fields, sizeof *table.floats);
}

static rk_status copy_file(FILE *out, const char *path, rk_message *message) {
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? RK_OK : RK_FAIL(message, RK_INVALID, "%s: %s", path, strerror(errno));
    char *text = NULL;
    size_t capacity = 0;
    bool has_text = getdelim(&text, &capacity, '\0', file) > 0 && fputs(text, out) >= 0;
    fclose(file);
    free(text);
    return has_text ? RK_OK : RK_FAIL(message, RK_INVALID, "%s is empty; install the target again", path);
}

/* Only the custom operators, which come last, are out of order. */
static void sort(void) {
    for (size_t i = 1; i < table.count; i++) {
        rk_schema schema = table.schemas[i];
        ports outputs = table.outputs_of[i];
        size_t place = i;
        for (; place && strcmp(table.schemas[place - 1].op, schema.op) > 0; place--) {
            table.schemas[place] = table.schemas[place - 1];
            table.outputs_of[place] = table.outputs_of[place - 1];
        }
        table.schemas[place] = schema;
        table.outputs_of[place] = outputs;
    }
}

rk_status rk_ort_schemas_load(const char *folder, rk_status (*write_more)(FILE *out, rk_message *message),
                              rk_message *message) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/schemas.tsv", folder);
    size_t size;
    FILE *text = open_memstream(&table.text, &size);
    if (!text)
        abort();
    rk_status status = copy_file(text, path, message);
    status = status == RK_OK ? write_more(text, message) : status;
    fclose(text);
    RK_TRY(status);
    make_room();
    for (char *rest = table.text; rest && *rest;)
        if (!read_record(strsep(&rest, "\n")))
            return RK_FAIL(message, RK_INVALID, "%s is damaged; install the target again", path);
    sort();
    return RK_OK;
}

const rk_schema *rk_ort_schemas(size_t *count) {
    *count = table.count;
    return table.schemas;
}

const rk_schema *rk_ort_schema_find(const char *op, int64_t opset) {
    /* The table is sorted by name, then by opset. */
    size_t first = 0;
    for (size_t end = table.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(table.schemas[middle].op, op) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    const rk_schema *found = NULL;
    for (size_t i = first; i < table.count && strcmp(table.schemas[i].op, op) == 0; i++)
        if (!found || opset == 0 || table.schemas[i].opset <= opset)
            found = &table.schemas[i];
    return found;
}

const rk_attr_schema *rk_ort_schema_attr(const rk_schema *schema, const char *name) {
    for (size_t i = 0; schema && i < schema->attr_count; i++)
        if (strcmp(schema->attrs[i].name, name) == 0)
            return &schema->attrs[i];
    return NULL;
}

static const rk_input_schema *port_at(const rk_input_schema *items, size_t count, size_t index) {
    return count ? &items[index < count ? index : count - 1] : NULL;
}

const rk_input_schema *rk_ort_schema_input(const rk_schema *schema, size_t index) {
    return schema ? port_at(schema->inputs, schema->input_count, index) : NULL;
}

const rk_input_schema *rk_ort_schema_output(const rk_schema *schema, size_t index) {
    const ports *outputs = schema ? &table.outputs_of[schema - table.schemas] : NULL;
    return outputs ? port_at(outputs->items, outputs->count, index) : NULL;
}
