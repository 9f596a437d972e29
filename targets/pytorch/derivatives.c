/* What PyTorch's derivatives do not promise. */
#include "derivatives.h"

#include <rankle/names.h>

static const rk_attr *attr_of(const rk_request *request, const char *name) {
    const rk_attr *attr = rk_attr_find(request->attrs, request->attr_count, name);
    return attr && attr->kind != RK_ATTR_NONE && attr->count ? attr : NULL;
}

static double number_of(const rk_request *request, const char *name, double preset) {
    const rk_attr *attr = attr_of(request, name);
    return !attr ? preset : attr->kind == RK_ATTR_FLOAT ? attr->floats[0] : (double)attr->ints[0];
}

static bool is_on(const rk_request *request, const char *name, bool preset) {
    return number_of(request, name, preset) != 0;
}

static rk_tensor first_of(const rk_request *request) {
    return rk_dlpack_to(&request->inputs->items->tensor);
}

static bool any_element(const rk_tensor *tensor, bool (*test)(double value)) {
    rk_dtype part = rk_dtype_part(tensor->dtype);
    for (int64_t i = 0, count = rk_shape_count(&tensor->shape); i < count; i++) {
        int64_t offset = 0, left = i;
        for (int axis = tensor->shape.rank - 1; axis >= 0; left /= tensor->shape.dims[axis--])
            offset += left % tensor->shape.dims[axis] * tensor->strides[axis];
        if (test(part == tensor->dtype ? rk_scalar_to_real(part, rk_load(part, tensor->data, offset))
                                       : hypot(rk_load(part, tensor->data, 2 * offset).real,
                                               rk_load(part, tensor->data, 2 * offset + 1).real)))
            return true;
    }
    return false;
}

static bool is_negligible(double value) {
    return fabs(value) < 1e-6;
}

static bool is_not_positive(double value) {
    return !(value > 0);
}

static bool is_not_zero(double value) {
    return value != 0;
}

/* What a division by a rounding error gives. */
static bool is_wild(double value) {
    return !(fabs(value) < 1e6);
}

static bool pads_or_scales(const rk_request *request) {
    return number_of(request, "padding_idx", -1) != -1 || is_on(request, "scale_grad_by_freq", false);
}

static bool is_hermitian(const rk_request *request) {
    return is_on(request, "hermitian", false);
}

static bool is_complex(const rk_request *request) {
    return rk_dtype_in(first_of(request).dtype, RK_COMPLEX);
}

static bool completes_basis(const rk_request *request) {
    rk_shape shape = first_of(request).shape;
    bool is_full = rk_operator_in("svd", request->op)
                       ? !is_on(request, "some", true)
                       : is_on(request, "full_matrices", rk_operator_in("linalg_svd", request->op));
    return is_full && shape.rank > 1 && shape.dims[shape.rank - 1] != shape.dims[shape.rank - 2];
}

static bool omits_vectors(const rk_request *request) {
    return !is_on(request, "compute_uv", true) || !is_on(request, "compute_v", true) ||
           !is_on(request, "eigenvectors", !rk_operator_in("symeig", request->op));
}

static bool differentiates_second(const rk_request *request) {
    return request->derivative.mode != RK_UNRECORDED && rk_differentiates(&request->derivative, 1);
}

static bool has_no_positive_magnitude(const rk_request *request) {
    rk_tensor magnitudes = first_of(request);
    return any_element(&magnitudes, is_not_positive);
}

static bool rounds_finely(const rk_request *request) {
    return number_of(request, "decimals", 0) > 3;
}

/* The input and the target are the last two tensors. */
static bool broadcasts_target(const rk_request *request) {
    rk_tensor input = rk_dlpack_to(&request->inputs[request->input_count - 2].items->tensor),
              target = rk_dlpack_to(&request->inputs[request->input_count - 1].items->tensor);
    return !rk_shape_equal(&input.shape, &target.shape);
}

static bool is_no_matrix(const rk_request *request) {
    return first_of(request).shape.rank != 2;
}

static bool misstates_scale(const rk_request *request) {
    static const char *const names[] = {"scales", "scales_w", "scales_h", "scales_d"};
    const rk_attr *output = attr_of(request, "output_size"), *input = attr_of(request, "input_size");
    rk_shape shape = first_of(request).shape;
    const int64_t *extents = input ? input->ints : shape.dims;
    size_t rank = input ? input->count : (size_t)shape.rank;
    for (size_t i = 0; output && i < sizeof names / sizeof *names; i++) {
        size_t from_end = i ? i : 1;
        double scale = number_of(request, names[i], 0);
        if (scale != 0 && (from_end > rank || from_end > output->count ||
                           floor(scale * (double)extents[rank - from_end]) !=
                               (double)output->ints[output->count - from_end]))
            return true;
    }
    return false;
}

/* Calls whose derivative is by design not that of the function, or that are invalid. */
static const struct {
    const char *reason, *operators;
    bool (*applies)(const rk_request *request); /* NULL: always */
} table[] = {
    {"the gradient passes straight through the rounding", "*fake_quant* *fused_moving_avg_obs_f*", NULL},
    {"the padding gets no gradient, or it is scaled by frequency", "*embedding*", pads_or_scales},
    {"the derivative holds only among Hermitian matrices", "linalg_pinv", is_hermitian},
    {"the derivative holds only among triangular matrices", "cholesky_inverse", NULL},
    {"the derivative holds only among triangular matrices", "cholesky_solve _cholesky_solve_helper",
     differentiates_second},
    {"the phase of a complex vector is arbitrary", "linalg_eig", NULL},
    {"the phase of a complex vector is arbitrary", "*linalg_eigh symeig *svd", is_complex},
    {"the vectors that complete a basis are arbitrary", "*svd", completes_basis},
    {"the derivative needs the vectors", "*svd _linalg_eigh symeig", omits_vectors},
    {"the derivative takes the saved results for functions of the input",
     "log_sigmoid_backward *_norm_backward _weight_norm_*_backward _cdist_backward _pdist_backward", NULL},
    {"the magnitude may not be negative", "polar", has_no_positive_magnitude},
    {"its steps are finer than those of finite differences", "nextafter nextafter_", NULL},
    {"its steps are finer than those of finite differences", "*round round_", rounds_finely},
    {"the target must have the input's shape, which only the Python function sees to",
     "mse_loss* smooth_l1_loss* huber_loss*", broadcasts_target},
    {"the caller promises a matrix", "_pdist_forward", is_no_matrix},
    {"the caller promises that the scales give the output's size", "*upsample_*", misstates_scale},
};

static bool is_wild_gradient(const rk_tensor *output, bool so_far) {
    return so_far || any_element(output, is_wild);
}

static bool has_error_code(const rk_tensor *output, bool so_far) {
    return rk_dtype_in(output->dtype, RK_INTEGERS) ? any_element(output, is_not_zero) : so_far;
}

/* The triangular factor is the last matrix. */
static bool has_zero_pivot(const rk_tensor *output, bool so_far) {
    int columns = output->shape.rank - 1, rows = columns - 1;
    if (rows < 0 || !rk_dtype_in(output->dtype, RK_FLOATS | RK_COMPLEX))
        return so_far;
    rk_tensor diagonal = *output;
    diagonal.shape.rank--;
    diagonal.strides[rows] += output->strides[columns];
    if (output->shape.dims[columns] < output->shape.dims[rows])
        diagonal.shape.dims[rows] = output->shape.dims[columns];
    return any_element(&diagonal, is_negligible);
}

/* The documents promise nothing of a factorisation that has failed, lacks full rank or has repeated
 * eigenvalues. */
static const struct degeneracy {
    const char *operators;
    bool is_in_results; /* and not in the derivatives */
    bool (*shows)(const rk_tensor *output, bool so_far);
} degeneracies[] = {
    {"linalg_cholesky_ex", true, has_error_code},
    {"qr linalg_qr linalg_lu linalg_lu_factor* _lu_with_info", true, has_zero_pivot},
    {"*svd *linalg_eigh symeig linalg_matrix_sqrth linalg_polar linalg_householder_product or*qr", false,
     is_wild_gradient},
};

/* A reply that passes everything on, and looks out for one of those. */
typedef struct watch {
    rk_reply reply; /* first, so that its callback finds the rest */
    rk_reply *host;
    const struct degeneracy *degeneracy; /* or NULL */
    bool is_degenerate;
} watch;

static void watch_output(rk_reply *reply, const DLTensor *output) {
    watch *self = (watch *)reply;
    if (output && self->degeneracy) {
        rk_tensor tensor = rk_dlpack_to(output);
        self->is_degenerate = self->degeneracy->shows(&tensor, self->is_degenerate);
    }
    self->host->output(self->host, output);
}

/* These leave their checks to the public operators that call them, so an error in their derivative may be the
 * first sign of an invalid call. */
static const char unchecked[] = "_* !__*__ !_foreach_* native_* slow_conv* thnn_* mkldnn_*";

rk_status rk_torch_derive(const rk_torch_binding *binding, const rk_request *request, rk_reply *reply) {
    if (binding->op->loaded)
        return rk_torch_call(binding->op, binding->values, request, binding->seed, reply);
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (rk_operator_in(table[i].operators, request->op) &&
            (!table[i].applies || table[i].applies(request)))
            return RK_FAIL(&reply->message, RK_UNSUPPORTED, "%s", table[i].reason);
    watch watched = {.reply.output = watch_output, .host = reply};
    for (size_t i = 0; i < sizeof degeneracies / sizeof *degeneracies; i++)
        if (degeneracies[i].is_in_results == (request->derivative.mode <= RK_RECORDING) &&
            rk_operator_in(degeneracies[i].operators, request->op))
            watched.degeneracy = &degeneracies[i];
    rk_status status = rk_torch_call(binding->op, binding->values, request, binding->seed, &watched.reply);
    reply->message = watched.reply.message;
    if (watched.is_degenerate)
        return RK_FAIL(&reply->message, RK_UNSUPPORTED, "the factorisation is degenerate");
    return status == RK_INVALID && rk_operator_in(unchecked, request->op) ? RK_UNSUPPORTED : status;
}
