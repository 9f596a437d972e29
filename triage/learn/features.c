#include "triage/learn/features.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_INPUTS = 16, MOST_MEMBERS = 3, MOST_ATTRS = 16, MOST_AXES = 5, MOST_VALUES = 6 };

typedef struct collector {
    rk_arena *arena;
    const rk_case *seed;
    const rk_sample *samples;
    size_t count;
    GArray *features;
} collector;

static void add(collector *to, rk_term term, rk_measure measure, unsigned likeness, double trust) {
    term.measure = measure;
    if (isnan(rk_term_value(&term, to->seed)))
        return;
    rk_feature feature = {term, likeness, trust, RK_NEW(to->arena, double, to->count)};
    for (size_t i = 0; i < to->count; i++)
        feature.values[i] = rk_term_value(&term, &to->samples[i].item);
    g_array_append_val(to->features, feature);
}

static void add_values(collector *to, rk_term term, const rk_array *array) {
    bool is_integer = rk_dtype_in(array->dtype, RK_INDICES), is_parameter = term.attr || is_integer;
    unsigned likeness = is_integer ? RK_LIKE_DIM | RK_LIKE_RANK : 0;
    double trust = is_parameter ? 0.95 : 0.7;
    add(to, term, RK_LEAST, likeness, trust);
    add(to, term, RK_GREATEST, likeness, trust);
    add(to, term, RK_MAGNITUDE, likeness, trust + 0.02);
    if (!is_integer)
        add(to, term, RK_NANS, 0, 0.8);
    int64_t count = rk_array_count(array);
    for (term.index = 0; is_parameter && count > 1 && count <= MOST_VALUES && term.index < count;
         term.index++)
        add(to, term, RK_VALUE, likeness & RK_LIKE_DIM, 0.8);
}

static void add_tensor(collector *to, rk_term term, const rk_array *array) {
    add(to, term, RK_RANK, RK_LIKE_RANK, 1);
    add(to, term, RK_DTYPE, RK_LIKE_DTYPE, 0.95);
    add(to, term, RK_COUNT, RK_LIKE_COUNT, 0.9);
    add(to, term, RK_STRIDED, 0, 0.9);
    add(to, term, RK_CONSTANT, 0, 0.9);
    add_values(to, term, array);
    int axes = MIN(array->shape.rank, MOST_AXES);
    for (term.index = -MIN(axes, 2); term.index < axes; term.index++)
        add(to, term, RK_DIM, RK_LIKE_DIM, 0.85);
    for (size_t i = 0; i < to->seed->attr_count; i++) {
        term.index_attr = to->seed->attrs[i].name;
        if (strcmp(term.index_attr, "axis") == 0 || strcmp(term.index_attr, "dim") == 0)
            add(to, term, RK_DIM, RK_LIKE_DIM, 0.9);
    }
}

static void add_attr(collector *to, const rk_attr *attr) {
    rk_term term = {.attr = attr->name};
    rk_array numbers = rk_attr_numbers(attr);
    add(to, term, RK_OMITTED, 0, 0.8);
    if (attr->is_list)
        add(to, term, RK_LENGTH, RK_LIKE_RANK, 0.95);
    if (attr->kind == RK_ATTR_STRING && attr->count && rk_is_quotable(attr->strings[0]))
        add(to, term, RK_WORD, 0, 0.9);
    if (numbers.dtype == RK_NO_DTYPE)
        return;
    if (!attr->is_list)
        add(to, term, RK_VALUE, attr->kind == RK_ATTR_INT ? RK_LIKE_DIM | RK_LIKE_RANK : 0, 0.98);
    add_values(to, term, &numbers);
}

GArray *rk_features_of(rk_arena *arena, const rk_case *seed, const rk_sample *samples, size_t count) {
    collector to = {arena, seed, samples, count, g_array_new(FALSE, FALSE, sizeof(rk_feature))};
    for (rk_measure measure = RK_INPUTS; measure < RK_OMITTED; measure++)
        add(&to, (rk_term){0}, measure, 0, 0.8);
    for (size_t i = 0; i < MIN(seed->input_count, MOST_INPUTS); i++) {
        const rk_input *input = &seed->inputs[i];
        add(&to, (rk_term){.input = i}, input->is_list ? RK_LENGTH : RK_OMITTED,
            input->is_list ? RK_LIKE_RANK : 0, 0.95);
        for (size_t k = 0; k < MIN(input->count, MOST_MEMBERS); k++)
            add_tensor(&to, (rk_term){.input = i, .member = k}, &input->items[k]);
    }
    for (size_t i = 0; i < MIN(seed->attr_count, MOST_ATTRS); i++)
        if (rk_is_quotable(seed->attrs[i].name))
            add_attr(&to, &seed->attrs[i]);
    return to.features;
}

bool rk_is_quotable(const char *word) {
    for (const char *at = word; *at; at++)
        if (!g_ascii_isprint(*at) || *at == '"')
            return false;
    return true;
}

void rk_term_print(const rk_term *term, GString *text) {
    g_string_append(text, rk_measure_name(term->measure));
    if (term->measure < RK_OMITTED)
        return;
    bool is_bare = term->attr && g_ascii_isalpha(*term->attr) &&
                   !term->attr[strspn(term->attr, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
    if (term->attr)
        g_string_append_printf(text, is_bare ? "(%s" : "(\"%s\"", term->attr);
    else
        g_string_append_printf(text, "(%zu", term->input);
    if (term->member)
        g_string_append_printf(text, "[%zu]", term->member);
    if (term->index_attr)
        g_string_append_printf(text, ", %s", term->index_attr);
    else if (term->measure == RK_DIM || term->index)
        g_string_append_printf(text, ", %" PRId64, term->index);
    g_string_append_c(text, ')');
}
