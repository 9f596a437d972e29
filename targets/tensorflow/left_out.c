/* The operators that are never run, with the reasons. "Stateless" does not mean harmless. */
#include "left_out.h"

#include <rankle/names.h>

#include <tensorflow/c/tf_datatype.h>

#include <string.h>

static bool needs_input_of(const rk_tf_operator *entry, rk_tf_types types) {
    for (size_t i = 0; i < entry->definition->n_inputs; i++) {
        rk_tf_types allowed = rk_tf_argument_types(entry, entry->definition->inputs[i]);
        if (!rk_tf_dtypes_of(allowed) && !rk_tf_kinds_of(allowed) && (allowed & types))
            return true;
    }
    return false;
}

static bool needs_attr_of(const rk_tf_operator *entry, const char *type) {
    for (size_t i = 0; i < entry->definition->n_attrs; i++)
        if (!entry->definition->attrs[i]->preset && strstr(entry->definition->attrs[i]->type, type))
            return true;
    return false;
}

static bool has_reference(Rktf__Argument *const *arguments, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (arguments[i]->is_ref)
            return true;
    return false;
}

static bool lacks_kernel(const rk_tf_operator *entry) {
    return !entry->has_kernel;
}

static bool has_only_placeholders(const rk_tf_operator *entry) {
    return !entry->runs_as_function && !entry->file &&
           rk_name_in("QuantizedMatMulWith*", entry->definition->name);
}

static bool is_stateful(const rk_tf_operator *entry) {
    return entry->definition->is_stateful;
}

static bool is_removed(const rk_tf_operator *entry) {
    return entry->definition->deprecation != NULL;
}

static bool is_too_wide(const rk_tf_operator *entry) {
    return entry->definition->n_attrs > RK_TF_MAX_ARGUMENTS ||
           entry->definition->n_inputs > RK_TF_MAX_ARGUMENTS;
}

static bool uses_references(const rk_tf_operator *entry) {
    return has_reference(entry->definition->inputs, entry->definition->n_inputs) ||
           has_reference(entry->definition->outputs, entry->definition->n_outputs);
}

static bool takes_resources(const rk_tf_operator *entry) {
    return needs_input_of(entry, rk_tf_only(TF_RESOURCE) | rk_tf_only(TF_VARIANT));
}

/* `names` is a list as in rankle/names.h. */
static bool takes_string_named(const rk_tf_operator *entry, const char *names) {
    for (size_t i = 0; i < entry->definition->n_inputs; i++) {
        const Rktf__Argument *input = entry->definition->inputs[i];
        if (rk_tf_argument_types(entry, input) & rk_tf_only(TF_STRING) && rk_name_in(names, input->name))
            return true;
    }
    return false;
}

static bool takes_path(const rk_tf_operator *entry) {
    return takes_string_named(entry,
                              "*file* *path* *dir *dirs *directory *folder *prefix *prefixes basename");
}

static bool takes_address(const rk_tf_operator *entry) {
    return takes_string_named(entry, "*url *urls *uri *uris *address* *host *hostname *endpoint* *server*");
}

static bool takes_handle(const rk_tf_operator *entry) {
    return takes_string_named(entry, "*handle *handles");
}

/* Such as a dataset, whose strings say what to read or to run. */
static bool makes_resource_of_strings(const rk_tf_operator *entry) {
    bool makes = false;
    for (size_t i = 0; i < entry->definition->n_outputs; i++)
        makes |= entry->definition->outputs[i]->type == TF_RESOURCE ||
                 entry->definition->outputs[i]->type == TF_VARIANT;
    for (size_t i = 0; makes && i < entry->definition->n_inputs; i++)
        if (entry->definition->inputs[i]->type == TF_STRING)
            return true;
    return false;
}

static bool takes_other_types(const rk_tf_operator *entry) {
    return needs_input_of(entry, RK_TF_ANY_TYPE);
}

static bool takes_functions(const rk_tf_operator *entry) {
    return needs_attr_of(entry, "func");
}

static bool takes_tensor_attr(const rk_tf_operator *entry) {
    return needs_attr_of(entry, "tensor");
}

static bool takes_shape_list(const rk_tf_operator *entry) {
    return needs_attr_of(entry, "list(shape)");
}

/* The first row that applies gives the reason. */
static const struct {
    const char *reason;
    const char *names;
    bool (*applies)(const rk_tf_operator *entry);
} rules[] = {
    {"aborts by design", "Abort", NULL},
    {"takes a path",
     "ReadFile WriteFile MatchingFiles ImmutableConst EncodeProto DecodeProto* Save* Restore*", NULL},
    {"takes URLs to publish to", "DebugIdentity* DebugNanCount DebugNumericSummary Copy CopyHost", NULL},
    {"talks to other processes", "Collective* Nccl* *Send *Recv *Rpc*", NULL},
    {"calls back into Python", "*PyFunc*", NULL},
    {"waits for other calls, through a shared resource", "Batch Unbatch UnbatchGrad", NULL},
    {"has a meaning only inside a graph",
     "Enter Exit Switch Merge NextIteration LoopCond ControlTrigger Placeholder PlaceholderV2 FakeParam "
     "ParallelConcat _SwitchN _Parallel* _ListToArray _ArrayToList _EagerConst",
     NULL},
    {"belongs to the XLA compiler", "Xla* _Xla*", NULL},
    {"is not in tf.raw_ops", "StochasticCastToInt CustomAggregator GetDeadline QuantizedConcatV2", NULL},
    {"needs a constant filter, which only a graph has",
     "QuantizedConv2D* !QuantizedConv2D QuantizedDepthwise*", NULL},
    {"has no CPU kernel", "", lacks_kernel},
    {"has only kernels that do nothing, which eager calls replace with oneDNN's from 2.10", "",
     has_only_placeholders},
    {"is stateful", "", is_stateful},
    {"was removed, and refuses every call", "", is_removed},
    {"takes a resource or a variant", "", takes_resources},
    {"takes a path", "", takes_path},
    {"takes a network address", "", takes_address},
    {"takes the name of a resource", "", takes_handle},
    {"makes a resource or a variant from strings", "", makes_resource_of_strings},
    {"takes a dtype that a Case lacks", "", takes_other_types},
    {"takes a function", "", takes_functions},
    {"uses reference variables, which eager execution lacks", "", uses_references},
    {"takes a tensor attribute, which eager execution in Python cannot pass", "", takes_tensor_attr},
    {"takes a list of shapes, which a Case lacks", "", takes_shape_list},
    {"has too many arguments", "", is_too_wide},
};

const char *rk_tf_left_out(const rk_tf_operator *entry) {
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if ((!entry->file && rk_name_in(rules[i].names, entry->definition->name)) ||
            (rules[i].applies && rules[i].applies(entry)))
            return rules[i].reason;
    return NULL;
}
