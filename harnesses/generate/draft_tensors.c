/* Tensors from choices. A few choices fix the style and a seed; the seed gives the many values. */
#include "harnesses/generate/critical.h"

#include <math.h>

static rk_scalar integer_edge(rk_draft *draft, rk_dtype dtype) {
    switch (rk_choose(draft->choices, 6)) {
    case 0:
        return (rk_scalar){.uint = 0};
    case 1:
        return (rk_scalar){.sint = -1};
    case 2:
        return rk_scalar_lowest(dtype);
    case 3:
        return rk_scalar_highest(dtype);
    default:
        return (rk_scalar){.sint = rk_pick_edge(draft)};
    }
}

static rk_critical_family pick_family(rk_draft *draft) {
    return (rk_critical_family)rk_choose(draft->choices, RK_CRITICAL_FAMILIES);
}

rk_scalar rk_draw_edge(rk_draft *draft, rk_dtype dtype) {
    if (rk_one_in(draft, rk_dtype_in(dtype, RK_FLOATS | RK_COMPLEX) ? 3 : 6))
        return rk_draw_critical(draft, dtype, pick_family(draft));
    if (!rk_dtype_in(dtype, RK_FLOATS | RK_COMPLEX))
        return integer_edge(draft, dtype);
    double tiny = rk_dtype_tiny(dtype), huge = rk_dtype_huge(dtype);
    const double edges[] = {0,        NAN, NAN,        INFINITY, INFINITY, huge,  tiny,
                            tiny / 4, 1,   sqrt(huge), 100,      0x1p31,   0x1p63};
    double value = edges[rk_choose(draft->choices, RK_COUNT(edges))];
    return (rk_scalar){.real = rk_one_in(draft, 2) && !isnan(value) ? -value : value};
}

typedef enum style {
    COUNTING,
    SMALL,
    FRACTIONS,
    UNIT,
    WIDE,
    CLUSTERED,
    ONE_VALUE,
    ONE_EDGE,
    ALL_EDGES,
    CRITICAL
} style;

static rk_scalar styled_value(rk_draft *source, style chosen, rk_dtype dtype, int64_t position,
                              double centre) {
    bool real = rk_dtype_in(dtype, RK_FLOATS);
    if (chosen == ALL_EDGES)
        return rk_draw_edge(source, dtype);
    if (dtype == RK_BOOL)
        return (rk_scalar){.uint = rk_one_in(source, 2)};
    if (chosen == COUNTING)
        return rk_scalar_from_int(dtype, position % 100 + 1);
    if (chosen == CLUSTERED)
        return rk_scalar_from_real(dtype, centre + (double)rk_pick(source, 0, 7) / (real ? 8 : 1));
    if (chosen == WIDE && !real) {
        uint64_t bits = rk_choose(source->choices, UINT64_MAX);
        return (rk_scalar){.uint = bits % 2 ? bits : bits >> 56};
    }
    if (chosen == SMALL || !real)
        return rk_scalar_from_int(dtype,
                                  rk_pick(source, chosen == UNIT || rk_dtype_in(dtype, RK_UNSIGNED) ? 0 : -4,
                                          chosen == UNIT ? 1 : 6));
    double fraction = (double)rk_pick(source, 1, 4095) / 4096;
    if (chosen == WIDE)
        return (rk_scalar){.real = ldexp(fraction - 0.5, (int)rk_pick(source, -12, 12))};
    return (rk_scalar){.real = chosen == UNIT ? fraction : 8 * fraction - 4};
}

static double pick_centre(rk_draft *draft) {
    double centre = (double)rk_pick(draft, 512, 1023);
    centre = ldexp(centre, (int)rk_pick(draft, -6, 5));
    return rk_one_in(draft, 4) ? -centre : centre;
}

static rk_scalar one_value(rk_draft *draft, rk_dtype dtype) {
    if (rk_one_in(draft, 3))
        return rk_scalar_from_real(dtype, pick_centre(draft));
    return rk_scalar_from_int(dtype, (int64_t[]){1, 0, 2, 1, 3, -1}[rk_choose(draft->choices, 6)]);
}

/* All are of one family. Half of the complex ones lie on an axis, where branch cuts are. */
static void draw_critical_values(rk_draft *source, rk_array *array) {
    rk_critical_family family = pick_family(source);
    rk_dtype part = rk_dtype_part(array->dtype);
    int64_t width = part == array->dtype ? 1 : 2;
    for (int64_t i = 0, count = rk_array_count(array); i < count; i++) {
        for (int64_t k = 0; k < width; k++)
            rk_store(part, array->values, width * i + k, rk_draw_critical(source, part, family));
        if (width == 2 && rk_one_in(source, 2)) {
            int64_t which = rk_pick(source, 0, 1);
            rk_store(part, array->values, 2 * i + which,
                     (rk_scalar){.real = rk_one_in(source, 2) ? -0.0 : 0.0});
        }
    }
}

rk_array rk_draw_array(rk_draft *draft, rk_dtype dtype, rk_shape shape) {
    static const style styles[] = {COUNTING,  SMALL,     SMALL,    SMALL,    FRACTIONS, FRACTIONS,
                                   FRACTIONS, CRITICAL,  UNIT,     UNIT,     WIDE,      CLUSTERED,
                                   ONE_VALUE, ONE_VALUE, ONE_EDGE, ALL_EDGES};
    style chosen = styles[rk_choose(draft->choices, RK_COUNT(styles))];
    int64_t count = rk_shape_count(&shape);
    if (chosen == ONE_EDGE)
        return rk_array_filled(draft->arena, dtype, shape, rk_draw_edge(draft, dtype));
    if (chosen == ONE_VALUE || count < 0 || count > RK_DRAFT_ELEMENTS)
        return rk_array_filled(draft->arena, dtype, shape, one_value(draft, dtype));

    rk_choices seeded = rk_choices_of_seed(rk_choose(draft->choices, 1 << 16));
    rk_draft source = {.choices = &seeded};
    rk_array array = rk_array_new(draft->arena, dtype, shape);
    rk_dtype part = rk_dtype_part(dtype);
    int64_t parts = part == dtype ? count : 2 * count;
    double centre = chosen == CLUSTERED ? pick_centre(draft) : 0;
    if (chosen == CRITICAL && dtype != RK_BOOL)
        draw_critical_values(&source, &array);
    else
        for (int64_t i = 0; i < parts; i++)
            rk_store(part, array.values, i, styled_value(&source, chosen, part, i, centre));
    for (int edges = parts && rk_one_in(draft, 8) ? (int)rk_pick(draft, 1, 3) : 0; edges > 0; edges--) {
        int64_t position = parts - 1 - rk_pick(draft, 0, parts - 1);
        rk_store(part, array.values, position, rk_draw_edge(draft, part));
    }
    return array;
}

rk_array rk_draw_between(rk_draft *draft, rk_dtype dtype, rk_shape shape, int64_t least, int64_t most) {
    int64_t count = rk_shape_count(&shape);
    if (count < 0 || count > RK_DRAFT_ELEMENTS)
        return rk_array_filled(draft->arena, dtype, shape,
                               rk_scalar_from_int(dtype, rk_pick(draft, least, most)));
    /* A few values come straight from the choices, where byte mutation can reach each one. */
    rk_choices seeded = rk_choices_of_seed(count > 4 ? rk_choose(draft->choices, 1 << 16) : 0);
    rk_draft source = {.choices = count > 4 ? &seeded : draft->choices};
    rk_array array = rk_array_new(draft->arena, dtype, shape);
    for (int64_t i = 0; i < count; i++)
        rk_array_set(&array, i, rk_scalar_from_int(dtype, rk_pick(&source, least, most)));
    return array;
}

void rk_draw_layout(rk_draft *draft, rk_array *array) {
    enum { SHIFTED, REVERSED, CHANNELS_LAST, PERMUTED, STEPPED, PADDED, REPEATED, WAYS };
    uint64_t way = rk_choose(draft->choices, WAYS);
    int rank = array->shape.rank;
    int64_t count = rk_array_count(array), order[RK_MAX_RANK];
    if (count < 0 || count > RK_DRAFT_ELEMENTS)
        return;
    array->offset = way == SHIFTED || rk_one_in(draft, 4) ? rk_pick(draft, 1, 5) : 0;
    array->has_strides = way != SHIFTED && count > 0 && rank > 0;
    if (!array->has_strides)
        return;
    /* From the outermost axis in memory to the innermost. */
    for (int i = 0; i < rank; i++)
        order[i] = way == REVERSED ? rank - 1 - i : way == CHANNELS_LAST && i > 0 ? 1 + i % (rank - 1) : i;
    if (way == PERMUTED)
        rk_pick_order(draft, order, rank);
    int64_t special = rk_pick(draft, 0, rank - 1), stride = way == STEPPED ? rk_pick(draft, 2, 3) : 1;
    for (int i = rank - 1; i >= 0; i--) {
        bool repeats =
            way == REPEATED && i == special && (array->is_fill || array->shape.dims[order[i]] == 1);
        array->strides[order[i]] = repeats ? 0 : stride;
        stride *= repeats ? 1 : array->shape.dims[order[i]] + (way == PADDED && i == special);
    }
}

static rk_array *add(rk_draft *draft, rk_array array) {
    int64_t count = rk_array_count(&array);
    if (array.is_fill && count >= 0 && count <= RK_DRAFT_ELEMENTS)
        array = rk_array_unshared(draft->arena, &array);
    return rk_case_add_input(draft->arena, draft->item, &array);
}

rk_array *rk_add_array(rk_draft *draft, rk_dtype dtype, rk_shape shape) {
    return add(draft, rk_draw_array(draft, dtype, shape));
}

rk_array *rk_add_between(rk_draft *draft, rk_dtype dtype, rk_shape shape, int64_t least, int64_t most) {
    return add(draft, rk_draw_between(draft, dtype, shape, least, most));
}

rk_array *rk_add_ints(rk_draft *draft, rk_dtype dtype, rk_shape shape, const int64_t *values) {
    return add(draft, rk_array_of_ints(draft->arena, dtype, shape, values));
}

void rk_add_omitted(rk_draft *draft) {
    rk_case_add_input(draft->arena, draft->item, NULL);
}
