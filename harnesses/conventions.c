#include "harnesses/conventions.h"

#include <rankle/names.h>

#include <stdio.h>
#include <string.h>

/* The names are ONNX's, those of described operators, and the usual ones of the field. */
static const rk_conventions neutral = {
    .classes = {
        [RK_CLASS_RANDOM] = "Random* *Dropout Multinomial Bernoulli",
        [RK_CLASS_FRESH_MEMORY] = "empty empty_* *_empty Empty",
        [RK_CLASS_SCRATCH] = "",
        [RK_CLASS_RANKING] =
            ("*sort *Sort *topk* *top_k* *TopK* kthvalue *median mode *argmax *argmin ArgMax ArgMin "
             "*unique* Unique* *quantile *NonMaxSuppression* *max_pool* *MaxPool* Hardmax"),
        [RK_CLASS_LINEAR_ALGEBRA] =
            ("*linalg_* *mm *mv *dot *matmul* linear *_linear einsum *conv* !*convert* *cholesky* *solve* "
             "!*resolve* "
             "*inverse *det lu qr svd *attention* *fft* *MatMul* *Gemm* !Gemma* *Conv* !Convert* *Solve* "
             "*FFT* DFT STFT "
             "*Attention* Einsum Det Inverse *Cholesky* *Eig* Svd Qr Lu"),
        [RK_CLASS_SCALING] = "*scatter* *Scatter* *uantize* *norm *Norm *Normalization Normalizer *BlockCell",
        [RK_CLASS_FACTORISATION] = "*svd eig eigh qr lu *lstsq *Svd *Eig* Qr Lu",
        [RK_CLASS_CHOLESKY] = "*Cholesky",
        [RK_CLASS_SCATTERING] = "scatter Scatter* *index_put* index_copy put *unpool* *Unpool*",
        [RK_CLASS_ACCUMULATING] = ("*sum *mean *prod cum* scatter_* *_loss* *norm *Sum *Mean *Prod Cum* "
                                   "ReduceL1 ReduceL2 ReduceSumSquare "
                                   "MeanVarianceNormalization"),
        [RK_CLASS_TIED_TO_DTYPE] = "*bitcast* *Bitcast* *BitCast*",
        [RK_CLASS_TIED_TO_STORAGE] = "",
    }};

static const rk_argument_style onnx_style = {.window_pads = RK_PADS_BEGINS_THEN_ENDS,
                                             .scales_all_axes = true,
                                             .counts_in_vectors = true,
                                             .recurrent_weights = RK_WEIGHTS_BY_DIRECTION};

const rk_conventions *rk_conventions_of(const rk_plugin *plugin) {
    return plugin->conventions ? plugin->conventions : &neutral;
}

rk_stem rk_stem_of(const char *op) {
    rk_stem stem;
    const char *start = strrchr(op, ':') ? strrchr(op, ':') + 1 : op;
    size_t length = strcspn(start, ".");
    length -= length > 1 && start[length - 1] == '_' && start[length - 2] != '_';
    snprintf(stem.text, sizeof stem.text, "%.*s", (int)length, start);
    return stem;
}

const char *rk_class_members(const rk_conventions *conventions, rk_operator_class which) {
    return conventions->classes[which] ? conventions->classes[which] : neutral.classes[which];
}

bool rk_is_in_class(const rk_conventions *conventions, rk_operator_class which, const char *op) {
    return rk_name_in(rk_class_members(conventions, which), rk_stem_of(op).text);
}

const rk_argument_style *rk_style_of(const rk_schema *schema, const rk_argument_style *stated) {
    return schema->opset ? &onnx_style : stated ? stated : &neutral.style;
}
