/* Native operators that mean what a translation's own operator does, for all of its calls or for some. */
#include "harnesses/families/networks.h"
#include "harnesses/translation.h"

static bool rename_attr(rk_arena *arena, rk_case *native, const char *from, const char *to) {
    if (!rk_case_attr(native, from))
        return false;
    rk_attr attr = *rk_case_attr(native, from);
    attr.name = to;
    rk_case_remove_attr(native, from);
    rk_case_set(arena, native, attr);
    return true;
}

static bool has_word(const rk_case *native, const char *name, const char *word) {
    return strcmp(rk_case_string(native, name, ""), word) == 0;
}

static int rank_of(const rk_case *native, size_t index) {
    return rk_case_input(native, index) ? rk_case_input(native, index)->shape.rank : -1;
}

static bool to_tile(rk_arena *arena, rk_case *native) {
    return rename_attr(arena, native, "repeats", "dims");
}

static bool to_split(rk_arena *arena, rk_case *native) {
    return rename_attr(arena, native, "split_sizes", "split_size");
}

static bool to_sized(rk_arena *arena, rk_case *native) {
    return rename_attr(arena, native, "shape", "size");
}

static bool to_softmax_kernel(rk_arena *arena, rk_case *native) {
    rk_case_set_bool(arena, native, "half_to_float", false);
    return true;
}

static bool to_scatter_add(rk_arena *arena, rk_case *native) {
    (void)arena;
    bool adds = has_word(native, "reduce", "sum");
    rk_case_remove_attr(native, "reduce");
    return adds;
}

static bool to_native_batch_norm(rk_arena *arena, rk_case *native) {
    (void)arena;
    rk_case_remove_attr(native, "cudnn_enabled");
    return true;
}

static bool to_bmm(rk_arena *arena, rk_case *native) {
    (void)arena;
    return rank_of(native, 0) == 3 && rank_of(native, 1) == 3 &&
           rk_case_input(native, 0)->shape.dims[0] == rk_case_input(native, 1)->shape.dims[0];
}

static bool to_mv(rk_arena *arena, rk_case *native) {
    (void)arena;
    return rank_of(native, 0) == 2 && rank_of(native, 1) == 1;
}

static bool to_dot(rk_arena *arena, rk_case *native) {
    (void)arena;
    return rank_of(native, 0) == 1 && rank_of(native, 1) == 1;
}

static bool to_convolution_by_rank(rk_arena *arena, rk_case *native) {
    (void)arena;
    bool transposed = strstr(native->op, "transpose") != NULL,
         fits = transposed == (rk_case_int(native, "transposed", 0) != 0);
    rk_case_remove_attr(native, "transposed");
    if (!transposed)
        rk_case_remove_attr(native, "output_padding");
    return fits && rank_of(native, 0) == rk_spatial_rank_of(native->op) + 2;
}

static bool to_pad_by_rank(rk_arena *arena, rk_case *native) {
    const rk_attr *pad = rk_case_attr(native, "pad");
    bool fits = has_word(native, "mode", strstr(native->op, "reflection") ? "reflect" : "replicate") && pad &&
                pad->count == 2 * (size_t)rk_spatial_rank_of(native->op);
    rk_case_remove_attr(native, "mode");
    return fits && rename_attr(arena, native, "pad", "padding");
}

static bool to_circular_pad(rk_arena *arena, rk_case *native) {
    (void)arena;
    bool wraps = has_word(native, "mode", "circular");
    rk_case_remove_attr(native, "mode");
    return wraps;
}

static bool to_zero_pad(rk_arena *arena, rk_case *native) {
    (void)arena;
    const rk_array *value = rk_case_input(native, 2);
    return value && rk_array_count(value) == 1 && rk_array_real(value, 0) == 0 && rk_keep_inputs(native, 2);
}

static bool name_result_dtype(rk_arena *arena, rk_case *native) {
    const rk_array *first = rk_case_input(native, 0);
    if (first)
        rk_case_set_string(arena, native, "Tout", rk_dtype_name(first->dtype));
    return first != NULL;
}

const rk_synonym rk_synonyms[] = {
    {"aten::_to_copy", "aten::to.dtype", NULL},
    {"aten::abs", "aten::absolute", NULL},
    {"aten::batch_norm", "aten::native_batch_norm", to_native_batch_norm},
    {"aten::cat", "aten::concat", NULL},
    {"aten::cat", "aten::concatenate", NULL},
    {"aten::clamp.Tensor", "aten::clip.Tensor", NULL},
    {"aten::constant_pad_nd", "aten::pad", NULL},
    {"aten::convolution", "aten::conv1d", to_convolution_by_rank},
    {"aten::convolution", "aten::conv2d", to_convolution_by_rank},
    {"aten::convolution", "aten::conv3d", to_convolution_by_rank},
    {"aten::convolution", "aten::conv_transpose1d", to_convolution_by_rank},
    {"aten::convolution", "aten::conv_transpose2d.input", to_convolution_by_rank},
    {"aten::convolution", "aten::conv_transpose3d.input", to_convolution_by_rank},
    {"aten::div.Tensor", "aten::divide.Tensor", NULL},
    {"aten::div.Tensor", "aten::true_divide.Tensor", NULL},
    {"aten::div.Tensor_mode", "aten::divide.Tensor_mode", NULL},
    {"aten::erf", "aten::special_erf", NULL},
    {"aten::expand", "aten::broadcast_to", NULL},
    {"aten::expand", "aten::expand_copy", NULL},
    {"aten::log_softmax.int", "aten::_log_softmax", to_softmax_kernel},
    {"aten::log_softmax.int", "aten::special_log_softmax", NULL},
    {"aten::logsumexp", "aten::special_logsumexp", NULL},
    {"aten::lt.Tensor", "aten::less.Tensor", NULL},
    {"aten::matmul", "aten::bmm", to_bmm},
    {"aten::matmul", "aten::dot", to_dot},
    {"aten::matmul", "aten::linalg_matmul", NULL},
    {"aten::matmul", "aten::mv", to_mv},
    {"aten::maximum", "aten::max.other", NULL},
    {"aten::minimum", "aten::min.other", NULL},
    {"aten::mul.Tensor", "aten::multiply.Tensor", NULL},
    {"aten::native_layer_norm", "aten::layer_norm", NULL},
    {"aten::neg", "aten::negative", NULL},
    {"aten::pad", "aten::_pad_circular", to_circular_pad},
    {"aten::pad", "aten::reflection_pad1d", to_pad_by_rank},
    {"aten::pad", "aten::reflection_pad2d", to_pad_by_rank},
    {"aten::pad", "aten::reflection_pad3d", to_pad_by_rank},
    {"aten::pad", "aten::replication_pad1d", to_pad_by_rank},
    {"aten::pad", "aten::replication_pad2d", to_pad_by_rank},
    {"aten::pad", "aten::replication_pad3d", to_pad_by_rank},
    {"aten::permute", "aten::permute_copy", NULL},
    {"aten::repeat", "aten::tile", to_tile},
    {"aten::reshape", "aten::_reshape_copy", to_sized},
    {"aten::round", "aten::special_round", NULL},
    {"aten::scatter_reduce.two", "aten::scatter_add", to_scatter_add},
    {"aten::sigmoid", "aten::special_expit", NULL},
    {"aten::sign", "aten::sgn", NULL},
    {"aten::slice.Tensor", "aten::slice_copy.Tensor", NULL},
    {"aten::softmax.int", "aten::_softmax", to_softmax_kernel},
    {"aten::softmax.int", "aten::special_softmax", NULL},
    {"aten::split_with_sizes", "aten::split.sizes", to_split},
    {"aten::split_with_sizes", "aten::split_with_sizes_copy", NULL},
    {"aten::split_with_sizes", "aten::unsafe_split_with_sizes", NULL},
    {"aten::sub.Tensor", "aten::subtract.Tensor", NULL},
    {"aten::upsample_bicubic2d", "aten::upsample_bicubic2d.vec", NULL},
    {"aten::upsample_bilinear2d", "aten::upsample_bilinear2d.vec", NULL},
    {"aten::upsample_linear1d", "aten::upsample_linear1d.vec", NULL},
    {"aten::upsample_nearest1d", "aten::upsample_nearest1d.vec", NULL},
    {"aten::upsample_nearest2d", "aten::upsample_nearest2d.vec", NULL},
    {"aten::upsample_nearest3d", "aten::upsample_nearest3d.vec", NULL},
    {"aten::upsample_trilinear3d", "aten::upsample_trilinear3d.vec", NULL},
    {"tf::AddV2", "tf::Add", NULL},
    {"tf::BatchMatMulV2", "tf::BatchMatMulV3", name_result_dtype},
    {"tf::PadV2", "tf::Pad", to_zero_pad},
    {"tf::RealDiv", "tf::Div", NULL},
    {"tf::Round", "tf::Rint", NULL},
    {"tf::Transpose", "tf::ConjugateTranspose", NULL},
    {"tf::TruncateMod", "tf::Mod", NULL},
    {0},
};
