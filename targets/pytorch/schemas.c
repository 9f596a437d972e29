/* PyTorch's signatures say nothing of dtypes or of the values of strings. These tables guess them from names.
 * A wrong guess costs only cases, which the library rejects. */
#include "schemas.h"

#include <rankle/names.h>

#include "call.h"

#include <stdlib.h>
#include <string.h>

#define INT64 RK_ONLY(RK_INT64)
#define INEXACT (RK_FLOATS | RK_COMPLEX)
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { ALONE, DATA, POSITIONS };

/* The first row that fits applies. */
static const struct tensor_hint {
    const char *operators, *parameters;
    rk_dtypes dtypes;
    int group;
} tensor_hints[] = {
    {"sparse_mask _sparse_mask*", "mask", RK_ALL_DTYPES, DATA},
    {"*", "mask condition dropout_mask", RK_ONLY(RK_BOOL), ALONE},
    {"*", "*pivots info", RK_ONLY(RK_INT32), ALONE},
    {"index index_put* _index_put_impl*", "indices", RK_INDICES | RK_ONLY(RK_BOOL), ALONE},
    {"index_select index_add* index_reduce* *embedding* repeat_interleave *segment_reduce* *sparse*",
     "index *indices *_idx offsets offset2bag bag_size repeats lengths", RK_INDICES, POSITIONS},
    {"*",
     "index idx ids *indices *_idx *_ids offsets *lengths batch_sizes sorter fweights *_or_sections nested_* "
     "*_example "
     "sobolstate",
     INT64, ALONE},
    {"nll_loss* multi*margin_loss* *ctc_loss* cross_entropy_loss", "target targets", INT64, ALONE},
    {"*", "*zero_point zero_points *_on fake_quant_enabled", RK_INDICES, ALONE},
    {"*quant*", "scale scales", RK_ONLY(RK_FLOAT32), ALONE},
    {"_amp_* _fused_*", "found_inf *_scale state_steps lr", RK_ONLY(RK_FLOAT32), ALONE},
    {"_amp_*", "growth_tracker", RK_ONLY(RK_INT32), ALONE},
    {"frexp", "exponent", RK_ONLY(RK_INT32), ALONE},
    {"bincount one_hot _convert_indices_*", "self", RK_INTEGERS, ALONE},
    {"arg*max arg*min argsort nonzero* count_nonzero bucketize searchsorted multinomial bincount "
     "tri*_indices",
     "out", INT64, ALONE},
    {"all any is* signbit", "out", RK_ONLY(RK_BOOL), ALONE},
    {"hash_tensor", "out", RK_ONLY(RK_UINT64), ALONE},
    {"fft_irfft* fft_hfft* _fft_c2r", "out", RK_FLOATS, ALONE},
    {"complex polar fft_*fft fft_*fft2 fft_*fftn _fft_r2c linalg_eig linalg_eigvals", "out eigen*",
     RK_COMPLEX, ALONE},
    {"view_as_real* imag _fft_c2* istft", "self", RK_COMPLEX, ALONE},
    {"bitwise_* __*__ gcd* lcm*", "*", RK_INTEGERS | RK_ONLY(RK_BOOL), DATA},
    {"*linalg_* *cholesky* *lu_* *svd* *eig* *inverse *det qr geqrf or*qr *_solve", "*", INEXACT, DATA},
    {"*_loss* *_norm* *attention* *softmax* *rnn* *lstm* gru* *grid_* *_entropy* *dist *dist_* _fused_* "
     "*_backward*",
     "*", RK_FLOATS, DATA},
    {"*", "*", RK_ALL_DTYPES, DATA},
};

static const struct string_hint {
    const char *operators, *parameters;
    const char *const *choices;
} string_hints[] = {
    {"scatter scatter_", "reduce", CHOICES("add", "multiply")},
    {"*segment_reduce*", "reduce", CHOICES("sum", "prod", "mean", "max", "min")},
    {"*", "reduce", CHOICES("prod", "mean", "amax", "amin", "sum")},
    {"*", "norm", CHOICES("backward", "forward", "ortho")},
    {"*", "UPLO", CHOICES("L", "U")},
    {"*", "ord p", CHOICES("fro", "nuc")},
    {"*", "rounding_mode", CHOICES("trunc", "floor")},
    {"*lstsq", "driver", CHOICES("gels", "gelsy", "gelsd", "gelss")},
    {"linalg_qr", "mode", CHOICES("reduced", "complete", "r")},
    {"*", "mode pad_mode", CHOICES("constant", "reflect", "replicate", "circular")},
    {"*", "padding", CHOICES("valid", "same")},
    {"*", "interpolation", CHOICES("linear", "lower", "higher", "midpoint", "nearest")},
    {"*", "indexing", CHOICES("ij", "xy")},
    {"*", "approximate", CHOICES("none", "tanh")},
    {"*", "side padding_side", CHOICES("left", "right")},
    {"*", "equation",
     CHOICES("i->", "ii", "ii->i", "ij->ji", "...i->...", "i,i", "i,j->ij", "ij,jk->ik", "bij,bjk->bik",
             "...,...", "ij,jk,kl->il")},
};

/* Older releases do not tag all of these. */
static const char untagged_random[] = "rand* *dropout* rrelu* *attention* lstm gru rnn_tanh rnn_relu";
/* Results that hold memory which was never written, or that show how the inputs are laid out. */
static const char unrepeatable[] =
    "*empty* *resize* as_strided* *stride *storage_offset *is_contiguous is_set_to "
    "_has_same_storage_numel _debug_has_internal_overlap _version _make_dep_token _ctc_loss mkldnn_rnn_layer";

bool rk_torch_is_random(const rk_torch_operator *op) {
    for (size_t i = 0; i < op->parameter_count; i++)
        if (rk_name_in("Generator*", op->parameters[i].type_name))
            return true;
    return op->seeded || rk_operator_in(untagged_random, op->name);
}

static unsigned flags_of(const rk_torch_parameter *parameter) {
    bool nullable = parameter->type == RK_TORCH_TENSOR ? parameter->optional_items : parameter->optional;
    return (parameter->optional || parameter->has_default ? RK_OPTIONAL : 0U) |
           (parameter->is_list ? RK_LIST : 0U) | (nullable ? RK_NULLABLE : 0U) |
           (parameter->written ? RK_WRITTEN : 0U) |
           (parameter->written && parameter->keyword_only ? RK_RESULT : 0U);
}

/* Composite operators that are meant for one kind, and the parameter that must be of it. */
static const struct kind_hint {
    const char *operators, *parameters;
    rk_value_kinds kinds;
} kind_hints[] = {
    {"sparse_mask _sparse_mask*", "mask", RK_SPARSE_VALUES},
    {"*row_indices* *col_indices*", "self", RK_COMPRESSED_VALUES},
    {"indices* _indices* values* _values* *coalesce* smm sspaddmm native_norm _to_dense copy_sparse_* "
     "resize_as_sparse* sparse_resize* _sparse_*softmax* _sparse_sum* _sparse_csr_prod _sparse_csr_sum "
     "_sparse_sparse_* _sparse_broadcast_*",
     "self", RK_SPARSE_VALUES},
    {"_sparse_mm _sparse_addmm", "sparse mat1", RK_SPARSE_VALUES},
    {"quantized_max_pool* quantized_batch_norm q_per_channel_* int_repr", "self input", RK_VALUES(QUANTISED)},
    {"empty_quantized", "qtensor", RK_VALUES(QUANTISED)},
    {0},
};

static const struct kind_hint *kind_hint_of(const rk_torch_operator *op) {
    const struct kind_hint *hint = kind_hints;
    while (hint->operators && (op->loaded || !rk_operator_in(hint->operators, op->name)))
        hint++;
    return hint;
}

static bool names_quantised_dtype(const char *op) {
    return rk_operator_in("quantize_per_* *_quantized", op);
}

static rk_value_kinds favoured_kinds(const rk_torch_operator *op) {
    return (op->kinds & ~RK_VALUES(DENSE)) | kind_hint_of(op)->kinds;
}

static bool gives_sparse(const rk_torch_operator *op) {
    return favoured_kinds(op) & RK_SPARSE_VALUES || rk_operator_in("*to_sparse* _spdiags", op->name);
}

/* An operator with no kernel for dense tensors needs another kind in its first tensor, unless a hint says
 * where. */
static rk_value_kinds kinds_of(const rk_torch_operator *op, const rk_torch_parameter *parameter,
                               bool is_first) {
    const struct kind_hint *hint = kind_hint_of(op);
    rk_value_kinds taken = rk_torch_kinds_taken(op);
    if (hint->operators && rk_name_in(hint->parameters, parameter->name) && taken & hint->kinds)
        return taken & hint->kinds;
    if (!hint->operators && is_first && op->kinds && !(op->kinds & RK_VALUES(DENSE)) && !op->is_composite)
        return op->kinds;
    return taken == RK_VALUES(DENSE) ? 0 : taken;
}

static rk_input_schema describe_input(const char *op, bool loaded, const rk_torch_parameter *parameter) {
    const struct tensor_hint *hint = tensor_hints;
    while (!rk_name_in(hint->parameters, parameter->name) || !rk_operator_in(hint->operators, op))
        hint++;
    /* These work through their lists side by side. */
    bool zipped = parameter->is_list && rk_operator_in("_foreach_* _fused_* _amp_* *_copy", op);
    /* The names of a custom operator say less. */
    return (rk_input_schema){.name = parameter->name,
                             .flags = flags_of(parameter),
                             .dtypes = (!loaded                 ? hint->dtypes
                                        : hint->dtypes == INT64 ? RK_INDICES
                                                                : RK_ALL_DTYPES) &
                                       rk_torch_dtypes(),
                             .type_group = hint->group,
                             .length_group = zipped};
}

static const char *const *choices_of(const char *op, const rk_torch_parameter *parameter) {
    if (parameter->type == RK_TORCH_LAYOUT || parameter->type == RK_TORCH_MEMORY_FORMAT)
        return rk_torch_enum_names(parameter->type);
    for (size_t i = 0; parameter->type == RK_TORCH_STRING && i < sizeof string_hints / sizeof *string_hints;
         i++)
        if (rk_name_in(string_hints[i].parameters, parameter->name) &&
            rk_operator_in(string_hints[i].operators, op))
            return string_hints[i].choices;
    return NULL;
}

static rk_attr_schema describe_attr(const char *op, const rk_torch_parameter *parameter) {
    static const rk_attr_type types[RK_TORCH_OTHER] = {
        [RK_TORCH_INT] = RK_TYPE_INT,       [RK_TORCH_FLOAT] = RK_TYPE_FLOAT,
        [RK_TORCH_BOOL] = RK_TYPE_BOOL,     [RK_TORCH_STRING] = RK_TYPE_STRING,
        [RK_TORCH_SCALAR] = RK_TYPE_NUMBER, [RK_TORCH_DTYPE] = RK_TYPE_DTYPE,
        [RK_TORCH_LAYOUT] = RK_TYPE_STRING, [RK_TORCH_MEMORY_FORMAT] = RK_TYPE_STRING};
    return (rk_attr_schema){.name = parameter->name,
                            .flags = flags_of(parameter),
                            .type = types[parameter->type],
                            .dtypes = rk_torch_dtypes(),
                            .choices = choices_of(op, parameter),
                            .length = parameter->length,
                            .preset = parameter->preset,
                            .kinds = parameter->type == RK_TORCH_DTYPE && names_quantised_dtype(op)
                                         ? RK_TORCH_QUANTISED_DTYPES
                                         : 0};
}

/* Nearly all that make a tensor take a layout, and refuse any but the default. */
static bool is_worth_varying(const char *op, const rk_torch_parameter *parameter) {
    return rk_torch_is_settable(parameter) &&
           (parameter->type != RK_TORCH_LAYOUT || !parameter->optional || rk_operator_in("*sparse*", op));
}

bool rk_torch_describe(const rk_torch_operator *op, rk_schema *schema) {
    const char *name = strrchr(op->name, ':') + 1;
    bool is_private = !op->loaded && name[0] == '_' && !rk_operator_in("__*__", name);
    bool is_random = rk_torch_is_random(op) || rk_operator_in(unrepeatable, name);
    rk_input_schema *inputs = calloc(op->parameter_count + 1, sizeof *inputs);
    rk_attr_schema *attrs = calloc(op->parameter_count + 1, sizeof *attrs);
    *schema = (rk_schema){.op = op->name,
                          .flags = (is_private ? RK_PRIVATE : 0U) | (is_random ? RK_RANDOM : 0U) |
                                   (op->loaded ? RK_LOADED : 0U) |
                                   (op->has_meta || op->trusts_schema || gives_sparse(op) ? RK_AUDITED : 0U),
                          .left_out = rk_torch_left_out(op),
                          .inputs = inputs,
                          .attrs = attrs,
                          .least_outputs = op->return_count,
                          .most_outputs = op->return_count,
                          .favoured_kinds = favoured_kinds(op)};
    if (!inputs || !attrs)
        return false;
    for (const rk_torch_parameter *at = op->parameters; at < op->parameters + op->parameter_count; at++)
        if (at->type == RK_TORCH_TENSOR) {
            rk_input_schema *input = &inputs[schema->input_count++];
            *input = describe_input(name, op->loaded, at);
            input->kinds = kinds_of(op, at, input == inputs);
        } else if (is_worth_varying(name, at)) {
            attrs[schema->attr_count++] = describe_attr(name, at);
        }
    return true;
}
