/* From doubles to balls and back, with as many bits as it takes to be sure of a double. */
#include "harnesses/oracles/references/arb/definition.h"

#include <string.h>

/* Beyond these powers of two, a double is 0 or infinite. */
enum { LEAST_EXPONENT = -1100, GREATEST_EXPONENT = 1030 };
enum { SURE_BITS = 58, FIRST_BITS = 80, MOST_SPECIAL_BITS = 320, MOST_BITS = 1280 };

static const rk_function *find(const char *name) {
    static const rk_definition *const tables[] = {rk_elementary_functions, rk_activation_functions,
                                                  rk_special_functions, rk_polynomials, NULL};
    for (const rk_definition *const *table = tables; *table; table++)
        for (const rk_definition *row = *table; row->function.name; row++)
            if (strcmp(row->function.name, name) == 0)
                return &row->function;
    return NULL;
}

static bool is_sure(const acb_t ball) {
    if (!acb_is_finite(ball))
        return false;
    mag_t most, least;
    mag_init(most);
    mag_init(least);
    acb_get_mag(most, ball);
    acb_get_mag_lower(least, ball);
    bool sure = acb_rel_accuracy_bits(ball) >= SURE_BITS || mag_cmp_2exp_si(most, LEAST_EXPONENT) < 0 ||
                mag_cmp_2exp_si(least, GREATEST_EXPONENT) > 0;
    mag_clear(most);
    mag_clear(least);
    return sure;
}

static rk_point_kind compute(const rk_definition *definition, const rk_point *point, rk_number *value) {
    bool is_special = definition->function.traits & RK_FUNCTION_SPECIAL;
    acb_ptr x = _acb_vec_init(RK_MOST_ARGUMENTS);
    for (int i = 0; i < RK_MOST_ARGUMENTS; i++)
        acb_set_d_d(x + i, point->arguments[i].real, point->arguments[i].imaginary);
    RK_BALL(y);
    bool sure = false;
    for (slong bits = FIRST_BITS; !sure && bits <= (is_special ? MOST_SPECIAL_BITS : MOST_BITS); bits *= 4) {
        definition->compute(y, x, bits);
        sure = is_sure(y);
    }
    _acb_vec_clear(x, RK_MOST_ARGUMENTS);
    if (!sure)
        return RK_POINT_OPEN;
    if (!point->is_complex && !arb_contains_zero(acb_imagref(y)))
        return is_special ? RK_POINT_OPEN : RK_POINT_UNREAL;
    value->real = arf_get_d(arb_midref(acb_realref(y)), ARF_RND_NEAR);
    value->imaginary = point->is_complex ? arf_get_d(arb_midref(acb_imagref(y)), ARF_RND_NEAR) : 0;
    return RK_POINT_REGULAR;
}

static rk_point_kind classify(const rk_definition *definition, const rk_point *point) {
    return definition->classify ? definition->classify(point) : RK_POINT_REGULAR;
}

/* The poles are in the last argument. Where the function has one sign beside one, the infinity has that sign;
 * and the C standard's functions must give it. */
static rk_point_kind approach_pole(const rk_definition *definition, const rk_point *point, rk_number *value) {
    int last = definition->function.arity - 1;
    double pole = rk_real_argument(point, last);
    bool seen[2] = {false, false};
    for (int side = -1; side <= 1 && !point->is_complex; side += 2) {
        rk_point beside = *point;
        beside.arguments[last].real += side * fmax(fabs(pole), 1) * 0x1p-40;
        if (classify(definition, &beside) == RK_POINT_REGULAR &&
            compute(definition, &beside, value) == RK_POINT_REGULAR)
            seen[value->real < 0] = true;
    }
    *value = (rk_number){seen[1] && !seen[0] ? -INFINITY : INFINITY, 0};
    bool is_negative_zero = pole == 0 && signbit(pole);
    return seen[0] != seen[1] && !is_negative_zero && !(definition->function.traits & RK_FUNCTION_SPECIAL)
               ? RK_POINT_REGULAR
               : RK_POINT_POLE;
}

static rk_point_kind evaluate(const rk_function *function, const rk_point *point, rk_number *value) {
    const rk_definition *definition = (const rk_definition *)function;
    *value = (rk_number){NAN, 0};
    rk_point_kind kind = classify(definition, point);
    if (kind == RK_POINT_POLE)
        return approach_pole(definition, point, value);
    return kind == RK_POINT_REGULAR ? compute(definition, point, value) : kind;
}

const rk_function_module rk_functions = {find, evaluate};
