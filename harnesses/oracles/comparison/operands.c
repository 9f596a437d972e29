#include "harnesses/oracles/comparison/operands.h"

#include "harnesses/conventions.h"
#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/hazards.h"

#include <math.h>
#include <string.h>

bool rk_is_fully_settled(const rk_trial *trial) {
    return trial->settled && !rk_has_extremes(trial);
}

rk_case rk_second_call_of(const rk_trial *trial) {
    rk_case call = rk_case_copy(trial->arena, &trial->outcome->lowered.native);
    call.transformation_count = 0;
    call.expected = (rk_arrays){0};
    call.tolerance = (rk_closeness){0};
    return call;
}

bool rk_is_result(const rk_schema *schema, size_t input) {
    return schema && input < schema->input_count && (schema->inputs[input].flags & RK_RESULT);
}

const rk_attr_schema *rk_attr_schema_of(const rk_schema *schema, const char *name) {
    for (size_t i = 0; schema && i < schema->attr_count; i++)
        if (strcmp(schema->attrs[i].name, name) == 0)
            return &schema->attrs[i];
    return NULL;
}

rk_dtype rk_dtype_named_by(const rk_schema *schema, const rk_attr *attr, size_t place) {
    const rk_attr_schema *stated = rk_attr_schema_of(schema, attr->name);
    if (stated && stated->type == RK_TYPE_DTYPE && attr->kind == RK_ATTR_STRING)
        return rk_dtype_parse(attr->strings[place]);
    bool numbered = stated && stated->type == RK_TYPE_DTYPE_NUMBER && attr->kind == RK_ATTR_INT;
    return numbered && attr->ints[place] > 0 && attr->ints[place] < RK_DTYPE_END ? (rk_dtype)attr->ints[place]
                                                                                 : RK_NO_DTYPE;
}

bool rk_is_number_attr(const rk_schema *schema, const rk_attr *attr) {
    const rk_attr_schema *stated = rk_attr_schema_of(schema, attr->name);
    return (attr->kind == RK_ATTR_INT || attr->kind == RK_ATTR_BOOL) && stated &&
           (stated->type == RK_TYPE_NUMBER || stated->type == RK_TYPE_FLOAT);
}

static rk_dtypes dtypes_of(const rk_trial *trial) {
    const rk_lowered *lowered = &trial->outcome->lowered;
    rk_dtypes dtypes = 0;
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t k = 0, count = rk_case_arrays(&lowered->native, arrays); k < count; k++)
        dtypes |= RK_ONLY(rk_dtype_part(arrays[k]->dtype));
    /* Arithmetic on integers alone is done in float32, whatever tensor takes the result. */
    bool reads_floats = false;
    for (size_t i = 0; i < lowered->native.input_count; i++)
        for (size_t k = 0; !rk_is_result(lowered->schema, i) && k < lowered->native.inputs[i].count; k++)
            reads_floats |= rk_dtype_in(lowered->native.inputs[i].items[k].dtype, RK_INEXACT);
    dtypes |= reads_floats ? 0 : RK_ONLY(RK_FLOAT32);
    for (size_t k = 0; k < trial->outcome->outputs.count; k++)
        dtypes |= RK_ONLY(rk_dtype_part(trial->outcome->outputs.items[k].dtype));
    for (size_t k = 0; k < lowered->native.attr_count; k++)
        for (size_t i = 0; i < lowered->native.attrs[k].count; i++)
            dtypes |=
                RK_ONLY(rk_dtype_part(rk_dtype_named_by(lowered->schema, &lowered->native.attrs[k], i)));
    return dtypes;
}

static rk_dtype first_among(rk_dtypes dtypes, rk_dtype one, rk_dtype other) {
    return rk_dtype_in(one, dtypes)          ? one
           : rk_dtype_in(other, dtypes)      ? other
           : rk_dtype_in(RK_FLOAT32, dtypes) ? RK_FLOAT32
                                             : RK_FLOAT64;
}

typedef struct survey {
    rk_operands found;
    double least, most; /* magnitudes that strain nothing */
} survey;

static void note_number(survey *all, double value, double *scale) {
    double size = fabs(value);
    if (!isfinite(size)) {
        all->found.has_non_finite = true;
        return;
    }
    all->found.strains_range |= size > all->most || (size > 0 && size < all->least);
    *scale = fmax(*scale, size);
}

static void note_tensor(survey *all, const rk_array *array) {
    rk_operands *found = &all->found;
    rk_dtype part = rk_dtype_part(array->dtype);
    found->has_complex |= part != array->dtype;
    found->float_tensors += rk_dtype_in(part, RK_FLOATS);
    if (rk_array_count(array) > found->most_elements)
        found->most_elements = rk_array_count(array);
    for (int axis = 0; rk_array_count(array) && axis < array->shape.rank; axis++)
        if (array->shape.dims[axis] > found->longest_axis)
            found->longest_axis = array->shape.dims[axis];
    double scale = 0;
    for (int64_t i = 0, count = rk_array_stored(array) * (part == array->dtype ? 1 : 2); i < count; i++)
        note_number(all, rk_scalar_to_real(part, rk_load(part, array->values, i)), &scale);
    found->second_scale = fmax(found->second_scale, fmin(found->tensor_scale, scale));
    found->tensor_scale = fmax(found->tensor_scale, scale);
}

static void note_attrs(survey *all, const rk_schema *schema, const rk_case *call) {
    for (const rk_attr *attr = call->attrs; attr < call->attrs + call->attr_count; attr++) {
        for (size_t i = 0; attr->kind == RK_ATTR_INT && i < attr->count; i++)
            all->found.has_vast_attr |= fabs((double)attr->ints[i]) > 0x1p24;
        bool is_number = attr->kind == RK_ATTR_FLOAT || rk_is_number_attr(schema, attr);
        for (size_t i = 0; is_number && i < attr->count; i++) {
            double value = attr->kind == RK_ATTR_FLOAT ? attr->floats[i] : (double)attr->ints[i];
            note_number(all, value, &all->found.attr_scale);
            all->found.least_attr = fmin(all->found.least_attr, value == 0 ? 1 : fabs(value));
        }
    }
}

static void allow_power(survey *all, double power) {
    all->least = pow(rk_dtype_tiny(all->found.range), 1 / power);
    all->most = pow(rk_dtype_huge(all->found.range) / 16, 1 / power);
}

rk_operands rk_operands_of(const rk_trial *trial, const rk_case *call) {
    const rk_schema *schema = trial->outcome->lowered.schema;
    const rk_conventions *conventions = rk_conventions_of(trial->executor->catalog.plugin);
    rk_dtypes dtypes = dtypes_of(trial);
    survey all = {.found = {.precision = first_among(dtypes, RK_BFLOAT16, RK_FLOAT16),
                            .range = first_among(dtypes, RK_FLOAT16, RK_BFLOAT16),
                            .least_attr = 1,
                            .accumulates = rk_is_in_class(conventions, RK_CLASS_ACCUMULATING, call->op) ||
                                           rk_is_in_class(conventions, RK_CLASS_LINEAR_ALGEBRA, call->op),
                            .is_norm = rk_is_in_class(conventions, RK_CLASS_SCALING, call->op)}};
    allow_power(&all, 2);
    note_attrs(&all, schema, call);
    /* A norm takes powers of its elements, and then a root that magnifies rounding if the order is small. */
    double order = all.found.is_norm ? fabs(rk_case_real(call, "p", rk_case_real(call, "ord", 2))) : 2;
    if (order > 2 && isfinite(order))
        allow_power(&all, order);
    all.found.strains_range |= order > 0 && order < 1.0 / 8;
    for (size_t i = 0; i < call->input_count; i++)
        for (size_t k = 0; !rk_is_result(schema, i) && k < call->inputs[i].count; k++)
            if (call->inputs[i].items[k].dtype != RK_NO_DTYPE)
                note_tensor(&all, &call->inputs[i].items[k]);
    return all.found;
}
