#include "harnesses/oracles/exclusions.h"

#include "harnesses/oracles/hazards.h"
#include "harnesses/oracles/transformations.h"

#include <math.h>
#include <string.h>

enum {
    ALL = RK_ALL_ORACLES,
    UNASKED = RK_ALL_ORACLES & ~RK_ORACLE_EXPECTED,
    VALUES = UNASKED & ~RK_ORACLE_POISON,
    TWO_RUNS = RK_ORACLE_TRANSFORM | RK_ORACLE_AGAINST,
    NO_REFERENCE = TWO_RUNS | RK_ORACLE_POISON,
};

static const rk_case *call_of(const rk_trial *trial) {
    return &trial->outcome->lowered.native;
}

static bool takes(const rk_trial *trial, rk_dtypes dtypes) {
    const rk_array *first = rk_case_input(call_of(trial), 0);
    return first && rk_dtype_in(first->dtype, dtypes);
}

static bool takes_integers(const rk_trial *trial) {
    return takes(trial, RK_INTEGERS | RK_ONLY(RK_BOOL));
}

static bool takes_halves(const rk_trial *trial) {
    return takes(trial, RK_ONLY(RK_FLOAT16) | RK_ONLY(RK_BFLOAT16));
}

static bool is_wide_integer_fmod(const rk_trial *trial) {
    return rk_case_int(call_of(trial), "fmod", 0) && takes(trial, RK_ONLY(RK_INT64) | RK_ONLY(RK_UINT64));
}

static bool reduces_nothing_before_13(const rk_trial *trial) {
    const rk_array *data = rk_case_input(call_of(trial), 0);
    int64_t opset = call_of(trial)->opset;
    return data && rk_array_count(data) == 0 && opset > 0 && opset < 13;
}

static bool overflows_function_body(const rk_trial *trial) {
    const rk_array *data = rk_case_input(call_of(trial), 0);
    int64_t opset = call_of(trial)->opset;
    for (int64_t i = 0, count = data && (!opset || opset >= 18) ? rk_array_stored(data) : 0; i < count; i++)
        if (isfinite(rk_array_real(data, i)) && fabs(rk_array_real(data, i)) > 700)
            return true;
    return false;
}

static bool skips_vectors(const rk_trial *trial) {
    return !rk_case_int(call_of(trial), "compute_v", 1) || !rk_case_int(call_of(trial), "compute_uv", 1);
}

static bool gives_nan(const rk_trial *trial) {
    const rk_arrays *outputs = &trial->outcome->outputs;
    for (int64_t i = 0, count = outputs->count ? rk_array_count(outputs->items) : 0; i < count; i++)
        if (isnan(rk_array_real(outputs->items, i)))
            return true;
    return false;
}

static bool has_unknown_interpolation(const rk_trial *trial) {
    const char *mode = rk_case_string(call_of(trial), "interpolation", "");
    return strcmp(mode, "NEAREST") != 0 && strcmp(mode, "BILINEAR") != 0;
}

static bool relies_on_traits(const rk_trial *trial) {
    return rk_relies_on_traits(trial->item);
}

#define LINEAR_ALGEBRA                                                                                       \
    "*linalg_* *mm *mv *dot *matmul* *linear einsum addr *conv* *cholesky* *solve* *inverse *det lu_* "      \
    "_lu_* *qr* svd matrix_* *attention* *fft* *MatMul* *Gemm* *Conv* *Matrix* *Solve* *FFT* "               \
    "*Attention* Einsum Det Inverse *Cholesky* *Eig* Svd Qr Lu"

#define RANKING                                                                                              \
    "*sort* *topk* *TopK* kthvalue *median mode *argm[ai][xn] ArgM[ai][xn] *unique* Unique* NthElement "     \
    "*quantile *NonMaxSuppression* *max_pool* *MaxPool* Hardmax"

static const rk_exclusion table[] = {
    /* Results that are not meant to be the same twice. */
    {"the result is random", ALL, .operators = "Random* *Dropout* Multinomial Bernoulli"},
    {"the result is fresh memory by design", ALL,
     .operators = "empty empty_* new_empty* *_empty resize resize_as _resize_output* Empty"},
    {"the result is about layout or identity", UNASKED, "pytorch",
     .operators =
         "*as_strided* slice_inverse *stride *strides is_* sym_is_* *storage* _version _debug_* _has_same_*"},
    {"some results are scratch space", NO_REFERENCE,
     .operators = "FusedBatchNorm* mkldnn_rnn_layer *ctc_loss _embedding_bag*"},
    {"vectors that were not asked for are undefined", UNASKED, "tensorflow", "*Eig* *Svd",
     .applies = skips_vectors},

    /* Calls that break a precondition which the library need not check. */
    {"a written tensor overlaps itself", UNASKED, .operators = "*", .applies = rk_writes_to_overlap},
    {"a gradient's helper trusts its arguments to fit a forward call", NO_REFERENCE, "pytorch",
     .operators = "*_backward*"},
    {"the matrix is not positive definite", UNASKED, .operators = "*Cholesky", .applies = gives_nan},
    {"the interpolation is none of those documented", UNASKED, "tensorflow", "ImageProjectiveTransform*",
     .applies = has_unknown_interpolation},
    {"libraries keep extents in 32 bits, or scale them as float32", VALUES, .operators = "*",
     .applies = rk_has_vast_extents},

    /* Elementwise operators leave out just the elements that this touches, in their bounds. */
    {"a denormal may be read as zero, which changes a rank or a product", VALUES,
     .operators = RANKING " " LINEAR_ALGEBRA " *scatter* *Scatter* *uantize* *norm *Norm* *BlockCell",
     .applies = rk_has_denormals},

    /* Where ONNX is silent. Each description has its own cases of this, in `undefined`. */
    {"the spec defines an empty reduction only from opset 13", VALUES,
     .operators = "ReduceM[ai][xn] ReduceLogSum*", .applies = reduces_nothing_before_13},
    {"from opset 18 the spec's own function takes the exponential of a double, unshifted", VALUES,
     .operators = "ReduceLogSumExp", .applies = overflows_function_body},
    {"the spec gives fmod to floats, so integers may pass through a double", VALUES, "onnxruntime", "Mod",
     .applies = is_wide_integer_fmod},

    /* Where another library is silent. */
    {"TensorFlow keeps a sum in half precision, and promises no better", VALUES, "tensorflow", "Sum Mean",
     .applies = takes_halves},

    /* What a description would know, and a schema does not tell. */
    {"a description's traits hold only for the cases that its kernel takes", RK_ORACLE_TRANSFORM,
     .operators = "*", .applies = relies_on_traits, true},
    {"intermediate values may overflow or vanish", TWO_RUNS, .operators = "*", .applies = rk_has_extremes,
     true},
    {"the order of ties and NaNs is open", TWO_RUNS, .operators = RANKING, .applies = rk_has_ties, true},
    {"linear algebra is undefined for input that is not finite", TWO_RUNS, .operators = LINEAR_ALGEBRA,
     .applies = rk_has_nan, true},
    {"a factorisation is unique only up to signs, order or a basis", TWO_RUNS,
     .operators = "*svd *linalg_eig* *symeig *qr geqrf *lu_factor* linalg_lu _lu_with_info *ldl_* *lstsq "
                  "*Svd *Eig* Qr Lu",
     .undescribed = true},
    {"the order of writes to one place is open", TWO_RUNS,
     .operators = "scatter *Scatter* *index_put* index_copy put *unpool* *Unpool* *DynamicStitch",
     .undescribed = true},
    {"an image of integers may be rounded and clamped after each axis", TWO_RUNS,
     .operators = "*upsample_bicubic* *upsample_*_aa", .applies = takes_integers, true},
    {"a long sum may be kept in half precision", TWO_RUNS,
     .operators = "*sum *mean *prod cum* index_add index_reduce scatter_* *_loss* *norm *Sum *Mean *Prod "
                  "Cum* *Grad* *Backprop*",
     .applies = takes_halves, true},
};

const rk_exclusion *rk_exclusions(size_t *count) {
    _Static_assert(RK_COUNT(table) <= RK_MAX_EXCLUSIONS, "the gate remembers a flag for each row");
    *count = RK_COUNT(table);
    return table;
}
