// Operators with kernels for sparse and quantised tensors. Those in `faulty` each have an injected fault.
#include <ATen/core/Tensor.h>
#include <ATen/ops/quantize_per_tensor.h>
#include <torch/library.h>

using at::Tensor;

static Tensor magnitude(const Tensor &x) {
    TORCH_CHECK(x.scalar_type() == at::kFloat, "x must be float32");
    return x.abs();
}

static Tensor sparse_magnitude(const Tensor &x) {
    return magnitude(x.coalesce());
}

// Injected: the result is halved where two entries share an index.
static Tensor magnitude_halved(const Tensor &x) {
    Tensor y = sparse_magnitude(x).clone();
    return x._nnz() > y._nnz() ? y.mul_(0.5) : y;
}

// Injected: the result's last index is one too large.
static Tensor magnitude_out_of_range(const Tensor &x) {
    Tensor y = sparse_magnitude(x).clone();
    if (y._nnz() && y.sparse_dim())
        y._indices()[0][-1].fill_(y.size(0));
    return y;
}

static Tensor quantised_magnitude(const Tensor &x) {
    return at::quantize_per_tensor(x.dequantize().abs(), x.q_scale(), x.q_zero_point(), x.scalar_type());
}

// Injected: it forgets the zero point.
static Tensor magnitude_from_zero(const Tensor &x) {
    Tensor values = x.int_repr().to(at::kFloat).mul(x.q_scale());
    return at::quantize_per_tensor(values.abs(), x.q_scale(), x.q_zero_point(), x.scalar_type());
}

template <class Kernel>
static void define(torch::Library &library, const std::string &name, c10::DispatchKey key, Kernel kernel) {
    library.def((name + "(Tensor x) -> Tensor").c_str());
    library.impl(name.c_str(), torch::dispatch(c10::DispatchKey::CPU, magnitude));
    library.impl(name.c_str(), torch::dispatch(key, kernel));
}

TORCH_LIBRARY(faulty, library) {
    define(library, "repeats", c10::DispatchKey::SparseCPU, magnitude_halved);
    define(library, "range", c10::DispatchKey::SparseCPU, magnitude_out_of_range);
    define(library, "zero_point", c10::DispatchKey::QuantizedCPU, magnitude_from_zero);
}

TORCH_LIBRARY(sound, library) {
    define(library, "sparse", c10::DispatchKey::SparseCPU, sparse_magnitude);
    define(library, "quantised", c10::DispatchKey::QuantizedCPU, quantised_magnitude);
}
