/* The value of one attribute in a geometry. */
#include "harnesses/generate/critical.h"
#include "harnesses/generate/geometry.h"
#include "harnesses/generate/kinds.h"

/* `usual`, as far as the schema allows it. */
static size_t allowed_length(const rk_attr_schema *attr, size_t usual) {
    int64_t length = (int64_t)(attr->length ? attr->length : usual);
    if (attr->flags & RK_BOUNDED && length < attr->minimum)
        length = attr->minimum;
    return attr->flags & RK_LIST ? (size_t)(length < RK_GEOMETRY_LIST ? length : RK_GEOMETRY_LIST) : 1;
}

static size_t usual_length(const rk_geometry *geometry, const rk_attr_schema *attr) {
    if (!(attr->flags & RK_LIST))
        return 1;
    return attr->preset && attr->preset->count ? attr->preset->count : (size_t)rk_pick(geometry->draft, 1, 3);
}

static size_t draw_ints(rk_geometry *geometry, const rk_attr_schema *attr, const rk_meaning *meaning,
                        int64_t *values) {
    bool is_list = attr->flags & RK_LIST;
    rk_integers list = rk_geometry_integers(geometry, meaning, is_list ? RK_WANT_LIST : RK_WANT_ONE);
    size_t count = allowed_length(attr, (size_t)list.count);
    for (size_t i = 0; i < count; i++)
        values[i] = list.count ? list.values[i % (size_t)list.count] : 1;
    if (is_list)
        return count;
    const rk_attr *preset = attr->preset;
    if (meaning->role < RK_ROLE_NUMBER && preset && preset->kind == RK_ATTR_INT && preset->count &&
        rk_one_in(geometry->draft, 3))
        values[0] = preset->ints[0];
    if (attr->flags & RK_BOUNDED && values[0] < attr->minimum)
        values[0] = attr->minimum;
    return 1;
}

static size_t draw_reals(const rk_geometry *geometry, const rk_attr_schema *attr, const rk_meaning *meaning,
                         double *values) {
    const rk_drawn_window *window = &geometry->window;
    bool scales = meaning->role == RK_ROLE_SCALES, whole = geometry->style->scales_all_axes;
    size_t count =
        allowed_length(attr, scales ? (size_t)window->rank + (whole ? 2 : 0) : usual_length(geometry, attr));
    for (size_t i = 0; i < count; i++) {
        bool spatial = !whole || ((int)i >= window->first_axis && (int)i < window->first_axis + window->rank);
        if (scales && !geometry->wild)
            values[i] = spatial ? 1 + (double)rk_pick(geometry->draft, 0, 3) / 2 : 1;
        else /* Lists of reals are mostly ranges and boundaries, which rise. */
            values[i] =
                (float)(rk_geometry_real(geometry, meaning) + (i && !geometry->wild ? values[i - 1] : 0));
    }
    return count;
}

static rk_dtype pick_attr_dtype(const rk_geometry *geometry, const rk_attr_schema *attr) {
    rk_dtypes allowed = attr->dtypes ? attr->dtypes : RK_ALL_DTYPES;
    return rk_dtype_in(geometry->dtype, allowed) && !rk_one_in(geometry->draft, 3)
               ? geometry->dtype
               : rk_pick_dtype(geometry->draft, allowed);
}

/* For an attribute that names a dtype, which may be one of strings or codes. */
static rk_value_kind pick_attr_kind(const rk_geometry *geometry, const rk_attr_schema *attr) {
    bool may_be_dense = attr->kinds & RK_VALUES(DENSE);
    if (!attr->kinds || geometry->draft->only_dense || (may_be_dense && !geometry->kind))
        return RK_VALUE_DENSE;
    if (rk_value_kind_in(geometry->kind, attr->kinds) && !rk_one_in(geometry->draft, 2))
        return geometry->kind;
    return may_be_dense && rk_one_in(geometry->draft, 2) ? RK_VALUE_DENSE
                                                         : rk_pick_kind(geometry->draft, attr->kinds);
}

/* An attribute that takes any number mostly gets the kind that the tensors hold. */
static rk_attr_type settle_number(const rk_geometry *geometry) {
    if (rk_one_in(geometry->draft, 16))
        return (rk_attr_type[]){RK_TYPE_BOOL, RK_TYPE_FLOAT}[rk_pick(geometry->draft, 0, 1)];
    return rk_dtype_in(geometry->dtype, RK_FLOATS | RK_COMPLEX) && !rk_one_in(geometry->draft, 3)
               ? RK_TYPE_FLOAT
               : RK_TYPE_INT;
}

static void set_tensor(const rk_geometry *geometry, const rk_attr_schema *attr) {
    rk_draft *draft = geometry->draft;
    rk_shape shape = rk_one_in(draft, 4) ? rk_pick_shape(draft, 0, 3) : RK_SHAPE(1);
    rk_array value = rk_draw_array(draft, pick_attr_dtype(geometry, attr), shape);
    rk_case_set_tensor(draft->arena, draft->item, attr->name, &value);
}

void rk_geometry_set_attr(rk_geometry *geometry, const rk_attr_schema *attr, const rk_meaning *meaning) {
    rk_draft *draft = geometry->draft;
    int64_t ints[RK_GEOMETRY_LIST] = {0};
    double reals[RK_GEOMETRY_LIST];
    const char *strings[RK_GEOMETRY_LIST];
    rk_attr value = {.name = attr->name, .kind = RK_ATTR_INT, .is_list = attr->flags & RK_LIST};
    rk_attr_type type = attr->type == RK_TYPE_NUMBER ? settle_number(geometry) : attr->type;
    if (attr->flags & RK_NULLABLE && !(attr->flags & RK_OPTIONAL) && rk_one_in(draft, 3)) {
        rk_case_set_none(draft->arena, draft->item, attr->name);
        return;
    }
    switch (type) {
    case RK_TYPE_TENSOR:
        set_tensor(geometry, attr);
        return;
    case RK_TYPE_SHAPE:
        value.is_list = true;
        value.count = draw_ints(geometry, &(rk_attr_schema){.flags = RK_LIST}, rk_meaning_of("shape"), ints);
        break;
    case RK_TYPE_INT:
        value.count = draw_ints(geometry, attr, meaning, ints);
        /* A number that joins the data may pass through a float on its way. */
        if (attr->type == RK_TYPE_NUMBER && rk_dtype_in(geometry->dtype, RK_INDICES) && rk_one_in(draft, 8))
            ints[0] = rk_draw_critical(draft, geometry->dtype, RK_THRESHOLDS).sint;
        break;
    case RK_TYPE_FLOAT:
        value.kind = RK_ATTR_FLOAT;
        value.count = draw_reals(geometry, attr, meaning, reals);
        break;
    default:
        value.kind = type == RK_TYPE_BOOL           ? RK_ATTR_BOOL
                     : type == RK_TYPE_DTYPE_NUMBER ? RK_ATTR_INT
                                                    : RK_ATTR_STRING;
        value.count = allowed_length(attr, usual_length(geometry, attr));
        for (size_t i = 0; i < value.count; i++) {
            rk_value_kind kind = pick_attr_kind(geometry, attr);
            if (kind) {
                ints[i] = rk_value_forms[kind].number;
                strings[i] = rk_value_dtype_name(kind);
            } else if (value.kind != RK_ATTR_STRING)
                ints[i] = type == RK_TYPE_BOOL ? (int64_t)rk_one_in(draft, 2)
                                               : (int64_t)pick_attr_dtype(geometry, attr);
            else if (type == RK_TYPE_STRING || attr->choices)
                strings[i] = rk_geometry_string(geometry, attr);
            else
                strings[i] = rk_dtype_name(pick_attr_dtype(geometry, attr));
        }
    }
    value.ints = value.kind == RK_ATTR_INT || value.kind == RK_ATTR_BOOL ? ints : NULL;
    value.floats = value.kind == RK_ATTR_FLOAT ? reals : NULL;
    value.strings = value.kind == RK_ATTR_STRING ? strings : NULL;
    rk_case_set(draft->arena, draft->item, value);
}
