/* An operator's in-place, `out=` or scalar form against its functional one, which takes tensors and returns
 * new ones. Forms are overloads of one name, with the same names for their arguments. */
#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/operands.h"
#include "harnesses/oracles/comparison/sensitivity.h"
#include "harnesses/oracles/hazards.h"
#include "harnesses/oracles/references/references.h"

#include <math.h>
#include <string.h>

typedef struct plain_call {
    rk_case item;
    rk_outcome outcome;
} plain_call;

/* The length of "lib::add" in "lib::add_.Tensor". */
static size_t stem_of(const char *op) {
    size_t length = strcspn(op, ".");
    return length - (length > 1 && op[length - 1] == '_' && op[length - 2] != '_');
}

static bool writes(const rk_schema *schema) {
    for (size_t i = 0; i < schema->input_count; i++)
        if (rk_is_written(schema, i))
            return true;
    return false;
}

/* -1 if the form reads no tensor of that name. */
static int input_named(const rk_schema *form, const char *name) {
    for (size_t i = 0; i < form->input_count; i++)
        if (!rk_is_result(form, i) && strcmp(form->inputs[i].name, name) == 0)
            return (int)i;
    return -1;
}

/* Whether `plain` has the form's arguments. A form that writes nothing has a number for one of the tensors.
 */
static bool is_plain_form(const rk_schema *form, const rk_schema *plain) {
    size_t tensors = 0, numbers = 0;
    for (size_t i = 0; i < form->input_count; i++)
        tensors += !rk_is_result(form, i);
    for (const rk_input_schema *input = plain->inputs; input < plain->inputs + plain->input_count; input++) {
        int place = input_named(form, input->name);
        const rk_attr_schema *number = rk_attr_schema_of(form, input->name);
        if (place >= 0
                ? (form->inputs[place].flags ^ input->flags) & RK_LIST
                : !number || number->type != RK_TYPE_NUMBER || ((number->flags | input->flags) & RK_LIST))
            return false;
        numbers += place < 0;
    }
    for (const rk_attr_schema *attr = plain->attrs; attr < plain->attrs + plain->attr_count; attr++) {
        const rk_attr_schema *own = rk_attr_schema_of(form, attr->name);
        if (!own || own->type != attr->type || ((own->flags ^ attr->flags) & RK_LIST))
            return false;
    }
    return plain->input_count == tensors + numbers && plain->attr_count + numbers == form->attr_count &&
           writes(form) == (numbers == 0);
}

static const rk_schema *find_plain_form(const rk_catalog *catalog, const rk_schema *form) {
    size_t stem = stem_of(form->op);
    for (const rk_schema *plain = catalog->schemas; plain < catalog->schemas + catalog->count; plain++)
        if (strncmp(plain->op, form->op, stem) == 0 && (!plain->op[stem] || plain->op[stem] == '.') &&
            plain->opset == form->opset && !plain->left_out && !writes(plain) && is_plain_form(form, plain))
            return plain;
    return NULL;
}

static const char *why_not(const rk_catalog *catalog, const rk_subject *subject) {
    return subject->schema_count && find_plain_form(catalog, subject->schemas)
               ? NULL
               : "the operator is no other form of a functional one";
}

/* A number is promoted otherwise than a tensor, so it must be one that the other operands' dtype holds. */
static bool add_number(rk_arena *arena, const rk_case *given, const char *name, rk_case *item) {
    rk_array *arrays[RK_MAX_INPUTS];
    const rk_attr *attr = rk_case_attr(given, name);
    size_t count = rk_case_arrays(given, arrays);
    if (!attr || attr->kind == RK_ATTR_NONE) {
        rk_case_add_input(arena, item, NULL);
        rk_case_remove_attr(item, name);
        return attr;
    }
    if (!count || attr->count != 1 || (attr->kind != RK_ATTR_INT && attr->kind != RK_ATTR_FLOAT))
        return false;
    rk_dtype dtype = arrays[count - 1]->dtype;
    bool whole = attr->kind == RK_ATTR_INT;
    double value = whole ? (double)attr->ints[0] : attr->floats[0];
    if (!rk_dtype_in(dtype, whole ? RK_NUMBERS : RK_FLOATS) || (whole && fabs(value) >= 0x1p53))
        return false;
    rk_array number = rk_array_filled(arena, dtype, RK_SCALAR_SHAPE, rk_scalar_from_real(dtype, value));
    rk_case_add_input(arena, item, &number);
    rk_case_remove_attr(item, name);
    return rk_array_real(&number, 0) == value;
}

static bool write_plain_call(const rk_trial *trial, const rk_schema *plain, rk_case *item) {
    const rk_schema *form = trial->outcome->lowered.schema;
    rk_case given = rk_second_call_of(trial);
    *item = (rk_case){.op = plain->op, .opset = given.opset, .options = given.options};
    for (size_t i = 0; i < given.attr_count; i++)
        rk_case_set(trial->arena, item, given.attrs[i]);
    for (size_t i = 0; i < plain->input_count; i++) {
        int place = input_named(form, plain->inputs[i].name);
        const rk_input *input = place >= 0 && (size_t)place < given.input_count ? &given.inputs[place] : NULL;
        if (input && input->is_list)
            rk_case_add_list(trial->arena, item, input->items, input->count);
        else if (place >= 0)
            rk_case_add_input(trial->arena, item, input && input->count ? input->items : NULL);
        else if (!add_number(trial->arena, &given, plain->inputs[i].name, item))
            return false;
    }
    return rk_case_check(item, NULL) == RK_OK;
}

static bool answer(rk_trial *trial, rk_claim *claim) {
    const rk_schema *form = trial->outcome->lowered.schema;
    const rk_schema *plain =
        form && !trial->settled ? find_plain_form(&trial->executor->catalog, form) : NULL;
    plain_call *call = RK_NEW(trial->arena, plain_call, 1);
    if (!plain || !write_plain_call(trial, plain, &call->item))
        return false;
    rk_execute(trial->executor, trial->arena, &call->item, &call->outcome);
    const rk_arrays *actual = &trial->outcome->outputs, *outputs = &call->outcome.outputs;
    if (call->outcome.status != RK_OK || outputs->count != actual->count)
        return false;
    /* A written tensor of another dtype may decide the dtype of the arithmetic. */
    for (size_t k = 0; k < actual->count; k++)
        if (outputs->items[k].dtype != actual->items[k].dtype)
            return false;
    claim->expected = (rk_arrays){
        rk_arena_copy(trial->arena, outputs->items, outputs->count * sizeof *outputs->items), outputs->count};
    /* A call that has no use for a further result gives an empty tensor, or leaves the one that it was given.
     */
    for (size_t k = 1; k < outputs->count; k++)
        if (!rk_array_count(&outputs->items[k]) && rk_array_count(&outputs->items[0]))
            claim->expected.items[k] = (rk_array){0};
    claim->source = rk_sentence(trial->arena, "%s gives", plain->op);
    claim->context = call;
    claim->second.item = &call->item;
    return true;
}

static bool bound(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    const plain_call *call = claim->context;
    *bounds = rk_exact_bounds(trial->arena, &claim->expected);
    return rk_exceeds_rounding(
        trial, &(rk_disagreement){&call->item, &claim->expected, &claim->expected, &trial->outcome->outputs},
        bounds);
}

const rk_reference rk_reference_forms = {.source = "the functional form gives",
                                         .cost = RK_RERUNS,
                                         .trust = RK_FALLIBLE,
                                         .gate = RK_ORACLE_TRANSFORM,
                                         .why_not = why_not,
                                         .answer = answer,
                                         .bound = bound};
