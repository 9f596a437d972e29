/* Certified values from Arb, for the operators that a plug-in lists as functions. */
#include "harnesses/oracles/overflow.h"
#include "harnesses/oracles/references/references.h"
#include "harnesses/oracles/references/worker/function_errors.h"

#include <rankle/names.h>

#include <math.h>
#include <string.h>

/* A value costs as much as several calls of a library. Fuzzing samples a result; a replay looks at far more,
 * and at all that fuzzing did. */
enum { SAMPLED = 32, REPLAYED = 1 << 12 };

typedef struct comparison {
    rk_function_call call;
    int64_t count, step; /* elements that may differ from each other, and how far apart those compared are */
    rk_array bounds;     /* infinite for an element that is not compared; without conditioning at first */
} comparison;

static const char *why_not(const rk_catalog *catalog, const rk_subject *subject) {
    if (subject->schema_count && subject->schemas->flags & RK_LOADED)
        return "a custom operator need not mean what its name does";
    return rk_is_function(catalog->plugin, subject->op) ? NULL : "the operator is no elementwise function";
}

static void store(rk_array *array, int64_t position, rk_number value) {
    rk_dtype part = rk_dtype_part(array->dtype);
    if (part != array->dtype)
        rk_store(part, array->values, 2 * position + 1, (rk_scalar){.real = value.imaginary});
    rk_store(part, array->values, part == array->dtype ? position : 2 * position,
             (rk_scalar){.real = value.real});
}

static bool is_uniform(const rk_function_call *call) {
    bool uniform = true;
    for (int i = 0; i < call->function->arity; i++)
        uniform &= rk_array_stored(&call->arguments[i]) == 1;
    return uniform;
}

/* The next element to compare. The last few are all taken, since they are the tail of a vector loop. */
static int64_t after(const comparison *self, int64_t position) {
    enum { TAIL = 4 };
    int64_t tail = self->count - TAIL;
    return position >= tail ? position + 1 : position + self->step < tail ? position + self->step : tail;
}

static rk_array like_result(rk_arena *arena, const comparison *self, rk_dtype dtype) {
    const rk_array *result = self->call.result;
    rk_array array = {
        .dtype = dtype, .shape = result->shape, .is_fill = self->count < rk_array_count(result)};
    array.values = rk_arena_take(arena, (size_t)self->count * rk_dtype_size(dtype));
    return array;
}

/* Where a library lets intermediate values overflow, the modulus of a complex argument is one of them. So is
 * the power of two in ldexp, unless the exponent is an integer and can be added to the number's own. So is
 * the exponential in elu, and in a complex sigmoid. */
static bool may_overflow_at(const rk_trial *trial, const rk_function_call *call, const rk_point *point) {
    if (!rk_documents_overflow(trial))
        return false;
    if (strcmp(call->function->name, "ldexp") == 0 && rk_dtype_in(call->arguments[1].dtype, RK_FLOATS)) {
        double power = exp2(point->arguments[1].real);
        return power > rk_dtype_huge(call->precision) || power < rk_dtype_tiny(call->precision);
    }
    if (strcmp(call->function->name, "elu") == 0)
        return point->arguments[0].real < 0 &&
               exp(point->arguments[0].real * point->arguments[3].real) > rk_dtype_huge(call->precision);
    if (!call->is_complex)
        return false;
    if (strcmp(call->function->name, "sigmoid") == 0 &&
        exp(-point->arguments[0].real) > rk_dtype_huge(call->precision))
        return true;
    for (const rk_number *at = point->arguments; at < point->arguments + call->function->arity; at++)
        if (hypot(at->real, at->imaginary) > rk_dtype_huge(call->precision))
            return true;
    return false;
}

/* There, too, a result may overflow next to the end of the range. So may an argument that is scaled, as in
 * sinc, the power whose reciprocal is wanted, and the term before the last in Hermite's recurrence. */
static bool has_overflowed(const rk_trial *trial, const rk_function_call *call, const rk_point *point,
                           rk_number actual, rk_number value) {
    if (isfinite(hypot(actual.real, actual.imaginary)) || !isfinite(value.real))
        return false;
    double size = hypot(value.real, value.imaginary);
    if (call->function->arity == 1)
        size = fmax(size, hypot(point->arguments->real, point->arguments->imaginary) / 32);
    if (strcmp(call->function->name, "pow") == 0 && point->arguments[1].real < 0)
        size = fmax(size, 1 / size);
    if (rk_name_in("hermite_h hermite_he", call->function->name)) {
        rk_point before = *point;
        before.arguments[1].real--;
        if (call->module->evaluate(call->function, &before, &value) == RK_POINT_REGULAR)
            size = fmax(size, fabs(value.real));
    }
    return size > rk_overflow_threshold(trial, call->precision);
}

static bool overflows_at(const rk_trial *trial, const rk_function_call *call, const rk_point *point,
                         rk_number actual, rk_number value) {
    return may_overflow_at(trial, call, point) || has_overflowed(trial, call, point, actual, value);
}

static bool overflows(const rk_trial *trial, const rk_claim *claim, const rk_wrong *wrong) {
    const rk_function_call *call = &((const comparison *)claim->context)->call;
    rk_point point;
    return rk_point_at(call, wrong->element, &point) &&
           overflows_at(trial, call, &point, rk_number_at(call->result, wrong->element),
                        rk_number_at(claim->expected.items, wrong->element));
}

/* An overflow that is allowed, and either does little harm or ends where the true value does not fit. */
static bool is_excused(const rk_trial *trial, const rk_function_call *call, const rk_point *point,
                       rk_number actual, rk_number value) {
    double size = hypot(value.real, value.imaginary);
    return overflows_at(trial, call, point, actual, value) &&
           !(size <= rk_dtype_huge(call->precision) &&
             rk_is_gross(size, hypot(actual.real - value.real, actual.imaginary - value.imaginary)));
}

static bool answer(rk_trial *trial, rk_claim *claim) {
    comparison *self = RK_NEW(trial->arena, comparison, 1);
    /* A description has its own account of what the operator may get wrong. */
    const rk_schema *schema = trial->outcome->lowered.schema;
    if (trial->shown.described || (schema && schema->flags & RK_LOADED) ||
        !rk_read_function_call(trial, &self->call))
        return false;
    const rk_array *result = self->call.result;
    self->count = rk_array_count(result) && is_uniform(&self->call) ? 1 : rk_array_count(result);
    for (self->step = 1;
         self->count / self->step > (trial->executor->settings.thorough ? REPLAYED : SAMPLED);)
        self->step *= 2;
    rk_array expected = like_result(trial->arena, self, result->dtype);
    self->bounds = like_result(trial->arena, self, RK_FLOAT64);
    double *bounds = self->bounds.values;
    for (int64_t i = 0; i < self->count; i++)
        bounds[i] = INFINITY;
    if (self->count)
        memcpy(expected.values, result->values, (size_t)self->count * rk_dtype_size(result->dtype));
    bool answered = false;
    for (int64_t i = 0; i < self->count; i = after(self, i)) {
        rk_point point;
        rk_number value;
        if (!rk_point_at(&self->call, i, &point) ||
            !rk_certified_value(&self->call, &point, rk_number_at(result, i), &value) ||
            is_excused(trial, &self->call, &point, rk_number_at(result, i), value))
            continue;
        store(&expected, i, value);
        bounds[i] = rk_rounding_error(&self->call, &point, value);
        answered = true;
    }
    claim->expected = (rk_arrays){rk_arena_copy(trial->arena, &expected, sizeof expected), 1};
    claim->context = self;
    claim->overflows = overflows;
    return answered;
}

/* Conditioning is dear, and is needed only once some element is further off than rounding explains. */
static bool bound(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    const comparison *self = claim->context;
    *bounds = (rk_arrays){rk_arena_copy(trial->arena, &self->bounds, sizeof self->bounds), 1};
    if (!rk_first_difference(claim, &trial->outcome->outputs, bounds).difference)
        return false;
    double *errors = self->bounds.values;
    for (int64_t i = 0; i < self->count; i = after(self, i)) {
        rk_point point;
        rk_number value;
        if (isfinite(errors[i]) && rk_point_at(&self->call, i, &point) &&
            rk_certified_value(&self->call, &point, rk_number_at(self->call.result, i), &value))
            errors[i] += rk_conditioning_error(&self->call, &point, value);
    }
    return true;
}

const rk_reference rk_reference_certified = {.source = "the certified value is",
                                             .cost = RK_CHEAP,
                                             .trust = RK_TRUSTED,
                                             .why_not = why_not,
                                             .answer = answer,
                                             .bound = bound};
