#include "harnesses/families/layers.h"

enum { X, COSINES, SINES, POSITIONS };

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_FLOATS & ~RK_ONLY(RK_FLOAT64));
    int64_t batch = rk_pick_extent(draft, 2), heads = rk_pick_size(draft, 3),
            steps = rk_pick_extent(draft, 5), pairs = rk_pick_size(draft, 33);
    bool flat = rk_one_in(draft, 2), indexed = !rk_one_in(draft, 3);
    rk_add_array(draft, dtype,
                 flat ? RK_SHAPE(batch, steps, heads * 2 * pairs) : RK_SHAPE(batch, heads, steps, 2 * pairs));
    if (rk_one_in(draft, 3)) {
        pairs = rk_pick(draft, 1, pairs);
        rk_case_set_int(draft->arena, draft->item, "rotary_embedding_dim", 2 * pairs);
    }
    if (flat || rk_case_attr(draft->item, "rotary_embedding_dim"))
        rk_case_set_int(draft->arena, draft->item, "num_heads", heads);
    rk_maybe_set_flag(draft, "interleaved");
    int64_t known = rk_pick(draft, steps ? steps : 1, 8);
    for (int i = COSINES; i <= SINES; i++)
        rk_add_modest(draft, dtype, indexed ? RK_SHAPE(known, pairs) : RK_SHAPE(batch, steps, pairs));
    if (indexed)
        rk_add_between(draft, RK_INT64, RK_SHAPE(batch, steps), 0, known - 1);
}

/* The results with every operand's magnitude, and the sines' given that `sign`. NULL if over budget. */
static const rk_array *turn_magnitudes(rk_tolerance *query, double sign) {
    rk_case item = rk_case_copy(query->arena, query->item);
    for (size_t input = X; input <= SINES; input++) {
        rk_array *array = rk_case_input(&item, input);
        *array = rk_array_unshared(query->arena, array);
        for (int64_t i = 0, count = rk_array_count(array); i < count; i++)
            rk_array_set(array, i,
                         (rk_scalar){.real = copysign(rk_array_real(array, i), input == SINES ? sign : 1)});
    }
    rk_arrays outputs;
    return rk_reference_run(query->arena, &item, 0, &outputs, NULL) == RK_OK ? outputs.items : NULL;
}

/* One feature of a pair adds its two products, and the other subtracts them: so one sign gives each its size.
 */
static void tolerance(rk_tolerance *query) {
    const rk_array *one = turn_magnitudes(query, 1), *other = turn_magnitudes(query, -1);
    rk_dtype dtype = query->reference->items->dtype;
    double *bounds = query->bounds.items->values, flushed = 0;
    for (size_t input = X; input <= SINES; input++)
        flushed += 2 * rk_dtype_tiny(dtype == RK_FLOAT16 ? RK_FLOAT32 : dtype) *
                   rk_largest_magnitude(rk_case_input(query->item, input));
    for (int64_t i = 0, count = rk_array_count(query->bounds.items); i < count; i++) {
        double size = one && other ? fmax(rk_array_real(one, i), rk_array_real(other, i)) : INFINITY;
        bounds[i] = rk_sum_error(dtype, size, 2, 0) + flushed;
    }
}

/* There the positions come second, and a lone one is where a run of them starts. */
static bool to_contrib(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (home->input_count != POSITIONS + 1 || !rk_case_input(home, POSITIONS) ||
        rk_case_input(home, POSITIONS)->shape.rank != 2)
        return false;
    rk_input positions = native->inputs[POSITIONS];
    memmove(&native->inputs[SINES], &native->inputs[COSINES], 2 * sizeof positions);
    native->inputs[COSINES] = positions;
    rk_case_set_int(arena, native, "interleaved", rk_case_int(home, "interleaved", 0));
    rk_case_set_int(arena, native, "num_heads", rk_case_int(home, "num_heads", 0));
    rk_case_set_int(arena, native, "rotary_embedding_dim", rk_case_int(home, "rotary_embedding_dim", 0));
    return true;
}

const rk_operator rk_op_rotary_embedding = {
    .name = "rotary_embedding",
    .op = "onnx::RotaryEmbedding",
    .opsets = {23},
    .generate = generate,
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "com.microsoft::RotaryEmbedding", .rewrite = to_contrib},
            {0},
        },
};
