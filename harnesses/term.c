#include "harnesses/term.h"

#include <ctype.h>
#include <math.h>

const char *rk_measure_name(rk_measure measure) {
    static const char *const names[RK_MEASURE_END] = {
        [RK_INPUTS] = "inputs",
        [RK_OUTPUTS] = "outputs",
        [RK_OPSET] = "opset",
        [RK_THREADS] = "threads",
        [RK_STATIC_SHAPES] = "static_shapes",
        [RK_UNOPTIMIZED] = "unoptimized",
        [RK_TRANSFORMATIONS] = "transformations",
        [RK_OMISSIONS] = "omissions",
        [RK_EMPTIES] = "empties",
        [RK_SCALARS] = "scalars",
        [RK_OMITTED] = "omitted",
        [RK_LENGTH] = "length",
        [RK_WORD] = "word",
        [RK_DTYPE] = "dtype",
        [RK_RANK] = "rank",
        [RK_COUNT] = "count",
        [RK_STRIDED] = "strided",
        [RK_CONSTANT] = "constant",
        [RK_LEAST] = "least",
        [RK_GREATEST] = "greatest",
        [RK_MAGNITUDE] = "magnitude",
        [RK_NANS] = "nans",
        [RK_DIM] = "dim",
        [RK_VALUE] = "value",
    };
    return names[measure];
}

double rk_word_value(const char *word) {
    rk_dtype dtype = rk_dtype_parse(word);
    if (dtype != RK_NO_DTYPE)
        return dtype;
    uint32_t hash = 0;
    for (const char *at = word; *at; at++)
        hash = hash * 131 + (uint32_t)tolower((unsigned char)*at);
    return (double)hash + RK_DTYPE_END;
}

/* -1 if the term's index is not among `count`. */
static int64_t index_of(const rk_term *term, const rk_case *item, int64_t count) {
    int64_t index = term->index_attr ? rk_case_int(item, term->index_attr, INT64_MAX) : term->index;
    if (index < -count || index >= count)
        return -1;
    return index < 0 ? index + count : index;
}

static double of_values(rk_measure measure, const rk_array *array) {
    double least = NAN, greatest = NAN, nans = 0;
    int64_t count = rk_array_count(array), stored = count ? rk_array_stored(array) : 0;
    for (int64_t i = 0; i < stored; i++) {
        double value = rk_array_real(array, i);
        least = fmin(least, value);
        greatest = fmax(greatest, value);
        nans += isnan(value) != 0;
    }
    if (measure == RK_NANS)
        return array->is_fill ? nans * (double)count : nans;
    return measure == RK_LEAST ? least : measure == RK_GREATEST ? greatest : fmax(-least, greatest);
}

static double of_array(const rk_term *term, const rk_case *item, const rk_array *array) {
    int64_t index;
    switch (term->measure) {
    case RK_DTYPE:
        return array->dtype;
    case RK_RANK:
        return array->shape.rank;
    case RK_COUNT:
        return (double)rk_array_count(array);
    case RK_STRIDED:
        return array->has_strides || array->offset;
    case RK_CONSTANT:
        return array->constant;
    case RK_DIM:
        index = index_of(term, item, array->shape.rank);
        return index < 0 ? NAN : (double)array->shape.dims[index];
    case RK_VALUE:
        index = index_of(term, item, rk_array_count(array));
        return index < 0 ? NAN : rk_array_real(array, index);
    case RK_WORD:
        return NAN;
    default:
        return of_values(term->measure, array);
    }
}

static double of_input(const rk_term *term, const rk_case *item) {
    const rk_input *input = term->input < item->input_count ? &item->inputs[term->input] : &(rk_input){0};
    bool present = term->member < input->count && input->items[term->member].dtype != RK_NO_DTYPE;
    if (term->measure == RK_LENGTH)
        return (double)input->count;
    if (term->measure == RK_OMITTED)
        return !present;
    return present ? of_array(term, item, &input->items[term->member]) : NAN;
}

static double of_attr(const rk_term *term, const rk_case *item) {
    const rk_attr *attr = rk_case_attr(item, term->attr);
    bool present = attr && attr->kind != RK_ATTR_NONE;
    if (term->measure == RK_OMITTED)
        return !present;
    if (!present)
        return NAN;
    if (term->measure == RK_LENGTH)
        return (double)attr->count;
    if (attr->kind == RK_ATTR_STRING)
        return term->measure == RK_WORD && attr->count ? rk_word_value(attr->strings[0]) : NAN;
    rk_array array = rk_attr_numbers(attr);
    return of_array(term, item, &array);
}

rk_array rk_attr_numbers(const rk_attr *attr) {
    if (attr->kind == RK_ATTR_TENSOR)
        return (rk_array){
            .dtype = attr->tensor->dtype, .shape = attr->tensor->shape, .values = attr->tensor->data};
    if (attr->kind == RK_ATTR_NONE || attr->kind == RK_ATTR_STRING)
        return (rk_array){.dtype = RK_NO_DTYPE};
    bool real = attr->kind == RK_ATTR_FLOAT;
    return (rk_array){.dtype = real ? RK_FLOAT64 : RK_INT64,
                      .shape = attr->is_list ? RK_SHAPE((int64_t)attr->count) : RK_SCALAR_SHAPE,
                      .values = real ? (void *)attr->floats : (void *)attr->ints};
}

static double count_oddities(rk_measure measure, const rk_case *item) {
    double count = 0;
    for (const rk_input *input = item->inputs; input < item->inputs + item->input_count; input++) {
        count += measure == RK_OMISSIONS && !input->is_list && !input->count;
        for (size_t k = 0; k < input->count; k++) {
            const rk_array *array = &input->items[k];
            if (array->dtype == RK_NO_DTYPE)
                count += measure == RK_OMISSIONS;
            else
                count += measure == RK_SCALARS ? array->shape.rank == 0
                                               : measure == RK_EMPTIES && !rk_array_count(array);
        }
    }
    return count;
}

static double measured(const rk_term *term, const rk_case *item) {
    switch (term->measure) {
    case RK_LITERAL:
        return term->literal;
    case RK_INPUTS:
        return (double)item->input_count;
    case RK_OUTPUTS:
        return (double)item->outputs;
    case RK_OPSET:
        return (double)item->opset;
    case RK_THREADS:
        return item->options.threads ? item->options.threads : 1;
    case RK_STATIC_SHAPES:
        return item->options.static_shapes;
    case RK_UNOPTIMIZED:
        return item->options.unoptimized;
    case RK_TRANSFORMATIONS:
        return (double)item->transformation_count;
    case RK_OMISSIONS:
    case RK_EMPTIES:
    case RK_SCALARS:
        return count_oddities(term->measure, item);
    default:
        return term->attr ? of_attr(term, item) : of_input(term, item);
    }
}

double rk_term_value(const rk_term *term, const rk_case *item) {
    double value = measured(term, item);
    return term->negated ? -value : value;
}
