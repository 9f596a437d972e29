#include "catalog.h"

#include "left_out.h"
#include "schema.h"

#include <rankle/loaded.h>
#include <rankle/names.h>

#include <tensorflow/c/c_api.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rk_tf_operator *entries; /* sorted by name */
static rk_schema *schemas;
static size_t entry_count;

static int compare_entries(const void *left, const void *right) {
    return strcmp(((const rk_tf_operator *)left)->definition->name,
                  ((const rk_tf_operator *)right)->definition->name);
}

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const rk_tf_operator *)entry)->definition->name);
}

static rk_tf_operator *find(const char *name) {
    return bsearch(name, entries, entry_count, sizeof *entries, compare_name);
}

const rk_tf_operator *rk_tf_catalog_find(const char *op) {
    size_t length = strlen(RK_TF_PREFIX);
    return strncmp(op, RK_TF_PREFIX, length) == 0 ? find(op + length) : NULL;
}

const rk_schema *rk_tf_catalog_schemas(size_t *count) {
    *count = entry_count;
    return schemas;
}

static rk_tf_types types_in(const Rktf__Value *allowed) {
    if (!allowed || !allowed->list)
        return RK_TF_ANY_TYPE;
    rk_tf_types types = 0;
    for (size_t i = 0; i < allowed->list->n_types; i++)
        types |= rk_tf_only(allowed->list->types[i]);
    return types;
}

bool rk_tf_uses_onednn(void) {
    const char *setting = getenv("TF_ENABLE_ONEDNN_OPTS");
    return setting && strcmp(setting, "1") == 0;
}

/* From 2.10, Python wraps each call in a function, whose graph goes through oneDNN's layout pass. */
static bool has_layout_pass(void) {
    return rk_tf_uses_onednn() && strverscmp(TF_Version(), "2.10") >= 0;
}

/* The operator that the pass may replace with this kernel, or NULL. */
static rk_tf_operator *replaced_by(const Rktf__Kernel *kernel) {
    static const char *const prefixes[] = {"_MklNative", "_Mkl"};
    if (!kernel->label || !rk_name_in("MklNameChangeOp QuantizedMklOp", kernel->label))
        return NULL;
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        size_t length = strlen(prefixes[i]);
        if (strncmp(kernel->op, prefixes[i], length) != 0)
            continue;
        char private_name[256];
        snprintf(private_name, sizeof private_name, "_%s", kernel->op + length);
        rk_tf_operator *entry = find(kernel->op + length);
        return entry ? entry : find(private_name);
    }
    return NULL;
}

static void add_kernel(const Rktf__Kernel *kernel) {
    rk_tf_operator *replaced = replaced_by(kernel);
    /* Products get the same kernel without the pass, and have no attribute that it could fail on. */
    if (replaced && !rk_name_in("MatMul BatchMatMul* Einsum", replaced->definition->name))
        replaced->runs_as_function = has_layout_pass();
    bool on_cpu = strcmp(kernel->device, "CPU") == 0 || strcmp(kernel->device, "DEFAULT") == 0;
    rk_tf_operator *entry = on_cpu && !kernel->label ? find(kernel->op) : NULL;
    if (!entry)
        return;
    entry->has_kernel = true;
    for (size_t i = 0; i < entry->definition->n_attrs; i++) {
        const Rktf__Attribute *attr = entry->definition->attrs[i];
        rk_tf_types types = types_in(attr->allowed);
        for (size_t k = 0; k < kernel->n_constraints; k++)
            if (strcmp(kernel->constraints[k]->name, attr->name) == 0)
                types &= types_in(kernel->constraints[k]->allowed);
        entry->types[i] |= types;
    }
}

/* Consumes `buffer`, which may be NULL. */
static void *unpack(const ProtobufCMessageDescriptor *descriptor, TF_Buffer *buffer) {
    if (!buffer)
        return NULL;
    void *message = protobuf_c_message_unpack(descriptor, NULL, buffer->length, buffer->data);
    TF_DeleteBuffer(buffer);
    return message;
}

static rk_status add_kernels(rk_message *message) {
    TF_Status *status = TF_NewStatus();
    Rktf__Kernels *kernels = unpack(&rktf__kernels__descriptor, TF_GetAllRegisteredKernels(status));
    TF_DeleteStatus(status);
    if (!kernels)
        return RK_FAIL(message, RK_UNSUPPORTED, "cannot read TensorFlow's list of kernels");
    for (size_t i = 0; i < kernels->n_items; i++)
        add_kernel(kernels->items[i]);
    rktf__kernels__free_unpacked(kernels, NULL);
    return RK_OK;
}

/* The library tells which operators a file adds only if it opens the file itself. */
static rk_status open_file(const char *path, const Rktf__Operators **added, rk_message *message) {
    RK_TRY(rk_loaded_prepare(path, message));
    TF_Status *status = TF_NewStatus();
    TF_Library *library = TF_LoadLibrary(path, status);
    rk_status result = library ? RK_OK : rk_loaded_fail(path, TF_Message(status), message);
    TF_DeleteStatus(status);
    RK_TRY(result);
    TF_Buffer list = TF_GetOpList(library);
    *added = rktf__operators__unpack(NULL, list.length, list.data);
    return *added && (*added)->n_items ? RK_OK : rk_loaded_nothing(path, "REGISTER_OP", message);
}

rk_status rk_tf_catalog_load(rk_message *message) {
    static const Rktf__Operators *operators, **added;
    const char *const *files = rk_loaded_files();
    size_t file_count = 0;
    while (files[file_count])
        file_count++;
    added = rk_tf_keep(file_count + 1, sizeof(void *));
    for (size_t i = 0; i < file_count; i++)
        RK_TRY(open_file(files[i], &added[i], message));
    operators = unpack(&rktf__operators__descriptor, TF_GetAllOpList());
    if (!operators)
        return RK_FAIL(message, RK_UNSUPPORTED, "cannot read TensorFlow's list of operators");
    entry_count = operators->n_items;
    entries = rk_tf_keep(entry_count, sizeof *entries);
    schemas = rk_tf_keep(entry_count, sizeof *schemas);
    for (size_t i = 0; i < entry_count; i++) {
        entries[i].definition = operators->items[i];
        entries[i].types = rk_tf_keep(operators->items[i]->n_attrs, sizeof(rk_tf_types));
    }
    qsort(entries, entry_count, sizeof *entries, compare_entries);
    RK_TRY(add_kernels(message));
    for (size_t i = 0; i < file_count; i++)
        for (size_t k = 0; k < added[i]->n_items; k++)
            find(added[i]->items[k]->name)->file = files[i];

    for (size_t i = 0; i < entry_count; i++) {
        rk_tf_operator *entry = &entries[i];
        size_t size = sizeof RK_TF_PREFIX + strlen(entry->definition->name);
        char *op = rk_tf_keep(size, 1);
        snprintf(op, size, RK_TF_PREFIX "%s", entry->definition->name);
        entry->schema = (rk_schema){.op = op, .left_out = rk_tf_left_out(entry)};
        if (!entry->schema.left_out)
            rk_tf_describe(entry);
        entry->schema.flags |= entry->file ? RK_LOADED : 0U;
        schemas[i] = entry->schema;
    }
    return RK_OK;
}
