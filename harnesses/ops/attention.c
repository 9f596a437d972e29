#include "kernels/networks/attention.h"
#include "harnesses/families/attention_bounds.h"

enum { QUERY, KEY, VALUE, MASK, PAST_KEY, PAST_VALUE, LENGTHS };

typedef struct attention_sizes {
    int64_t batch, heads, key_heads, queries, keys, past, size, value_size;
} attention_sizes;

static attention_sizes pick_sizes(rk_draft *draft) {
    attention_sizes sizes = {.batch = rk_pick_extent(draft, 2)};
    sizes.key_heads = rk_pick_size(draft, 3);
    sizes.heads = sizes.key_heads * (rk_one_in(draft, 3) ? rk_pick(draft, 2, 3) : 1);
    sizes.queries = rk_pick_extent(draft, 9);
    sizes.keys = rk_one_in(draft, 3) ? sizes.queries : rk_pick_extent(draft, 17);
    sizes.size = rk_pick_size(draft, 33);
    sizes.value_size = rk_one_in(draft, 5) ? rk_pick_extent(draft, 17) : sizes.size;
    /* Fused kernels work through blocks of some tens of queries, and some hundreds of keys. */
    if (rk_one_in(draft, 32)) {
        sizes = (attention_sizes){.batch = 1, .heads = 1, .key_heads = 1};
        sizes.size = sizes.value_size = rk_pick(draft, 1, 3);
        sizes.queries = rk_pick(draft, 1, 70);
        sizes.keys = rk_pick(draft, 1, sizes.queries > 20 ? 140 : 600);
    }
    return sizes;
}

static void add_heads(rk_draft *draft, rk_dtype dtype, bool flat, rk_shape shape) {
    const int64_t *dims = shape.dims;
    rk_add_modest(draft, dtype, flat ? RK_SHAPE(dims[0], dims[2], dims[1] * dims[3]) : shape);
}

/* Gives the number of keys that it covers. */
static int64_t add_mask(rk_draft *draft, rk_dtype dtype, const attention_sizes *sizes) {
    int64_t covered = sizes->past + sizes->keys;
    if (covered > 2 && rk_one_in(draft, 10)) {
        rk_need_opset(draft, 24);
        covered = rk_pick(draft, 2, covered - 1);
    }
    rk_shape shape = rk_one_in(draft, 3)
                         ? RK_SHAPE(sizes->queries)
                         : rk_pick_broadcast(draft, &RK_SHAPE(sizes->batch, sizes->heads, sizes->queries));
    shape.dims[shape.rank++] = covered;
    bool is_bool = rk_one_in(draft, 2), hides = is_bool || rk_one_in(draft, 2);
    rk_array *mask =
        is_bool ? rk_add_between(draft, RK_BOOL, shape, 1, 1) : rk_add_modest(draft, dtype, shape);
    if (!hides || mask->is_fill)
        return covered;
    rk_array kept = rk_draw_between(draft, RK_UINT8, shape, 0, 3);
    double low = is_bool ? 0 : rk_one_in(draft, 4) ? -rk_dtype_huge(dtype) : -INFINITY;
    for (int64_t i = 0, count = rk_array_count(mask); i < count; i++)
        if (rk_array_int(&kept, i) == 0)
            rk_array_set(mask, i, rk_scalar_from_real(mask->dtype, low));
    return covered;
}

static void draw_attrs(rk_draft *draft) {
    rk_case *item = draft->item;
    if (rk_one_in(draft, 2))
        rk_case_set_int(draft->arena, item, "is_causal", !rk_one_in(draft, 4));
    if (rk_one_in(draft, 3))
        rk_case_set_real(draft->arena, item, "scale",
                         rk_one_in(draft, 4) ? rk_pick_real(draft) : (double)rk_pick(draft, 1, 16) / 8);
    if (rk_one_in(draft, 10))
        rk_case_set_real(draft->arena, item, "softcap", (double)rk_pick(draft, 0, 8) / 2);
    if (rk_one_in(draft, 16))
        rk_case_set_int(draft->arena, item, "softmax_precision", rk_pick_dtype(draft, RK_FLOATS));
    if (item->outputs == 4)
        rk_case_set_int(draft->arena, item, "qk_matmul_output_mode", rk_pick(draft, 0, RK_SCORES_WEIGHTS));
}

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_FLOATS), value_dtype = rk_one_in(draft, 32) ? RK_FLOAT32 : dtype;
    attention_sizes sizes = pick_sizes(draft);
    bool flat = rk_one_in(draft, 5), cached = rk_one_in(draft, 5);
    sizes.past = cached ? rk_pick_extent(draft, 5) : 0;
    add_heads(draft, dtype, flat, RK_SHAPE(sizes.batch, sizes.heads, sizes.queries, sizes.size));
    add_heads(draft, dtype, flat, RK_SHAPE(sizes.batch, sizes.key_heads, sizes.keys, sizes.size));
    add_heads(draft, value_dtype, flat, RK_SHAPE(sizes.batch, sizes.key_heads, sizes.keys, sizes.value_size));
    if (flat) {
        rk_case_set_int(draft->arena, draft->item, "q_num_heads", sizes.heads);
        rk_case_set_int(draft->arena, draft->item, "kv_num_heads", sizes.key_heads);
    }
    int64_t covered = rk_one_in(draft, 2) ? add_mask(draft, dtype, &sizes) : sizes.keys;
    draft->item->outputs = cached || rk_one_in(draft, 6) ? (size_t)rk_pick(draft, 3, 4) : 1;
    if (cached) {
        rk_omit_up_to(draft, PAST_KEY);
        rk_add_modest(draft, dtype, RK_SHAPE(sizes.batch, sizes.key_heads, sizes.past, sizes.size));
        rk_add_modest(draft, value_dtype,
                      RK_SHAPE(sizes.batch, sizes.key_heads, sizes.past, sizes.value_size));
    } else if (draft->item->outputs == 1 && rk_one_in(draft, 12)) {
        rk_need_opset(draft, 24);
        rk_omit_up_to(draft, LENGTHS);
        rk_add_between(draft, RK_INT64, RK_SHAPE(sizes.batch), 0, covered);
    }
    draw_attrs(draft);
}

static bool spoils_scores(const rk_array *mask) {
    for (int64_t i = 0, count = mask && rk_array_count(mask) ? rk_array_stored(mask) : 0; i < count; i++)
        if (!(rk_array_real(mask, i) < INFINITY))
            return true;
    return false;
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    RK_SCOPED_ARENA(arena);
    rk_call call = rk_call_of_case(&arena, item);
    rk_attention_plan plan;
    if (rk_attention_read(&call, &plan) != RK_OK)
        return "the case is invalid";
    for (size_t i = QUERY; i <= PAST_VALUE; i++)
        if (i != MASK && isinf(rk_largest_magnitude(rk_case_input(item, i))))
            return "an input is not finite";
    if (spoils_scores(rk_case_input(item, MASK)))
        return "the mask adds NaN or infinity, which another mask may or may not hide";
    if (rk_case_input(item, QUERY)->shape.rank == 4 &&
        (rk_case_attr(item, "q_num_heads") || rk_case_attr(item, "kv_num_heads")))
        return "the spec gives the numbers of heads a meaning only for inputs of rank 3";
    if (!(plan.scale >= 0 && plan.scale < INFINITY && plan.softcap >= 0 && plan.softcap < INFINITY))
        return "the scale or the cap is negative, or not finite";
    bool masked = plan.mask.dtype != RK_NO_DTYPE;
    if (masked && plan.mask.shape.dims[3] < plan.length &&
        (item->opset == 23 || plan.mask.shape.dims[3] == 1))
        return "the spec lets a short mask be both broadcast and padded, and pads only from opset 24";
    if (plan.softcap > 0 && (masked || plan.causal || plan.lengths))
        return "releases of the spec differ on whether the mask or the cap comes first";
    return plan.causal && plan.lengths ? "the spec does not say where the diagonal of a padded cache lies"
                                       : NULL;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *query = rk_case_input(home, QUERY), *key = rk_case_input(home, KEY),
                   *mask = rk_case_input(home, MASK);
    if (!query || !key || query->shape.rank != 4 || home->input_count > PAST_KEY ||
        rk_case_real(home, "softcap", 0) != 0)
        return false;
    rk_case_set_bool(arena, native, "is_causal", rk_case_int(home, "is_causal", 0));
    if (rk_case_attr(home, "scale"))
        rk_case_set_real(arena, native, "scale", rk_case_real(home, "scale", 1));
    if (key->shape.dims[1] != query->shape.dims[1])
        rk_case_set_bool(arena, native, "enable_gqa", true);
    return !mask || (mask->shape.rank > 0 && mask->shape.dims[mask->shape.rank - 1] == key->shape.dims[2]);
}

static bool to_aten_public(rk_arena *arena, const rk_case *home, rk_case *native) {
    return !(rk_case_input(home, MASK) && rk_case_int(home, "is_causal", 0)) && to_aten(arena, home, native);
}

/* The kernels behind the public operator get their masks from it as floats. */
static bool to_aten_kernel(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *mask = rk_case_input(home, MASK);
    return !(mask && mask->dtype == RK_BOOL) && to_aten(arena, home, native);
}

/* The public operator sends the flash kernel only tensors whose rows are dense, and it does not check. */
static bool to_aten_flash(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(native, arrays); i < count; i++)
        arrays[i]->has_strides &=
            arrays[i]->shape.rank > 0 && arrays[i]->strides[arrays[i]->shape.rank - 1] == 1;
    bool fits = to_aten_kernel(arena, home, native);
    rk_case_remove_attr(native, "enable_gqa");
    return fits;
}

const rk_operator rk_op_attention = {
    .name = "attention",
    .op = "onnx::Attention",
    .opsets = {23, 24},
    .generate = generate,
    .undefined = undefined,
    .tolerance = rk_tolerate_attention,
    .translations =
        (const rk_translation[]){
            {.op = "aten::scaled_dot_product_attention",
             .rewrite = to_aten_public,
             .arrange = rk_arrange_first_only},
            {.op = "aten::_scaled_dot_product_flash_attention_for_cpu",
             .rewrite = to_aten_flash,
             .arrange = rk_arrange_first_only},
            {.op = "aten::_scaled_dot_product_attention_math",
             .rewrite = to_aten_kernel,
             .arrange = rk_arrange_first_only},
            {0},
        },
};
