/* Making sparse and quantised tensors, and reading them back. It is C++, and only dispatcher.cc includes it.
 * reproduce_values.c writes the same in Python. */
#ifndef RK_PYTORCH_VALUES_H
#define RK_PYTORCH_VALUES_H

#include <rankle/plugin.h>

#include <ATen/core/Tensor.h>
#include <ATen/ops/_make_per_channel_quantized_tensor.h>
#include <ATen/ops/_make_per_tensor_quantized_tensor.h>
#include <ATen/ops/_validate_sparse_compressed_tensor_args.h>
#include <ATen/ops/_validate_sparse_coo_tensor_args.h>
#include <ATen/ops/sparse_compressed_tensor.h>
#include <ATen/ops/sparse_coo_tensor.h>
#include <torch/version.h>

#include <cmath>
#include <cstring>

namespace kinds {

inline at::Tensor make_quantised(c10::ArrayRef<at::Tensor> parts) {
    if (parts[1].dim() == 0)
        return at::_make_per_tensor_quantized_tensor(parts[0], parts[1].item<double>(),
                                                     parts[2].item<int64_t>());
    return at::_make_per_channel_quantized_tensor(parts[0], parts[1].to(at::kDouble).flatten().clone(),
                                                  parts[2].to(at::kLong).flatten().clone(),
                                                  parts[0].dim() - parts[1].dim());
}

/* The constructors are the public ones, which check the indices only before 2.0. */
inline at::Tensor make(rk_value_kind kind, c10::ArrayRef<at::Tensor> parts, bool is_coalesced) {
    if (kind == RK_VALUE_QUANTISED)
        return make_quantised(parts);
    at::Tensor list = parts.back().to(at::kLong).contiguous();
    c10::IntArrayRef shape(list.data_ptr<int64_t>(), static_cast<size_t>(list.numel()));
    if (kind == RK_VALUE_SPARSE) {
        at::Tensor tensor =
            at::sparse_coo_tensor(parts[0].to(at::kLong).t().clone(c10::MemoryFormat::Contiguous), parts[1],
                                  shape, parts[1].options().layout(at::kSparse));
        return is_coalesced ? tensor.coalesce() : tensor;
    }
    c10::Layout layout = kind == RK_VALUE_SPARSE_CSR   ? at::kSparseCsr
                         : kind == RK_VALUE_SPARSE_CSC ? at::kSparseCsc
                         : kind == RK_VALUE_SPARSE_BSR ? at::kSparseBsr
                                                       : at::kSparseBsc;
    return at::sparse_compressed_tensor(parts[0], parts[1], parts[2], shape,
                                        parts[2].options().layout(layout));
}

inline bool is_sparse(const at::Tensor &tensor) {
    return tensor.defined() && tensor.is_cpu() && !tensor.is_mkldnn() && tensor.layout() != c10::kStrided;
}

/* What the library's own check says of a sparse tensor; empty if it keeps its invariants. */
inline std::string broken_invariant(const at::Tensor &tensor) {
    bool by_row = tensor.layout() == at::kSparseCsr || tensor.layout() == at::kSparseBsr;
    try {
        if (tensor.layout() != at::kSparse)
            at::_validate_sparse_compressed_tensor_args(by_row ? tensor.crow_indices()
                                                               : tensor.ccol_indices(),
                                                        by_row ? tensor.col_indices() : tensor.row_indices(),
                                                        tensor.values(), tensor.sizes(), tensor.layout());
        else
#if TORCH_VERSION_MAJOR * 100 + TORCH_VERSION_MINOR >= 201
            at::_validate_sparse_coo_tensor_args(tensor._indices(), tensor._values(), tensor.sizes(),
                                                 tensor.is_coalesced());
#else
            at::_validate_sparse_coo_tensor_args(tensor._indices(), tensor._values(), tensor.sizes());
#endif
        return {};
    } catch (const c10::Error &error) {
        return {error.what_without_backtrace(), std::strcspn(error.what_without_backtrace(), "\n")};
    }
}

/* Undefined if the tensor is large, breaks its invariants, or has a dtype that cannot be made dense. A clone
 * has contiguous values, so that a fault of to_dense with others is not blamed on the operator. */
inline at::Tensor dense_form(const at::Tensor &tensor) {
    constexpr double most_elements = 1 << 20;
    double count = 1;
    for (int64_t size : tensor.sizes())
        count *= std::fmax(static_cast<double>(size), 1);
    try {
        if (count <= most_elements && (tensor.is_quantized() || broken_invariant(tensor).empty()))
            return tensor.is_quantized() ? tensor.dequantize() : tensor.clone().to_dense();
    } catch (const c10::Error &) {
    }
    return {};
}

/* Of a tensor with a scale for each channel: the widest step, and the values that every channel can hold. */
inline rk_quantum quantum_of(const at::Tensor &tensor) {
    bool is_wide = tensor.scalar_type() == at::kQInt32;
    double most = is_wide ? INT32_MAX : tensor.scalar_type() == at::kQInt8 ? INT8_MAX : UINT8_MAX;
    double least = tensor.scalar_type() == at::kQUInt8 ? 0 : -most - 1;
    rk_quantum quantum = {0, -INFINITY, INFINITY};
    auto narrow = [&](double scale, double zero) {
        quantum = {std::fmax(quantum.step, std::fabs(scale)),
                   std::fmax(quantum.least, (least - zero) * scale),
                   std::fmin(quantum.most, (most - zero) * scale)};
    };
    if (tensor.qscheme() == at::kPerTensorAffine) {
        narrow(tensor.q_scale(), static_cast<double>(tensor.q_zero_point()));
        return quantum;
    }
    at::Tensor scales = tensor.q_per_channel_scales().to(at::kDouble).contiguous();
    at::Tensor zeros = tensor.q_per_channel_zero_points().to(at::kDouble).contiguous();
    for (int64_t i = 0; i < std::min(scales.numel(), zeros.numel()); i++)
        narrow(scales.data_ptr<double>()[i], zeros.data_ptr<double>()[i]);
    return quantum;
}

} // namespace kinds

#endif
