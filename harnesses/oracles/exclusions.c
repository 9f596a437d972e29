#include "harnesses/oracles/exclusions.h"

#include "harnesses/families/moments.h"
#include "harnesses/families/networks.h"
#include "harnesses/forward.h"
#include "harnesses/oracles/graphs/usual_rules.h"
#include "harnesses/oracles/hazards.h"
#include "harnesses/oracles/transformations.h"

#include <rankle/names.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static const rk_case *call_of(const rk_trial *trial) {
    return &trial->outcome->lowered.native;
}

static bool is_random(const rk_trial *trial) {
    const rk_conventions *conventions = rk_conventions_of(trial->executor->catalog.plugin);
    if (!conventions->draws_nothing)
        return true;
    rk_call call = rk_call_of_case(trial->arena, call_of(trial));
    return !conventions->draws_nothing(call_of(trial)->op, &call);
}

static bool is_marked_random(const rk_trial *trial) {
    const rk_schema *schema = trial->outcome->lowered.schema;
    return schema && (schema->flags & RK_RANDOM) && is_random(trial);
}

static bool may_be_invalid(const rk_trial *trial) {
    return trial->shown.status != RK_OK && trial->shown.status != RK_UNSUPPORTED;
}

static bool is_undefined(const rk_trial *trial) {
    const rk_solved *shown = &trial->shown;
    return shown->described && shown->described->undefined &&
           shown->described->undefined(&shown->item, &shown->reference);
}

static bool takes_halves(const rk_trial *trial) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(call_of(trial), arrays); i < count; i++)
        if (rk_dtype_in(arrays[i]->dtype, RK_FLOATS))
            return rk_dtype_size(arrays[i]->dtype) == 2;
    return false;
}

static bool reduces_nothing_before_13(const rk_trial *trial) {
    const rk_array *data = rk_case_input(call_of(trial), 0);
    int64_t opset = call_of(trial)->opset;
    return data && rk_array_count(data) == 0 && opset > 0 && opset < 13;
}

static bool overflows_function_body(const rk_trial *trial) {
    const rk_array *data = rk_case_input(call_of(trial), 0);
    int64_t opset = call_of(trial)->opset;
    for (int64_t i = 0, count = data && (!opset || opset >= 18) ? rk_array_stored(data) : 0; i < count; i++)
        if (isfinite(rk_array_real(data, i)) && fabs(rk_array_real(data, i)) > 700)
            return true;
    return false;
}

static bool cancels_in_function_body(const rk_trial *trial) {
    return trial->shown.described &&
           rk_groups_cancel(call_of(trial), rk_case_int(call_of(trial), "num_groups", 1));
}

/* A failed factorisation is filled with numeric_limits' quiet NaN, which is 0 for a complex type. No true
 * factor starts with 0. */
static bool fails_to_factorise(const rk_trial *trial) {
    const rk_arrays *outputs = &trial->outcome->outputs;
    const rk_array *factors = outputs->items;
    for (int64_t i = 0, count = outputs->count ? rk_array_count(factors) : 0; i < count; i++) {
        int64_t order = factors->shape.rank ? factors->shape.dims[factors->shape.rank - 1] : 1;
        double value = rk_array_real(factors, i);
        if (isnan(value) || (value == 0 && rk_dtype_in(factors->dtype, RK_COMPLEX) &&
                             i / order % order == 0 && i % order == 0))
            return true;
    }
    return false;
}

static bool has_odd_flag(const rk_trial *trial) {
    return rk_has_odd_switch(call_of(trial));
}

/* As against a number that is an operand, or that takes the place of elements. */
static bool has_nan_setting(const rk_trial *trial) {
    static const char operands[] =
        "self other exponent src *value *values min max *_val nan posinf neginf x n";
    const rk_case *call = call_of(trial);
    for (const rk_attr *attr = call->attrs; attr < call->attrs + call->attr_count; attr++)
        for (size_t i = 0; attr->kind == RK_ATTR_FLOAT && i < attr->count; i++)
            if (isnan(attr->floats[i]) && !rk_name_in(operands, attr->name))
                return true;
    return false;
}

static bool relies_on_traits(const rk_trial *trial) {
    return rk_relies_on_traits(trial->item);
}

#define ROW(label, stops, why)                                                                               \
    .stated.name = (label), .stated.scope = RK_STOPS_##stops, .stated.reason = (why)

/* A case is counted under the first row that holds. */
static const rk_exclusion general[] = {
    /* Results that are not meant to be the same twice. */
    {ROW("fresh-memory", ALL, "the result is fresh memory by design"), .classes = RK_CLASS(FRESH_MEMORY)},
    {ROW("random", ALL, "the result is random"), .classes = RK_CLASS(RANDOM), .applies = is_random},
    {ROW("marked-random", ALL, "the library marks its results as not repeatable"),
     .applies = is_marked_random},
    {ROW("scratch", UNFOUNDED, "some results are scratch space"), .classes = RK_CLASS(SCRATCH)},

    /* Calls that break a precondition which the library need not check. */
    {ROW("invalid", ALL, "the case is not known to be valid"), .applies = may_be_invalid},
    {ROW("overlap", ALL, "a written tensor overlaps itself"), .applies = rk_writes_to_overlap},
    {ROW("resized", ALL, "a tensor that is changed in place may not be broadcast"),
     .applies = rk_resizes_in_place},
    {ROW("indefinite", ALL, "the matrix is not positive definite"), .classes = RK_CLASS(CHOLESKY),
     .applies = fails_to_factorise},
    {ROW("vast-extents", VALUES, "libraries keep extents in 32 bits, or scale them as float32"),
     .applies = rk_has_vast_extents},

    /* Elementwise operators leave out just the elements that this touches, in their bounds. */
    {ROW("denormals", VALUES, "a denormal may be read as zero, which changes a rank or a product"),
     .classes = RK_CLASS(RANKING) | RK_CLASS(LINEAR_ALGEBRA) | RK_CLASS(SCALING),
     .applies = rk_has_denormals},

    /* Where ONNX is silent. */
    {ROW("undefined", ALL, "the operator's description says that the spec leaves the result open"),
     .applies = is_undefined},
    {ROW("empty-reduction", VALUES, "the spec defines an empty reduction only from opset 13"),
     .stated.operators = "ReduceMax ReduceMin ReduceLogSum ReduceLogSumExp",
     .applies = reduces_nothing_before_13},
    {ROW("unshifted-exponential", VALUES,
         "from opset 18 the spec's own function takes the exponential of a double, unshifted"),
     .stated.operators = "ReduceLogSumExp", .applies = overflows_function_body},
    {ROW("cancelled-variance", VALUES,
         "the spec's own function takes the square of the mean from the mean of squares"),
     .stated.operators = "GroupNormalization", .applies = cancels_in_function_body},

    /* What a description would know, and a schema does not tell. */
    {ROW("traits", RERUNS, "a description's traits hold only for the cases that its kernel takes"),
     .applies = relies_on_traits, .oracles = RK_ORACLE_TRANSFORM},
    {ROW("flag", RERUNS, "a flag is 0 or 1"), .applies = has_odd_flag},
    {ROW("nan-setting", RERUNS, "a limit, a rate or an epsilon is a number"), .applies = has_nan_setting},
    {ROW("extremes", RERUNS, "intermediate values may overflow or vanish"), .applies = rk_has_extremes,
     .oracles = RK_ALL_ORACLES & ~RK_ORACLE_REFERENCE},
    {ROW("ties", RERUNS, "the order of ties and NaNs is open"), .classes = RK_CLASS(RANKING),
     .applies = rk_has_ties, .oracles = RK_ALL_ORACLES & ~RK_ORACLE_GRADIENT},
    {ROW("nan", RERUNS, "linear algebra is undefined for input that is not finite"),
     .classes = RK_CLASS(LINEAR_ALGEBRA), .applies = rk_has_nan},
    {ROW("factorisation", RERUNS, "a factorisation is unique only up to signs, order or a basis"),
     .classes = RK_CLASS(FACTORISATION), .oracles = RK_ALL_ORACLES & ~RK_ORACLE_GRADIENT},
    {ROW("repeated-index", RERUNS, "the order of writes to one place is open"),
     .classes = RK_CLASS(SCATTERING), .applies = rk_may_repeat_index},
    {ROW("half-sum", RERUNS, "a long sum may be kept in half precision"), .stated.only_rounding = true,
     .classes = RK_CLASS(ACCUMULATING), .applies = takes_halves},
};

bool rk_exclusion_at(const rk_conventions *conventions, size_t index, rk_exclusion *row) {
    if (index < RK_COUNT(general)) {
        *row = general[index];
        return true;
    }
    for (const rk_library_exclusion *own = conventions->exclusions; own && own->name; own++)
        if (own == conventions->exclusions + (index - RK_COUNT(general))) {
            *row = (rk_exclusion){.stated = *own};
            return true;
        }
    return false;
}

bool rk_exclusion_names(const rk_conventions *conventions, const rk_exclusion *row, const char *op) {
    for (rk_operator_class which = 0; which < RK_CLASS_END; which++)
        if ((row->classes & 1U << which) && rk_is_in_class(conventions, which, op))
            return true;
    return !row->classes &&
           (!row->stated.operators || rk_name_in(row->stated.operators, rk_stem_of(op).text));
}

static bool is_in_scope(const rk_exclusion *row, unsigned oracle, bool described) {
    if (row->oracles && !(row->oracles & oracle))
        return false;
    switch (row->stated.scope) {
    case RK_STOPS_VALUES:
        return oracle != RK_ORACLE_POISON;
    case RK_STOPS_RERUNS:
        return oracle != RK_ORACLE_POISON && !described;
    case RK_STOPS_UNFOUNDED:
        return oracle != RK_ORACLE_REFERENCE || !described;
    default:
        return true;
    }
}

bool rk_exclusion_holds(const rk_exclusion *row, const rk_trial *trial, unsigned oracle) {
    if (!is_in_scope(row, oracle, trial->shown.described != NULL))
        return false;
    if (row->stated.unless_after_forward &&
        rk_follows_forward(trial->executor, trial->arena, &trial->shown.item))
        return false;
    if (!row->stated.applies)
        return !row->applies || row->applies(trial);
    rk_call call = rk_call_of_case(trial->arena, call_of(trial));
    return row->stated.applies(&call);
}

const char *rk_broken_rule(const rk_conventions *conventions, rk_arena *arena, const rk_case *native) {
    for (const rk_library_exclusion *own = conventions->exclusions; own && own->name; own++) {
        if (!own->is_invalid || !rk_exclusion_names(conventions, &(rk_exclusion){.stated = *own}, native->op))
            continue;
        rk_call call = rk_call_of_case(arena, native);
        if (!own->applies || own->applies(&call))
            return own->reason;
    }
    return NULL;
}

bool rk_trusts_forward(const rk_conventions *conventions, const char *op) {
    for (const rk_library_exclusion *own = conventions->exclusions; own && own->name; own++)
        if (own->unless_after_forward && rk_exclusion_names(conventions, &(rk_exclusion){.stated = *own}, op))
            return true;
    return false;
}
