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

static bool any_part(const rk_tensor *tensor, bool (*test)(double value)) {
    rk_dtype part = rk_dtype_part(tensor->dtype);
    int64_t width = part == tensor->dtype ? 1 : 2;
    for (int64_t i = 0, count = width * rk_shape_count(&tensor->shape); i < count; i++) {
        int64_t offset = 0, left = i / width;
        for (int axis = tensor->shape.rank - 1; axis >= 0; left /= tensor->shape.dims[axis--])
            offset += left % tensor->shape.dims[axis] * tensor->strides[axis];
        if (test(rk_scalar_to_real(part, rk_load(part, tensor->data, width * offset + i % width))))
            return true;
    }
    return false;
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
    return any_part(&magnitudes, is_not_positive);
}

static bool rounds_finely(const rk_request *request) {
    return number_of(request, "decimals", 0) > 3;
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

/* Calls whose derivative is by design not that of the function. */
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
    {"the caller promises that the scales give the output's size", "*upsample_*", misstates_scale},
};

/* Their documents say that the gradient need not be finite without full rank and distinct eigenvalues. */
static const char factorisations[] =
    "*svd *linalg_eigh symeig linalg_matrix_sqrth linalg_polar qr linalg_qr linalg_lu "
    "linalg_lu_factor* _lu_with_info linalg_householder_product or*qr";

/* A reply that passes everything on, and notes a factorisation that has failed. */
typedef struct watch {
    rk_reply reply; /* first, so that its callback finds the rest */
    rk_reply *host;
    bool (*is_sign)(double value);
    rk_dtypes dtypes; /* of the outputs that may hold one */
    bool has_failed;
} watch;

static void watch_output(rk_reply *reply, const DLTensor *output) {
    watch *self = (watch *)reply;
    rk_tensor tensor = rk_dlpack_to(output ? output : &(DLTensor){0});
    self->has_failed |= rk_dtype_in(tensor.dtype, self->dtypes) && any_part(&tensor, self->is_sign);
    self->host->output(self->host, output);
}

rk_status rk_torch_derive(const rk_torch_binding *binding, const rk_request *request, rk_reply *reply) {
    if (binding->op->loaded)
        return rk_torch_call(binding->op, binding->values, request, binding->seed, reply);
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if (rk_operator_in(table[i].operators, request->op) &&
            (!table[i].applies || table[i].applies(request)))
            return RK_FAIL(&reply->message, RK_UNSUPPORTED, "%s", table[i].reason);
    watch watched = {.reply.output = watch_output, .host = reply};
    if (rk_operator_in("linalg_cholesky_ex", request->op)) {
        watched.is_sign = is_not_zero;
        watched.dtypes = RK_INTEGERS;
    } else if (request->derivative.mode > RK_RECORDING && rk_operator_in(factorisations, request->op)) {
        watched.is_sign = is_wild;
        watched.dtypes = RK_FLOATS | RK_COMPLEX;
    }
    rk_status status = rk_torch_call(binding->op, binding->values, request, binding->seed, &watched.reply);
    reply->message = watched.reply.message;
    return watched.has_failed ? RK_FAIL(&reply->message, RK_UNSUPPORTED, "the factorisation is degenerate")
                              : status;
}
