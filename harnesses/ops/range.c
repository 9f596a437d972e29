#include "harnesses/families/shape.h"

#include <math.h>

static void add_scalar(rk_draft *draft, rk_dtype dtype, rk_scalar value) {
    rk_array_set(rk_add_ints(draft, dtype, RK_SCALAR_SHAPE, &(int64_t){0}), 0, value);
}

static void add_integers(rk_draft *draft, rk_dtype dtype, int64_t steps) {
    int64_t reach = rk_one_in(draft, 4) ? rk_scalar_highest(dtype).sint / 2 : 20;
    int64_t start = rk_pick(draft, -reach, reach);
    int64_t delta = rk_pick(draft, 1, rk_one_in(draft, 4) ? reach / 300 : 5);
    int64_t span = steps * delta - rk_pick(draft, 0, delta - 1), sign = rk_one_in(draft, 3) ? -1 : 1;
    add_scalar(draft, dtype, (rk_scalar){.sint = start});
    add_scalar(draft, dtype, (rk_scalar){.sint = start + sign * span});
    add_scalar(draft, dtype, (rk_scalar){.sint = sign * delta});
}

static void add_reals(rk_draft *draft, rk_dtype dtype, int64_t steps) {
    double scale = rk_one_in(draft, 4) ? ldexp(1, (int)rk_pick(draft, -8, 4)) : 1;
    double start = (double)rk_pick(draft, -80, 80) / 8;
    double delta = (double)rk_pick(draft, 1, 24);
    delta /= rk_one_in(draft, 3) ? 10 : 4;
    delta *= rk_one_in(draft, 3) ? -1 : 1;
    double span = ((double)steps - (double)rk_pick(draft, 0, 3) / 4) * delta;
    add_scalar(draft, dtype, (rk_scalar){.real = start * scale});
    add_scalar(draft, dtype, (rk_scalar){.real = (start + span) * scale});
    add_scalar(draft, dtype, (rk_scalar){.real = delta * scale});
}

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_FLOATS | RK_INDICES | RK_ONLY(RK_INT16));
    int64_t steps = rk_one_in(draft, 16) ? -2 : rk_pick_extent(draft, 260);
    (rk_dtype_in(dtype, RK_FLOATS) ? add_reals : add_integers)(draft, dtype, steps);
    if (dtype != RK_FLOAT16 && dtype != RK_BFLOAT16)
        return;
    rk_need_opset(draft, 27);
    if (rk_one_in(draft, 2))
        rk_case_set_int(draft->arena, draft->item, "stash_type",
                        rk_one_in(draft, 2) ? RK_FLOAT64 : RK_FLOAT32);
}

static double argument(const rk_case *item, size_t index) {
    return rk_array_real(rk_case_input(item, index), 0);
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    rk_dtype dtype = reference->items[0].dtype;
    double start = argument(item, 0), limit = argument(item, 1), delta = argument(item, 2),
           span = limit - start;
    bool real = rk_dtype_in(dtype, RK_FLOATS);
    if (fabs(span) + fabs(delta) >= (real ? rk_dtype_huge(dtype) / 2 : (double)rk_scalar_highest(dtype).sint))
        return "an intermediate value may overflow";
    if (!real)
        return NULL;
    double steps = span / delta, values[] = {start, limit, delta, span, steps}, stored;
    for (size_t i = 0; i < RK_COUNT(values); i++)
        if (span != 0 && (values[i] != 0 || i == 4) && fabs(values[i]) < rk_dtype_tiny(dtype))
            return "the length depends on a denormal, which may be flushed";
    rk_store(dtype, &stored, 0, (rk_scalar){.real = span});
    bool exact = rk_load(dtype, &stored, 0).real == span && span + start == limit && limit - span == start &&
                 fma(round(steps), delta, -span) == 0 && steps * rk_dtype_epsilon(dtype) <= 1;
    bool close = steps > 0 && fabs(steps - round(steps)) <= 2 * rk_dtype_epsilon(dtype) * steps;
    return close && !exact ? "the length depends on how (limit - start) / delta is rounded" : NULL;
}

/* The spec's own function body adds delta again and again, and rounds each time. */
static void tolerance(rk_tolerance *query) {
    const rk_array *result = &query->reference->items[0];
    double *bounds = query->bounds.items[0].values, start = fabs(argument(query->item, 0));
    for (int64_t i = 0, count = rk_array_count(result); i < count; i++)
        bounds[i] =
            (double)(i + 1) * rk_dtype_epsilon(result->dtype) * (start + fabs(rk_array_real(result, i)));
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    static const char *const names[] = {"start", "end", "step"};
    for (size_t i = 0; i < RK_COUNT(names); i++)
        if (!rk_pass_scalar_as_attr(arena, native, names[i], rk_case_input(home, i)))
            return false;
    rk_case_set_string(arena, native, "dtype", rk_dtype_name(rk_case_input(home, 0)->dtype));
    return rk_keep_inputs(native, 0);
}

const rk_operator rk_op_range = {
    .name = "range",
    .op = "onnx::Range",
    .opsets = {11},
    .generate = generate,
    .undefined = undefined,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Range"},
            {.op = "aten::arange.start_step", .rewrite = to_aten},
            {0},
        },
};
