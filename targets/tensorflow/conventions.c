/* What TensorFlow does its own way, and what it leaves undefined. */
#include "conventions.h"

#include <rankle/value.h>

#include <math.h>

static bool skips_vectors(rk_call *call) {
    bool v = true, uv = true;
    return rk_attr_flag(call, "compute_v", &v) != RK_OK || rk_attr_flag(call, "compute_uv", &uv) != RK_OK ||
           !v || !uv;
}

static bool has_unknown_interpolation(rk_call *call) {
    return rk_attr_word(call, "interpolation", "NEAREST BILINEAR", &(int){0}) != RK_OK;
}

static bool takes_halves(rk_call *call) {
    const rk_tensor *first = rk_input_at(call, 0);
    return first && rk_dtype_in(first->dtype, RK_ONLY(RK_FLOAT16) | RK_ONLY(RK_BFLOAT16));
}

static bool has_unknown_fill_mode(rk_call *call) {
    return rk_attr_word(call, "fill_mode", "CONSTANT REFLECT WRAP NEAREST", &(int){0}) != RK_OK;
}

/* An input is dense, or repeats one element. */
static double element_of(const rk_tensor *tensor, int64_t position) {
    int64_t stored = rk_tensor_is_contiguous(tensor) ? position : 0;
    return rk_scalar_to_real(tensor->dtype, rk_load(tensor->dtype, tensor->data, stored));
}

static bool leaves_range(const rk_tensor *tensor, double least, double most) {
    int64_t count = tensor && !rk_dtype_in(tensor->dtype, RK_COMPLEX) ? rk_shape_count(&tensor->shape) : 0;
    for (int64_t i = 0; i < count && (i == 0 || rk_tensor_is_contiguous(tensor)); i++)
        if (!(element_of(tensor, i) >= least && element_of(tensor, i) <= most))
            return true;
    return false;
}

static bool leaves_unit_range(rk_call *call) {
    return leaves_range(rk_input_at(call, 0), 0, 1);
}

static bool exceeds_one(rk_call *call) {
    return leaves_range(rk_input_at(call, 0), -1, 1);
}

static bool has_negative_colour(rk_call *call) {
    return leaves_range(rk_input_at(call, 0), 0, INFINITY);
}

typedef struct pool {
    rk_ints window, strides;
    int channel_axis;
} pool;

static bool read_pool(rk_call *call, pool *self) {
    int format = 0;
    *self = (pool){0};
    if (rk_attr_ints(call, "ksize", &self->window) != RK_OK ||
        rk_attr_ints(call, "strides", &self->strides) != RK_OK ||
        rk_attr_word(call, "data_format", "NHWC NDHWC NCHW NCDHW", &format) != RK_OK)
        return false;
    self->channel_axis = format < 2 ? self->window.count - 1 : 1;
    return self->window.count >= 2 && self->strides.count == self->window.count;
}

static bool pools_batch_or_channels(rk_call *call) {
    pool self;
    return read_pool(call, &self) &&
           (self.window.items[0] != 1 || self.strides.items[0] != 1 ||
            self.window.items[self.channel_axis] != 1 || self.strides.items[self.channel_axis] != 1);
}

static bool crops_too_much(rk_call *call) {
    const rk_tensor *input = rk_input_at(call, 0), *blocks = rk_input_at(call, 1),
                    *crops = rk_input_at(call, 2);
    int64_t axes = input && blocks && crops ? rk_shape_count(&blocks->shape) : 0;
    if (!axes || axes >= input->shape.rank || rk_shape_count(&crops->shape) != 2 * axes)
        return false;
    for (int64_t axis = 0; axis < axes; axis++)
        if (element_of(crops, 2 * axis) + element_of(crops, 2 * axis + 1) >
            (double)input->shape.dims[axis + 1] * element_of(blocks, axis))
            return true;
    return false;
}

/* Whether no average pool of `orig_input_shape` gives a result of the shape of `grad`. */
static bool fits_no_pool(rk_call *call) {
    const rk_tensor *grad = rk_input_at(call, 1);
    rk_ints image = {0};
    int is_same = 0;
    pool self;
    if (!grad || rk_read_ints(call, rk_input_at(call, 0), "shape", RK_ONLY(RK_INT32), &image) != RK_OK ||
        !read_pool(call, &self) || rk_attr_word(call, "padding", "VALID SAME", &is_same) != RK_OK ||
        image.count != grad->shape.rank || self.window.count != image.count || pools_batch_or_channels(call))
        return true;
    for (int axis = 0; axis < image.count; axis++) {
        int64_t extent = image.items[axis], size = self.window.items[axis], stride = self.strides.items[axis];
        if (extent < 0 || size < 1 || size > INT32_MAX || stride < 1 || stride > INT32_MAX ||
            grad->shape.dims[axis] != (extent - (is_same ? 1 : size) + stride) / stride)
            return true;
    }
    return false;
}

/* Below this, the worst error of a running sum in float32 is within what any long sum is allowed. */
static bool sums_long_gradient(rk_call *call) {
    const rk_tensor *gradient = rk_input_at(call, 1);
    return gradient && rk_shape_count(&gradient->shape) > 1 << 17;
}

/* Each decoder of images takes any of the formats. */
static bool reads_jpeg(rk_call *call) {
    const rk_tensor *bytes = rk_input_at(call, 0);
    return bytes && rk_shape_count(&bytes->shape) > 1 && element_of(bytes, 0) == 0xFF &&
           element_of(bytes, 1) == 0xD8;
}

static bool reads_broken_utf8(rk_call *call) {
    const rk_tensor *bytes = rk_input_at(call, 0);
    int64_t count = bytes ? rk_shape_count(&bytes->shape) : 0;
    return count && !rk_is_utf8((rk_string){bytes->data, rk_tensor_is_contiguous(bytes) ? (size_t)count : 1});
}

static const rk_library_exclusion exclusions[] = {
    {"unasked-vectors", "vectors that were not asked for are undefined", RK_STOPS_ALL, "*Eig *EigV2 *Svd",
     .applies = skips_vectors},
    {"interpolation", "the interpolation is none of those documented", RK_STOPS_ALL,
     "ImageProjectiveTransform*", .applies = has_unknown_interpolation, .is_invalid = true},
    {"fill-mode", "the fill mode is none of those documented", RK_STOPS_VALUES, "ImageProjectiveTransform*",
     .applies = has_unknown_fill_mode, .is_invalid = true},
    {"crops", "the crops may not exceed the extent", RK_STOPS_VALUES, "BatchToSpaceND",
     .applies = crops_too_much, .is_invalid = true},
    {"sigmoid-result", "y is the result of a sigmoid", RK_STOPS_RERUNS, "SigmoidGrad",
     .applies = leaves_unit_range, .is_invalid = true},
    {"tanh-result", "y is the result of a tanh", RK_STOPS_RERUNS, "TanhGrad", .applies = exceeds_one,
     .is_invalid = true},
    {"half-accumulator", "a sum is kept in half precision, and nothing better is promised", RK_STOPS_VALUES,
     "Sum Mean", takes_halves, .only_rounding = true},
    {"running-sum", "the default value's gradient is added up term by term, and nothing better is promised",
     RK_STOPS_VALUES, "*FillEmptyRowsGrad", sums_long_gradient, .only_rounding = true},
    {"jpeg", "JPEG leaves rounding, and how colours are upsampled, to the decoder", RK_STOPS_VALUES,
     "Decode*Jpeg DecodeImage DecodePng DecodeGif", .applies = reads_jpeg},
    {"regex-bytes", "a regular expression is defined on UTF-8 alone", RK_STOPS_VALUES, "*RegexFullMatch",
     .applies = reads_broken_utf8},
    {"colour-range", "colours are defined only between 0 and 1", RK_STOPS_VALUES, "HSVToRGB RGBToHSV",
     .applies = leaves_unit_range},
    {"negative-colour", "a colour is not negative", RK_STOPS_VALUES, "AdjustHue AdjustSaturation",
     .applies = has_negative_colour},
    {"pooled-axes", "an average is taken over spatial axes only", RK_STOPS_RERUNS, "AvgPool AvgPool3D",
     .applies = pools_batch_or_channels, .is_invalid = true},
    {"pool-gradient", "the gradient of a pool trusts its shape to fit a forward call", RK_STOPS_RERUNS,
     "AvgPool*Grad", .applies = fits_no_pool, .is_invalid = true},
    {0},
};

const rk_conventions rk_tf_conventions = {
    .style = {.channels_last = true,
              .window_pads = RK_PADS_BY_NAME,
              .pads_in_pairs = true,
              .scales_all_axes = true,
              .recurrent_weights = RK_WEIGHTS_JOINED},
    .classes =
        {
            [RK_CLASS_RANDOM] = "",
            [RK_CLASS_FRESH_MEMORY] = "Empty",
            [RK_CLASS_SCRATCH] = "FusedBatchNorm*",
            [RK_CLASS_RANKING] = "*TopK* ArgMax ArgMin Unique* NthElement *NonMaxSuppression* *MaxPool*",
            [RK_CLASS_LINEAR_ALGEBRA] = ("*MatMul* *Conv* !Convert* *Solve* *FFT* Einsum *Cholesky* *Eig "
                                         "*EigV2 Svd Qr Lu *Determinant "
                                         "*MatrixInverse MatrixExponential MatrixLogarithm MatrixSquareRoot"),
            [RK_CLASS_SCALING] =
                "*Scatter* !TensorList* *uantize* !*Resize* *Norm* !*Normal !*NormalV2 *BlockCell",
            [RK_CLASS_FACTORISATION] = "*Svd *Eig *EigV2 Qr Lu",
            [RK_CLASS_TIED_TO_DTYPE] = "Bitcast DebugNumericSummary* Stateless* RandomGammaGrad",
            [RK_CLASS_CHOLESKY] = "*Cholesky",
            [RK_CLASS_SCATTERING] = "*Scatter* !TensorList* *DynamicStitch",
            [RK_CLASS_ACCUMULATING] = ("*Sum *Mean *Prod Cum* *Backprop* *PoolGrad* *Pool3DGrad* BiasAddGrad "
                                       "*BatchNorm*Grad* LRNGrad "
                                       "*CellGrad BlockLSTMGrad* CholeskyGrad *Resize*Grad* "
                                       "ScaleAndTranslateGrad SparseSegment*Grad* "
                                       "MirrorPadGrad TileGrad QuantizeAndDequantizeV4Grad "
                                       "SparseFillEmptyRowsGrad RaggedFillEmptyRowsGrad"),
        },
    .exclusions = exclusions,
};
