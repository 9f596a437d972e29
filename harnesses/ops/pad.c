#include "harnesses/families/shape.h"

#include <string.h>

static bool has_mode(const rk_case *item, const char *mode) {
    return strcmp(rk_case_string(item, "mode", "constant"), mode) == 0;
}

/* Draws the pads of one axis, and changes `shape` to suit. */
static void pick_pads(rk_draft *draft, rk_shape *shape, int64_t axis, int64_t *before, int64_t *after) {
    int64_t *extent = &shape->dims[axis], *pads[] = {before, after}, kept = *extent,
            count = rk_shape_count(shape);
    bool constant = has_mode(draft->item, "constant"), skipped = rk_one_in(draft, 3);
    bool grows = count < RK_DRAFT_ELEMENTS / 16 && (constant || kept > 0);
    for (int end = 0; end < 2; end++) {
        int64_t pad = 0;
        if (!skipped && rk_one_in(draft, 8))
            pad = -rk_pick(draft, 0, constant ? kept : kept - 1);
        else if (!skipped && grows)
            pad = rk_one_in(draft, 8) ? rk_pick(draft, 0, 2 * kept + 1)
                                      : rk_pick(draft, 0, kept > 3 ? 3 : kept);
        kept += pad < 0 ? pad : 0;
        *extent += *pads[end] = pad;
    }
}

static void generate(rk_draft *draft) {
    rk_shape shape = rk_pick_shape(draft, 1, 6);
    rk_dtype dtype = rk_add_movable(draft, shape);
    if (!rk_one_in(draft, 4))
        rk_case_set_string(draft->arena, draft->item, "mode",
                           rk_pick_word(draft, "constant reflect edge wrap"));
    bool has_axes = rk_one_in(draft, 4);
    bool has_value = rk_one_in(draft, has_mode(draft->item, "constant") ? 2 : 8);
    rk_need_opset(draft, has_mode(draft->item, "wrap") ? 19 : has_axes ? 18 : dtype == RK_BOOL ? 13 : 11);
    int count = has_axes ? (int)rk_pick(draft, 1, shape.rank) : shape.rank;
    int64_t axes[RK_MAX_RANK], written[RK_MAX_RANK], pads[2 * RK_MAX_RANK];
    rk_draw_distinct_axes(draft, shape.rank, count, axes, written);
    /* The aten:: operators pad only the axes after the batch and the channels, except with a constant. */
    int64_t spared = rk_one_in(draft, 2) ? (shape.rank > 2 ? 2 : shape.rank - 1) : 0;
    for (int i = 0; i < count; i++) {
        int64_t axis = has_axes ? axes[i] : i;
        pads[i] = pads[count + i] = 0;
        if (axis >= spared)
            pick_pads(draft, &shape, axis, &pads[i], &pads[count + i]);
    }
    rk_add_ints(draft, RK_INT64, RK_SHAPE(2 * count), pads);
    if (has_value)
        rk_add_array(draft, dtype, RK_SCALAR_SHAPE);
    else if (has_axes)
        rk_add_omitted(draft);
    if (has_axes)
        rk_add_ints(draft, rk_pick_dtype(draft, RK_INDICES), RK_SHAPE(count), written);
}

/* The pad before and the pad after, for every axis in turn. */
static bool read_pairs(const rk_case *item, rk_ints *pairs) {
    rk_ints pads, axes;
    if (!rk_input_ints(item, 1, &pads) || !rk_input_axes(item, 3, pads.count / 2, &axes))
        return false;
    *pairs = (rk_ints){.count = 2 * rk_case_input(item, 0)->shape.rank};
    for (int i = 0; i < axes.count; i++) {
        pairs->items[2 * axes.items[i]] = pads.items[i];
        pairs->items[2 * axes.items[i] + 1] = pads.items[axes.count + i];
    }
    return true;
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    (void)reference;
    rk_ints pairs;
    int count =
        (has_mode(item, "reflect") || has_mode(item, "wrap")) && read_pairs(item, &pairs) ? pairs.count : 0;
    for (int i = 0; i < count; i++)
        if (pairs.items[i] < 0 && pairs.items[i ^ 1] > 0)
            return "the spec does not say whether removed items take part in the padding";
    return NULL;
}

static rk_array constant_of(rk_arena *arena, const rk_case *home) {
    const rk_array *value = rk_case_input(home, 2);
    return value ? *value : rk_array_new(arena, rk_case_input(home, 0)->dtype, RK_SCALAR_SHAPE);
}

static bool pass_paddings(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_ints pairs;
    if (!read_pairs(home, &pairs) || !rk_keep_inputs(native, 1))
        return false;
    rk_array paddings = rk_array_of_ints(arena, RK_INT64, RK_SHAPE(pairs.count / 2, 2), pairs.items);
    rk_case_add_input(arena, native, &paddings);
    return true;
}

static bool to_tf_constant(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (!has_mode(home, "constant") || !pass_paddings(arena, home, native))
        return false;
    rk_array value = constant_of(arena, home);
    rk_case_add_input(arena, native, &value);
    return true;
}

static bool to_tf_mirror(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_case_set_string(arena, native, "mode", "REFLECT");
    return has_mode(home, "reflect") && pass_paddings(arena, home, native);
}

/* An aten:: operator lists the pairs from the last axis, and may leave out up to `spared` unpadded axes at
 * the front. */
static bool pass_pad(rk_arena *arena, const rk_case *home, rk_case *native, int spared) {
    rk_ints pairs, pad = {0};
    if (!read_pairs(home, &pairs))
        return false;
    int first = 0;
    while (first < 2 * spared && first + 2 < pairs.count && !pairs.items[first] && !pairs.items[first + 1])
        first += 2;
    for (int i = pairs.count - 1; i >= first; i--)
        pad.items[pad.count++] = pairs.items[i ^ 1];
    return rk_pass_ints_as_attr(arena, native, "pad", &pad);
}

static bool to_aten_constant(rk_arena *arena, const rk_case *home, rk_case *native) {
    if (!has_mode(home, "constant") || !pass_pad(arena, home, native, 0))
        return false;
    rk_array value = constant_of(arena, home);
    return rk_pass_scalar_as_attr(arena, native, "value", &value);
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    const char *mode = has_mode(home, "reflect") ? "reflect"
                       : has_mode(home, "edge")  ? "replicate"
                                                 : "circular";
    rk_case_set_string(arena, native, "mode", mode);
    return !has_mode(home, "constant") && pass_pad(arena, home, native, 2);
}

const rk_operator rk_op_pad = {
    .name = "pad",
    .op = "onnx::Pad",
    .opsets = {11, 13, 18, 19},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = undefined,
    .translations =
        (const rk_translation[]){
            {.op = "tf::PadV2", .rewrite = to_tf_constant},
            {.op = "tf::MirrorPad", .rewrite = to_tf_mirror},
            {.op = "aten::constant_pad_nd", .rewrite = to_aten_constant},
            {.op = "aten::pad", .rewrite = to_aten},
            {0},
        },
};
