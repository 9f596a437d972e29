#include "harnesses/oracles/references/worker/function_call.h"

#include "harnesses/families/elementwise.h"
#include "harnesses/families/networks.h"

#include <rankle/names.h>

#include <ctype.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 256 };

static const rk_function_module *module;

rk_status rk_load_functions(const rk_plugin *plugin, const char *path, rk_message *message) {
    const rk_function_operator *rows = plugin->functions;
    if (!rows)
        return RK_OK;
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    module = library ? dlsym(library, "rk_functions") : NULL;
    if (!module)
        return RK_FAIL(message, RK_INVALID, "cannot load the certified functions: %s", dlerror());
    for (const rk_function_operator *row = rows; row->operators; row++)
        if (!module->find(row->function))
            return RK_FAIL(message, RK_INVALID,
                           "%s says that %s computes '%s', and there is no such function", plugin->name,
                           row->operators, row->function);
    return RK_OK;
}

/* The first row from `row` on that names the operator, or NULL. */
static const rk_function_operator *row_naming(const rk_function_operator *row, const char *op) {
    char name[NAME_SIZE];
    const char *start = strrchr(op, ':') ? strrchr(op, ':') + 1 : op;
    size_t length = strcspn(start, ".");
    snprintf(name, sizeof name, "%.*s", (int)length - (length && start[length - 1] == '_'), start);
    while (row && row->operators && !rk_name_in(row->operators, name))
        row++;
    return row && row->operators ? row : NULL;
}

/* A worker mostly stays with one operator, and matching every row costs more than a call. */
static const rk_function_operator *first_row(const rk_plugin *plugin, const char *op) {
    static _Thread_local struct {
        const rk_function_operator *rows, *first;
        char op[NAME_SIZE];
    } last;
    const rk_function_operator *rows = plugin->functions;
    if (last.rows != rows || strcmp(last.op, op) != 0) {
        snprintf(last.op, sizeof last.op, "%s", op);
        last.rows = rows;
        last.first = row_naming(rows, op);
    }
    return last.first;
}

bool rk_is_function(const rk_plugin *plugin, const char *op) {
    return module && first_row(plugin, op);
}

static const rk_array *input_named(const rk_lowered *lowered, const char *name) {
    if (isdigit((unsigned char)*name))
        return rk_case_input(&lowered->native, strtoul(name, NULL, 10));
    for (size_t i = 0; lowered->schema && i < lowered->schema->input_count; i++)
        if (strcmp(lowered->schema->inputs[i].name, name) == 0)
            return rk_case_input(&lowered->native, i);
    return NULL;
}

/* A number that is no tensor has no say in the dtype of the result. */
static bool read_number(rk_arena *arena, const rk_attr *attr, const char *preset, rk_array *argument) {
    if (attr ? attr->is_list || attr->count != 1 : !preset)
        return false;
    if (attr && (attr->kind == RK_ATTR_INT || attr->kind == RK_ATTR_BOOL))
        *argument = rk_array_filled(arena, RK_INT64, RK_SCALAR_SHAPE, (rk_scalar){.sint = attr->ints[0]});
    else if (!attr || attr->kind == RK_ATTR_FLOAT)
        *argument = rk_array_filled(arena, RK_FLOAT64, RK_SCALAR_SHAPE,
                                    (rk_scalar){.real = attr ? attr->floats[0] : strtod(preset, NULL)});
    return argument->dtype != RK_NO_DTYPE;
}

static bool broadcasts_to(const rk_shape *shape, const rk_shape *whole) {
    bool fits = shape->rank <= whole->rank;
    for (int back = 1; fits && back <= shape->rank; back++)
        fits = shape->dims[shape->rank - back] == 1 ||
               shape->dims[shape->rank - back] == whole->dims[whole->rank - back];
    return fits;
}

/* Notes in `dtypes` those of the arguments that are tensors. */
static bool read_arguments(const rk_trial *trial, rk_function_call *call, rk_dtypes *dtypes) {
    const rk_lowered *lowered = &trial->outcome->lowered;
    char *rest = rk_arena_string(trial->arena, call->row->arguments ? call->row->arguments : "0");
    for (int i = 0; i < call->function->arity; i++) {
        char *preset = strsep(&rest, " "), *name = strsep(&preset, "=");
        if (!name)
            return false;
        const rk_array *input = input_named(lowered, name);
        if (input ? !broadcasts_to(&input->shape, &call->result->shape)
                  : !read_number(trial->arena, rk_case_attr(&lowered->native, name), preset,
                                 &call->arguments[i]))
            return false;
        if (input) {
            call->arguments[i] = *input;
            *dtypes |= RK_ONLY(input->dtype);
        }
    }
    return true;
}

/* Integers alone become float32, where they become floats at all. */
static bool has_one_precision(const rk_function_call *call, rk_dtypes dtypes) {
    unsigned traits = call->function->traits;
    if (!(dtypes & (RK_FLOATS | RK_COMPLEX)))
        return call->result->dtype == RK_FLOAT32 && !(traits & RK_FUNCTION_ALGEBRAIC);
    for (rk_dtype dtype = 1; dtype < RK_DTYPE_END; dtype++)
        if (rk_dtype_in(dtype, dtypes & (RK_FLOATS | RK_COMPLEX)) && rk_dtype_part(dtype) != call->precision)
            return false;
    return (!call->is_complex || traits & RK_FUNCTION_COMPLEX) &&
           rk_dtype_in(call->result->dtype, RK_COMPLEX) ==
               (call->is_complex && !(traits & RK_FUNCTION_REAL_VALUED));
}

bool rk_read_function_call(const rk_trial *trial, rk_function_call *call) {
    const rk_case *native = &trial->outcome->lowered.native;
    const rk_function_operator *row = module ? first_row(trial->executor->catalog.plugin, native->op) : NULL;
    for (; row && row->applies; row = row_naming(row + 1, native->op)) {
        rk_call shown = rk_call_of_case(trial->arena, native);
        if (row->applies(&shown))
            break;
    }
    const rk_array *result = trial->outcome->outputs.items;
    if (!row || !trial->outcome->outputs.count || !rk_dtype_in(result->dtype, RK_FLOATS | RK_COMPLEX))
        return false;
    *call = (rk_function_call){.module = module,
                               .function = module->find(row->function),
                               .row = row,
                               .result = result,
                               .precision = rk_dtype_part(result->dtype)};
    rk_dtypes dtypes = 0;
    if (!read_arguments(trial, call, &dtypes))
        return false;
    call->is_complex = dtypes & RK_COMPLEX;
    return has_one_precision(call, dtypes);
}

rk_number rk_number_at(const rk_array *array, int64_t position) {
    if (!rk_dtype_in(array->dtype, RK_COMPLEX))
        return (rk_number){rk_array_real(array, position), 0};
    int64_t first = array->is_fill ? 0 : 2 * position;
    rk_dtype part = rk_dtype_part(array->dtype);
    return (rk_number){rk_load(part, array->values, first).real,
                       rk_load(part, array->values, first + 1).real};
}

static int64_t position_in(const rk_shape *shape, const rk_shape *whole, int64_t position) {
    int64_t own = 0, stride = 1;
    for (int back = 1; back <= shape->rank; back++) {
        int64_t extent = whole->dims[whole->rank - back];
        own += position % extent % shape->dims[shape->rank - back] * stride;
        stride *= shape->dims[shape->rank - back];
        position /= extent;
    }
    return own;
}

/* Half of the least normal number is a denormal, so that counts as one too. */
static bool survives(rk_dtype precision, double value) {
    double stored;
    rk_store(precision, &stored, 0, (rk_scalar){.real = value});
    return isnan(value) ||
           (rk_load(precision, &stored, 0).real == value && !rk_is_denormal(precision, value / 4));
}

bool rk_point_at(const rk_function_call *call, int64_t position, rk_point *point) {
    *point = (rk_point){.is_complex = call->is_complex};
    for (int i = 0; i < call->function->arity; i++) {
        const rk_array *array = &call->arguments[i];
        rk_number number = rk_number_at(array, position_in(&array->shape, &call->result->shape, position));
        point->arguments[i] = number;
        /* Rounding a parameter is part of an activation's error. */
        if (i > 0 && call->function->traits & RK_FUNCTION_ACTIVATION)
            continue;
        if (!survives(call->precision, number.real) || !survives(call->precision, number.imaginary) ||
            (rk_dtype_in(array->dtype, RK_INTEGERS) && fabs(number.real) >= 0x1p53))
            return false;
    }
    return true;
}
