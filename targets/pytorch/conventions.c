/* What PyTorch does its own way, and what it leaves undefined. */
#include "conventions.h"

#include <rankle/names.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool takes_integers(rk_call *call) {
    const rk_tensor *first = rk_input_at(call, 0);
    return first && rk_dtype_in(first->dtype, RK_INTEGERS | RK_ONLY(RK_BOOL));
}

static const int64_t *integer_attr(const rk_call *call, const char *name) {
    for (const rk_attr *attr = call->attrs; attr < call->attrs + call->attr_count; attr++)
        if (strcmp(attr->name, name) == 0 && attr->count == 1 &&
            (attr->kind == RK_ATTR_INT || attr->kind == RK_ATTR_BOOL))
            return attr->ints;
    return NULL;
}

static bool is_none_of_three(const rk_call *call, const char *name) {
    const int64_t *choice = integer_attr(call, name);
    return choice && (*choice < 0 || *choice > 2);
}

static bool has_unknown_reduction(rk_call *call) {
    return is_none_of_three(call, "reduction");
}

static bool has_unknown_mode(rk_call *call) {
    return is_none_of_three(call, "interpolation_mode") || is_none_of_three(call, "padding_mode");
}

static bool misstates_extents(rk_call *call) {
    const rk_tensor *first = rk_input_at(call, 0);
    const int64_t *items = integer_attr(call, "N"), *channels = integer_attr(call, "C"),
                  *places = integer_attr(call, "HxW");
    return first && items && channels && places &&
           (double)*items * (double)*channels * (double)*places != (double)rk_shape_count(&first->shape);
}

/* The number of groups is the ratio of the input's channels to the weight's. */
static bool has_unfit_channels(rk_call *call) {
    const rk_tensor *input = rk_input_at(call, 0), *weight = rk_input_at(call, 1);
    if (!input || !weight || input->shape.rank < 4 || weight->shape.rank != input->shape.rank)
        return true;
    int64_t channels = input->shape.dims[1], each = weight->shape.dims[1];
    return channels != each && (input->shape.rank == 4 || !channels || !each || channels % each ||
                                weight->shape.dims[0] % (channels / each));
}

static bool misstates_kernel(rk_call *call) {
    const rk_tensor *weight = rk_input_at(call, 1);
    const rk_attr *size = rk_attr_find(call->attrs, call->attr_count, "kernel_size");
    if (!weight || !size || size->kind != RK_ATTR_INT)
        return false;
    return size->count + 2 != (size_t)weight->shape.rank ||
           memcmp(size->ints, weight->shape.dims + 2, size->count * sizeof *size->ints) != 0;
}

/* A tensor is dense, or repeats one element. */
static int64_t stored_in(const rk_tensor *tensor) {
    int64_t count = tensor ? rk_shape_count(&tensor->shape) : 0;
    return count && !rk_tensor_is_contiguous(tensor) ? 1 : count;
}

static bool has_nan(const rk_tensor *tensor) {
    int64_t count = tensor && rk_dtype_in(tensor->dtype, RK_FLOATS) ? stored_in(tensor) : 0;
    for (int64_t i = 0; i < count; i++)
        if (isnan(rk_load(tensor->dtype, tensor->data, i).real))
            return true;
    return false;
}

/* Input 0 is the incoming gradient. */
static bool differentiates_at_nan(rk_call *call) {
    return has_nan(rk_input_at(call, 1)) || has_nan(rk_input_at(call, 2));
}

static bool assumes_unique(rk_call *call) {
    const int64_t *assumes = integer_attr(call, "assume_unique");
    return assumes && *assumes;
}

static bool differ_in_shape(const rk_tensor *one, const rk_tensor *other) {
    return one && other && !rk_shape_equal(&one->shape, &other->shape);
}

static bool has_unfit_target(rk_call *call) {
    return differ_in_shape(rk_input_at(call, 0), rk_input_at(call, 1));
}

static bool has_unfit_target_after_gradient(rk_call *call) {
    return differ_in_shape(rk_input_at(call, 1), rk_input_at(call, 2));
}

static bool has_tolerance_beyond_batch(rk_call *call) {
    const rk_tensor *matrices = rk_input_at(call, 0);
    for (size_t i = 1; matrices && i < call->input_count; i++) {
        const rk_tensor *tolerance = rk_input_at(call, i);
        if (tolerance && tolerance->shape.rank > matrices->shape.rank - 2 &&
            rk_shape_count(&tolerance->shape) > 1)
            return true;
    }
    return false;
}

/* Whether float32 and float64 find other sources for some of `count` outputs, with either of the two
 * formulas. */
static bool sources_differ(double scale, double count) {
    enum { MOST_OUTPUTS = 1 << 20 };
    for (int halves = 0; halves < 2 * fmin(count, MOST_OUTPUTS); halves++)
        if (floorf((float)halves / 2 * (float)scale) != floor((double)halves / 2 * scale))
            return true;
    return count > MOST_OUTPUTS;
}

static double real_attr(const rk_call *call, const char *name, size_t item) {
    const rk_attr *attr = rk_attr_find(call->attrs, call->attr_count, name);
    if (!attr || !attr->count || (attr->kind != RK_ATTR_FLOAT && attr->kind != RK_ATTR_INT))
        return 0;
    item %= attr->count;
    return attr->kind == RK_ATTR_FLOAT ? attr->floats[item] : (double)attr->ints[item];
}

static bool samples_on_a_border(rk_call *call) {
    static const char *const names[] = {"scales_w", "scales_h", "scales_d"};
    const rk_tensor *image = rk_input_at(call, 0);
    for (int axis = 2; image && axis < image->shape.rank && image->shape.rank <= 5; axis++) {
        double size = (double)image->shape.dims[axis],
               count = real_attr(call, "output_size", (size_t)axis - 2);
        double factor = real_attr(call, "scale_factors", (size_t)axis - 2) + real_attr(call, "scales", 0) +
                        real_attr(call, names[image->shape.rank - 1 - axis], 0);
        count = count > 0 ? count : floor(size * factor);
        if (count > 0 && sources_differ(factor > 0 ? 1 / factor : size / count, count))
            return true;
    }
    return false;
}

/* The degree is the attribute n, or else the first input that is not x. */
static bool has_vast_degree(rk_call *call) {
    const double vast = 0x1p20;
    if (rk_attr_find(call->attrs, call->attr_count, "n"))
        return real_attr(call, "n", 0) >= vast;
    const rk_tensor *degrees = rk_input_at(call, !rk_attr_find(call->attrs, call->attr_count, "x"));
    for (int64_t i = 0, count = stored_in(degrees); i < count; i++)
        if (rk_scalar_to_real(degrees->dtype, rk_load(degrees->dtype, degrees->data, i)) >= vast)
            return true;
    return false;
}

static const rk_library_exclusion exclusions[] = {
    {"layout", "the result is about layout or identity", RK_STOPS_ALL,
     .operators =
         "*as_strided* slice_inverse stride sym_stride *storage_offset is_contiguous sym_is_contiguous "
         "is_set_to _version _debug_has_internal_overlap _has_same_storage_numel"},
    {"backward", "a gradient's helper trusts its arguments to fit a forward call", RK_STOPS_UNFOUNDED,
     .operators = "*_backward*", .unless_after_forward = true},
    {"integer-image", "an image of integers may be rounded and clamped after each axis", RK_STOPS_RERUNS,
     "*upsample_bicubic2d *upsample_*_aa", .applies = takes_integers},
    {"rounded-image", "no rounding is named for a value halfway between two integers", RK_STOPS_RERUNS,
     "upsample_linear1d upsample_bilinear2d upsample_trilinear3d", .applies = takes_integers,
     .only_rounding = true},
    {"reduction", "the reduction is none of those documented", RK_STOPS_VALUES,
     "*_loss* *cross_entropy* kl_div", .applies = has_unknown_reduction, .is_invalid = true},
    {"target-shape", "the target must have the input's shape, which only the Python function checks",
     RK_STOPS_VALUES, "binary_cross_entropy binary_cross_entropy_with_logits", .applies = has_unfit_target,
     .is_invalid = true},
    {"target-shape-backward", "the target must have the input's shape, as in the forward call",
     RK_STOPS_VALUES, "binary_cross_entropy_backward", .applies = has_unfit_target_after_gradient,
     .is_invalid = true},
    {"sampling-mode", "the mode is none of those documented", RK_STOPS_VALUES, "*grid_sampler*",
     .applies = has_unknown_mode, .is_invalid = true},
    {"stated-extents", "the caller promises that N, C and HxW are the input's", RK_STOPS_VALUES,
     "native_group_norm native_group_norm_backward", .applies = misstates_extents, .is_invalid = true},
    {"unfit-channels", "only the public convolution checks that the weight fits the input", RK_STOPS_RERUNS,
     "slow_conv3d slow_conv3d_forward thnn_conv2d _slow_conv2d_forward", .applies = has_unfit_channels,
     .is_invalid = true},
    {"stated-kernel", "the caller promises that kernel_size is the weight's", RK_STOPS_RERUNS,
     "thnn_conv2d _slow_conv2d_forward slow_conv*", .applies = misstates_kernel, .is_invalid = true},
    {"gradient-at-nan", "the notes on autograd call the gradient at a NaN arbitrary", RK_STOPS_RERUNS,
     "*_backward*", .applies = differentiates_at_nan},
    {"tolerance-shape", "a tolerance has no more axes than the batch of matrices", RK_STOPS_RERUNS,
     "linalg_matrix_rank", .applies = has_tolerance_beyond_batch},
    {"pixel-border", "a source position on the border of two pixels may round to either", RK_STOPS_RERUNS,
     "*upsample_nearest* !*_backward", .applies = samples_on_a_border},
    {"vast-degree", "the angle is multiplied by the degree, which leaves a float32 no digit", RK_STOPS_RERUNS,
     "*chebyshev*", .applies = has_vast_degree},
    {"packed-weights", "the layout of packed weights depends on the instruction set", RK_STOPS_RERUNS,
     .operators = "_dyn_quant_matmul_4bit _weight_int4pack_mm_for_cpu"},
    {"assumed-unique", "the caller promises that no value repeats", RK_STOPS_VALUES, "isin",
     .applies = assumes_unique},
    {0},
};

/* An absent attribute has the value `preset`, and None is not zero. */
static bool is_zero(const rk_call *call, const char *name, double preset) {
    for (const rk_attr *attr = call->attrs; attr < call->attrs + call->attr_count; attr++)
        if (strcmp(attr->name, name) == 0)
            return attr->count == 1 &&
                   (attr->kind == RK_ATTR_FLOAT                               ? attr->floats[0] == 0
                    : attr->kind == RK_ATTR_INT || attr->kind == RK_ATTR_BOOL ? attr->ints[0] == 0
                                                                              : false);
    return preset == 0;
}

static bool draws_nothing(const char *op, rk_call *call) {
    static const struct {
        const char *operators, *attribute;
        double preset;
    } switches[] = {
        {"*scaled_dot_product_*attention*", "dropout_p", 0},
        {"*dropout *dropout_", "p", 1},
        {"*dropout *dropout_ lstm gru rnn_tanh rnn_relu", "train", 1},
        {"lstm gru rnn_tanh rnn_relu", "dropout", 1},
        {"rrelu rrelu_", "training", 0},
    };
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        if (rk_operator_in(switches[i].operators, op) &&
            is_zero(call, switches[i].attribute, switches[i].preset))
            return true;
    return false;
}

/* CONDITION INTERNAL ASSERT FAILED at "FOLDER/FILE":LINE, please report a bug to PyTorch. */
static bool admits_bug(const char *message, rk_admission *admission) {
    static const char words[] = "INTERNAL ASSERT FAILED";
    const char *found = strstr(message, words), *path = found ? strchr(found, '"') : NULL;
    if (!path)
        return false;
    const char *end = path + 1 + strcspn(path + 1, "\""), *file = end;
    while (file > path + 1 && file[-1] != '/')
        file--;
    snprintf(admission->place, sizeof admission->place, "%.*s", (int)(end - file), file);
    snprintf(admission->detail, sizeof admission->detail, "%.*s", (int)(found + strlen(words) - message),
             message);
    return true;
}

const rk_conventions rk_torch_conventions = {
    .style = {.pads_from_last_axis = true},
    .classes =
        {
            [RK_CLASS_RANDOM] = "",
            [RK_CLASS_FRESH_MEMORY] = "empty empty_* new_empty* resize resize_as _resize_output",
            [RK_CLASS_SCRATCH] = "mkldnn_rnn_layer *ctc_loss *embedding_bag _embedding_bag_forward_only",
            [RK_CLASS_RANKING] =
                ("sort argsort msort searchsorted topk kthvalue *median mode argmax argmin *unique* "
                 "*quantile *max_pool* !*max_pool*_backward"),
            [RK_CLASS_LINEAR_ALGEBRA] =
                ("*linalg_* !linalg_diagonal *mm *mv *dot *matmul* linear bilinear _trilinear einsum addr "
                 "*conv* !_convert_* "
                 "*cholesky* *_solve inverse pinverse *det lu_* _lu_* qr geqrf orgqr ormqr svd matrix_* "
                 "!matrix_H "
                 "*attention* *fft_* !fft_*shift !fft_*freq lstm gru rnn_tanh rnn_relu"),
            [RK_CLASS_SCALING] = "scatter scatter_add scatter_reduce *quantize* *norm *dist *_distance",
            [RK_CLASS_FACTORISATION] = ("*svd *linalg_eig* *symeig qr linalg_qr geqrf *lu_factor* linalg_lu "
                                        "_lu_with_info *ldl_* *lstsq"),
            [RK_CLASS_CHOLESKY] = "",
            [RK_CLASS_SCATTERING] = "scatter *index_put* index_copy put max_unpool*",
            [RK_CLASS_ACCUMULATING] = ("*sum *mean prod cumprod *trapezoid trapz index_add index_reduce "
                                       "scatter_add scatter_reduce *_loss* *norm *dist *_distance hist* std* "
                                       "var* cov corrcoef cosine_similarity"),
            [RK_CLASS_TIED_TO_DTYPE] = "view view_copy *rms_norm linalg_pinv linalg_matrix_rank histogram*",
            [RK_CLASS_TIED_TO_STORAGE] = ("sparse_dim dense_dim _nnz _dimI _dimV is_coalesced equal fill "
                                          "is_floating_point is_signed result_type"),
        },
    .exclusions = exclusions,
    .draws_nothing = draws_nothing,
    .admits_bug = admits_bug,
    .may_overflow = true, /* "Extremal values", in its notes on numerical accuracy */
};
