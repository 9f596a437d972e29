#include "case/results.h"

#include <string.h>

static bool is_among(const char *const *names, const char *name) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool gives_sequence(const char *op, const rk_case *call) {
    static const char *const always[] = {"SequenceConstruct", "SequenceEmpty",   "SequenceErase",
                                         "SequenceInsert",    "SplitToSequence", NULL},
                             *const passing[] = {"Identity", "Optional", "OptionalGetElement", NULL};
    return is_among(always, op) ||
           (call->input_count &&
            rk_value_kind_in(call->inputs->kind, RK_VALUES(SEQUENCE) | RK_VALUES(OPTIONAL_SEQUENCE)) &&
            is_among(passing, op));
}

static rk_value_kind named_kind(const rk_case *call) {
    static const char *const names[] = {"to", "dtype", "output_dtype", NULL};
    for (const rk_attr *attr = call->attrs; attr < call->attrs + call->attr_count; attr++)
        if (attr->count == 1 && is_among(names, attr->name))
            return attr->kind == RK_ATTR_INT      ? rk_value_kind_numbered(attr->ints[0])
                   : attr->kind == RK_ATTR_STRING ? rk_value_kind_parse(attr->strings[0])
                                                  : RK_VALUE_DENSE;
    return RK_VALUE_DENSE;
}

rk_value_kind rk_result_kind(const rk_case *call, const rk_arrays *results) {
    if (strncmp(call->op, "onnx::", strlen("onnx::")) != 0)
        return RK_VALUE_DENSE;
    const char *op = call->op + strlen("onnx::");
    if (gives_sequence(op, call))
        return RK_VALUE_SEQUENCE;
    if (!results->count || !rk_dtype_in(results->items->dtype, RK_ONLY(RK_INT8) | RK_ONLY(RK_UINT8)))
        return RK_VALUE_DENSE;
    /* Unless an attribute names it, the dtype is that of the data, of a pattern or of a zero point. */
    size_t source = strcmp(op, "CastLike") == 0 ? 1 : strcmp(op, "QuantizeLinear") == 0 ? 2 : 0;
    rk_value_kind kind = named_kind(call);
    if (!kind && source < call->input_count && strcmp(op, "Cast") != 0)
        kind = call->inputs[source].kind;
    return rk_value_forms[kind].storage == results->items->dtype ? kind : RK_VALUE_DENSE;
}
