/* The same call in float64, or in float32 where the library has nothing wider for half precision. */
#include "harnesses/conventions.h"
#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/operands.h"
#include "harnesses/oracles/comparison/sensitivity.h"
#include "harnesses/oracles/hazards.h"
#include "harnesses/oracles/overflow.h"
#include "harnesses/oracles/references/references.h"
#include "harnesses/search/large.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

typedef struct wide_call {
    rk_case item;
    rk_outcome outcome;
} wide_call;

static const rk_dtypes HALVES = RK_ONLY(RK_FLOAT16) | RK_ONLY(RK_BFLOAT16);

static bool has_choice_of_width(rk_dtypes dtypes) {
    return __builtin_popcount(dtypes & RK_FLOATS) > 1 || (dtypes & RK_COMPLEX) == RK_COMPLEX;
}

static const char *why_not(const rk_catalog *catalog, const rk_subject *subject) {
    if (rk_is_in_class(rk_conventions_of(catalog->plugin), RK_CLASS_TIED_TO_DTYPE, subject->op))
        return "the operator means something else in another dtype";
    for (const rk_schema *schema = subject->schemas; schema < subject->schemas + subject->schema_count;
         schema++) {
        for (size_t i = 0; i < schema->input_count; i++)
            if (has_choice_of_width(schema->inputs[i].dtypes))
                return NULL;
        for (const rk_attr_schema *attr = schema->attrs; attr < schema->attrs + schema->attr_count; attr++)
            if ((attr->type == RK_TYPE_DTYPE || attr->type == RK_TYPE_DTYPE_NUMBER) &&
                has_choice_of_width(attr->dtypes))
                return NULL;
    }
    return subject->schema_count ? "the operator takes floats of one width at most" : NULL;
}

/* `allowed` is 0 where the schema does not say. */
static rk_dtype widened(rk_dtype dtype, rk_dtype width, rk_dtypes allowed) {
    rk_dtype wide = dtype == RK_COMPLEX64 && width == RK_FLOAT64        ? RK_COMPLEX128
                    : dtype == RK_FLOAT32 || rk_dtype_in(dtype, HALVES) ? width
                                                                        : dtype;
    return !allowed || rk_dtype_in(wide, allowed) ? wide : dtype;
}

static bool widen_inputs(rk_arena *arena, const rk_schema *schema, rk_dtype width, rk_case *item) {
    bool changed = false;
    for (size_t i = 0; i < item->input_count; i++) {
        size_t stated = schema ? schema->input_count : 0;
        rk_dtypes allowed = stated ? schema->inputs[i < stated ? i : stated - 1].dtypes : 0;
        for (size_t k = 0; k < item->inputs[i].count; k++) {
            rk_array *array = &item->inputs[i].items[k];
            rk_dtype wide = widened(array->dtype, width, allowed);
            changed |= wide != array->dtype;
            *array = rk_array_cast(arena, array, wide);
        }
    }
    return changed;
}

static bool widen_attrs(rk_arena *arena, const rk_schema *schema, rk_dtype width, rk_case *item) {
    bool changed = false;
    for (rk_attr *attr = item->attrs; attr < item->attrs + item->attr_count; attr++)
        for (size_t i = 0; i < attr->count; i++) {
            rk_dtype named = rk_dtype_named_by(schema, attr, i);
            rk_dtype wide =
                named ? widened(named, width, rk_attr_schema_of(schema, attr->name)->dtypes) : named;
            if (wide == named)
                continue;
            changed = true;
            if (attr->kind == RK_ATTR_STRING) {
                const char **names = RK_NEW(arena, const char *, attr->count);
                for (size_t k = 0; k < attr->count; k++)
                    names[k] = k == i ? rk_dtype_name(wide) : attr->strings[k];
                attr->strings = names;
            } else {
                int64_t *numbers = rk_arena_copy(arena, attr->ints, attr->count * sizeof *numbers);
                numbers[i] = wide;
                attr->ints = numbers;
            }
        }
    return changed;
}

/* For a call that reads no floats, and leaves the dtype of its result to a default. */
static bool ask_for_width(const rk_trial *trial, rk_dtype width, rk_case *item) {
    const rk_schema *schema = trial->outcome->lowered.schema;
    rk_dtype given = trial->outcome->outputs.items[0].dtype;
    for (size_t i = 0; schema && i < schema->attr_count; i++) {
        const rk_attr_schema *stated = &schema->attrs[i];
        const rk_attr *attr = rk_case_attr(item, stated->name);
        rk_dtype wide = widened(given, width, stated->dtypes);
        if (stated->type == RK_TYPE_DTYPE && !(stated->flags & RK_LIST) && wide != given &&
            (!attr || attr->kind == RK_ATTR_NONE)) {
            rk_case_set_string(trial->arena, item, stated->name, rk_dtype_name(wide));
            return true;
        }
    }
    return false;
}

static bool call_in(const rk_trial *trial, rk_dtype width, wide_call *call) {
    const rk_schema *schema = trial->outcome->lowered.schema;
    call->item = rk_second_call_of(trial);
    bool changed = widen_inputs(trial->arena, schema, width, &call->item);
    changed |= widen_attrs(trial->arena, schema, width, &call->item);
    if ((!changed && !ask_for_width(trial, width, &call->item)) || rk_case_check(&call->item, NULL) != RK_OK)
        return false;
    rk_execute(trial->executor, trial->arena, &call->item, &call->outcome);
    return call->outcome.status == RK_OK && call->outcome.outputs.count == trial->outcome->outputs.count;
}

static bool has_floats(const rk_arrays *outputs) {
    for (size_t k = 0; k < outputs->count; k++)
        if (rk_dtype_in(outputs->items[k].dtype, RK_INEXACT) && rk_array_count(&outputs->items[k]))
            return true;
    return false;
}

/* A result that is no wider than before was most likely computed by the same code. */
static bool is_second_opinion(const rk_array *wide, const rk_array *narrow) {
    return rk_dtype_in(narrow->dtype, RK_INEXACT) && rk_shape_equal(&wide->shape, &narrow->shape) &&
           rk_dtype_in(wide->dtype, rk_dtype_in(narrow->dtype, RK_COMPLEX) ? RK_COMPLEX : RK_FLOATS) &&
           (rk_dtype_size(wide->dtype) > rk_dtype_size(narrow->dtype) ||
            rk_dtype_part(wide->dtype) == RK_FLOAT64);
}

/* A sum, product or norm of one tensor whose values have one sign. No order of its terms is a bad one, so a
 * result that fits is lost only by the method. */
static bool is_plain_reduction(const rk_trial *trial, const rk_operands *operands) {
    return operands->float_tensors == 1 && !operands->has_complex && !rk_may_cancel(trial) &&
           rk_is_in_class(rk_conventions_of(trial->executor->catalog.plugin), RK_CLASS_ACCUMULATING,
                          trial->outcome->lowered.native.op);
}

/* Every library may skip terms that are zero. Nor does any promise the order in which several operands meet,
 * or what complex arithmetic makes of an infinity. */
static bool is_excused(const rk_trial *trial, const rk_operands *operands) {
    bool combines = operands->accumulates || operands->float_tensors != 1;
    return operands->has_vast_attr || (operands->has_complex && operands->has_non_finite) ||
           (combines &&
            (operands->has_non_finite || (operands->strains_range && !is_plain_reduction(trial, operands))));
}

/* The floating-point exceptions that the trial's call raises, on the thread that makes it. A large call is
 * not made again for that, unless its wrong element, of magnitude `size`, looks the part. */
static int exceptions_of(const rk_trial *trial, double size) {
    if (rk_case_is_large(trial->item) && isnormal(size))
        return 0;
    rk_case call = rk_second_call_of(trial);
    call.options.threads = 0;
    feclearexcept(FE_ALL_EXCEPT);
    rk_execute(trial->executor, trial->arena, &call, &(rk_outcome){0});
    return fetestexcept(FE_ALL_EXCEPT);
}

static double size_at(const rk_trial *trial, const rk_wrong *wrong) {
    return rk_magnitude(&trial->outcome->outputs.items[wrong->output], wrong->element);
}

/* An underflow matters where it ends in 0, an infinity or NaN. */
static bool leaves_range(int raised, double size) {
    return raised & (FE_OVERFLOW | (size == 0 || !isfinite(size) ? FE_UNDERFLOW : 0));
}

static bool overflows(const rk_trial *trial, const rk_claim *claim, const rk_wrong *wrong) {
    (void)claim;
    double size = size_at(trial, wrong);
    return (rk_documents_overflow(trial) ||
            rk_operands_of(trial, &trial->outcome->lowered.native).accumulates) &&
           leaves_range(exceptions_of(trial, size), size);
}

/* A factorisation that stops at another pivot, or fails in one dtype alone, has other factors. */
static bool takes_other_steps(const rk_trial *trial, const wide_call *call) {
    const rk_arrays *narrow = &trial->outcome->outputs, *wide = &call->outcome.outputs;
    if (!rk_is_in_class(rk_conventions_of(trial->executor->catalog.plugin), RK_CLASS_LINEAR_ALGEBRA,
                        call->item.op))
        return false;
    for (size_t k = 0; k < narrow->count; k++) {
        if (!rk_dtype_in(narrow->items[k].dtype, RK_INTEGERS) ||
            !rk_same_form(&narrow->items[k], &wide->items[k]))
            continue;
        for (int64_t i = 0, count = rk_array_count(&narrow->items[k]); i < count; i++)
            if (rk_distance(&narrow->items[k], &wide->items[k], i) != 0)
                return true;
    }
    return false;
}

static bool answer(rk_trial *trial, rk_claim *claim) {
    const rk_arrays *actual = &trial->outcome->outputs;
    const rk_case *native = &trial->outcome->lowered.native;
    if (rk_is_fully_settled(trial) || native->graph || !has_floats(actual) ||
        rk_is_in_class(rk_conventions_of(trial->executor->catalog.plugin), RK_CLASS_TIED_TO_DTYPE,
                       native->op))
        return false;
    rk_operands operands = rk_operands_of(trial, native);
    if (is_excused(trial, &operands))
        return false;
    wide_call *call = RK_NEW(trial->arena, wide_call, 1);
    if (!call_in(trial, RK_FLOAT64, call)) {
        if (!rk_dtype_in(operands.precision, HALVES) || !call_in(trial, RK_FLOAT32, call))
            return false;
        claim->source = "the same call in float32 gives";
    }
    if (takes_other_steps(trial, call))
        return false;
    claim->expected = (rk_arrays){RK_NEW(trial->arena, rk_array, actual->count), actual->count};
    for (size_t k = 0; k < actual->count; k++)
        if (is_second_opinion(&call->outcome.outputs.items[k], &actual->items[k]))
            claim->expected.items[k] =
                rk_array_cast(trial->arena, &call->outcome.outputs.items[k], actual->items[k].dtype);
    claim->context = call;
    claim->fills_gaps = true;
    claim->overflows = overflows;
    claim->second.item = &call->item;
    claim->unrounded = &call->outcome.outputs;
    return true;
}

/* Rounding may put an element into the next bin of a histogram, whose edges move with the data. */
static bool only_moves_counts(const rk_array *wide, const rk_array *actual) {
    double surplus = 0;
    for (int64_t i = 0, count = rk_array_count(actual); i < count; i++) {
        double one = rk_array_real(wide, i), other = rk_array_real(actual, i);
        if (one != fabs(trunc(one)) || other != fabs(trunc(other)))
            return false;
        surplus += one - other;
    }
    return surplus == 0;
}

/* Leaves out what is too large for the narrow dtype anyway, and an overflow that shows as one, where several
 * elements meet in an order that is open. */
static void excuse_elements(const rk_trial *trial, const rk_claim *claim, rk_arrays *bounds) {
    const wide_call *call = claim->context;
    rk_operands operands = rk_operands_of(trial, &trial->outcome->lowered.native);
    bool may_overflow = (operands.accumulates || (operands.strains_range && operands.most_elements > 1)) &&
                        !is_plain_reduction(trial, &operands),
         has_nan = rk_has_nan(trial);
    for (size_t k = 0; k < claim->expected.count; k++) {
        if (!rk_has_output(&claim->expected, k))
            continue;
        const rk_array *wide = &call->outcome.outputs.items[k], *actual = &trial->outcome->outputs.items[k];
        bool are_counts = operands.accumulates && only_moves_counts(wide, actual);
        for (int64_t i = 0, count = rk_array_count(actual); i < count; i++) {
            double size = rk_magnitude(wide, i);
            bool too_large = isfinite(size) && size > rk_dtype_huge(operands.range) / 2;
            /* If one of the two calls passes an input's NaN on, it is not the one to blame. */
            bool passes_nan = isnan(rk_magnitude(actual, i)) && has_nan;
            if (are_counts || too_large || passes_nan ||
                (!isfinite(rk_magnitude(actual, i)) && (may_overflow || !isfinite(size))))
                ((double *)bounds->items[k].values)[i] = INFINITY;
        }
    }
}

/* Whether the narrow dtype is to blame for a difference, and not the library. */
static bool is_fault_of_dtype(const rk_trial *trial, const rk_claim *claim, const rk_arrays *bounds) {
    rk_operands operands = rk_operands_of(trial, &trial->outcome->lowered.native);
    const rk_wrong wrong = rk_first_difference(claim, &trial->outcome->outputs, bounds);
    double size = size_at(trial, &wrong);
    /* Where no digit is sure, the narrow call may as well meet a pole. */
    if (wrong.tolerance >= DBL_MAX)
        return true;
    /* What several operands make may be rounded into a function's domain, as an exponent is to a whole
     * number. */
    bool combines = operands.float_tensors != 1 || operands.attr_scale > 0;
    if (combines && !operands.has_non_finite && isfinite(size) &&
        isnan(rk_magnitude(&claim->expected.items[wrong.output], wrong.element)))
        return true;
    int raised = exceptions_of(trial, size);
    /* Among several elements, a large one swallows a 1 that is added to it, and a small one may be flushed.
     * So there must be an overflow, or all must be small. */
    bool swallows = operands.tensor_scale * rk_dtype_epsilon(operands.precision) > 1;
    if (operands.most_elements > 1 && (swallows || operands.strains_range) &&
        (operands.has_non_finite || !(raised & (operands.tensor_scale < 1 ? FE_UNDERFLOW : FE_OVERFLOW))))
        return true;
    if (!operands.accumulates && !rk_documents_overflow(trial))
        return false;
    if (leaves_range(raised, size))
        return operands.accumulates && !is_plain_reduction(trial, &operands);
    if (operands.accumulates && (operands.strains_range || !isfinite(size)))
        return true;
    /* A value may also be rounded onto a pole that is near. */
    return (raised & FE_DIVBYZERO) && !isfinite(size) &&
           wrong.tolerance > rk_magnitude(&claim->expected.items[wrong.output], wrong.element) / 32;
}

static bool bound(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    const wide_call *call = claim->context;
    *bounds = rk_exact_bounds(trial->arena, &call->outcome.outputs);
    excuse_elements(trial, claim, bounds);
    return rk_exceeds_rounding(trial,
                               &(rk_disagreement){&call->item, &call->outcome.outputs, &claim->expected,
                                                  &trial->outcome->outputs},
                               bounds) &&
           !is_fault_of_dtype(trial, claim, bounds);
}

const rk_reference rk_reference_float64 = {.source = "the same call in float64 gives",
                                           .cost = RK_RERUNS,
                                           .trust = RK_FALLIBLE,
                                           .why_not = why_not,
                                           .answer = answer,
                                           .bound = bound};
