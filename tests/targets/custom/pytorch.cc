// Custom operators for PyTorch. Those in `faulty` each have an injected fault, and those in `sound` have
// none.
#include <ATen/core/Tensor.h>
#include <torch/library.h>

using at::Tensor;

static void check_matrix(const Tensor &x) {
    TORCH_CHECK(x.dim() == 2 && x.scalar_type() == at::kFloat, "x must be a float32 matrix");
    // PyTorch 1.13 itself crashes on the strides of a vast empty tensor.
    TORCH_CHECK(x.size(0) < INT32_MAX && x.size(1) < INT32_MAX, "x is too large");
}

// Injected: the column just past the last is let through.
Tensor column(const Tensor &x, int64_t index) {
    check_matrix(x);
    TORCH_CHECK(index >= 0 && index <= x.size(1), "no such column");
    Tensor dense = x.contiguous(), y = x.new_empty({x.size(0)});
    for (int64_t row = 0; row < x.size(0); row++)
        y.data_ptr<float>()[row] = dense.data_ptr<float>()[row * x.size(1) + index];
    return y;
}

// Injected: contiguous() need not copy, so this writes to its input.
Tensor doubled(const Tensor &x) {
    check_matrix(x);
    return x.contiguous().mul_(2).clone();
}

Tensor doubled_copy(const Tensor &x) {
    check_matrix(x);
    return doubled(x.clone());
}

// Injected: reshape() need not copy, so the result is a view.
Tensor flat(const Tensor &x) {
    check_matrix(x);
    return x.reshape({x.numel()});
}

// Injected: one tensor is returned twice.
std::tuple<Tensor, Tensor> twins(const Tensor &x) {
    Tensor y = flat(x).clone();
    return {y, y};
}

Tensor first_half(const Tensor &x) {
    check_matrix(x);
    return x.narrow(0, 0, x.size(0) / 2).clone();
}

Tensor first_half_meta(const Tensor &x) {
    return x.new_empty({x.size(0) / 2, x.size(1)});
}

// Injected: it rounds the other way.
Tensor first_half_wrong_shape(const Tensor &x) {
    return x.new_empty({(x.size(0) + 1) / 2, x.size(1)});
}

// Injected: it forgets the input's dtype.
Tensor first_half_wrong_dtype(const Tensor &x) {
    return x.new_empty({x.size(0) / 2, x.size(1)}, at::kDouble);
}

TORCH_LIBRARY(faulty, m) {
    m.def("column(Tensor x, int index) -> Tensor");
    m.def("doubled(Tensor x) -> Tensor");
    m.def("flat(Tensor x) -> Tensor");
    m.def("twins(Tensor x) -> (Tensor, Tensor)");
    m.def("meta_shape(Tensor x) -> Tensor");
    m.def("meta_dtype(Tensor x) -> Tensor");
}

TORCH_LIBRARY_IMPL(faulty, CPU, m) {
    m.impl("column", column);
    m.impl("doubled", doubled);
    m.impl("flat", flat);
    m.impl("twins", twins);
    m.impl("meta_shape", first_half);
    m.impl("meta_dtype", first_half);
}

TORCH_LIBRARY_IMPL(faulty, Meta, m) {
    m.impl("meta_shape", first_half_wrong_shape);
    m.impl("meta_dtype", first_half_wrong_dtype);
}

TORCH_LIBRARY(sound, m) {
    m.def("doubled(Tensor(a!) x) -> Tensor");
    m.def("flat(Tensor(a) x) -> Tensor(a)");
    m.def("first_half(Tensor x) -> Tensor");
    // These share their names with operators of PyTorch, and nothing else.
    m.def("sigmoid(Tensor x) -> Tensor");
    m.def("save(Tensor x) -> Tensor");
    m.def("on_gpu(Tensor x) -> Tensor");
}

TORCH_LIBRARY_IMPL(sound, CPU, m) {
    m.impl("doubled", doubled);
    m.impl("flat", flat);
    m.impl("first_half", first_half);
    m.impl("sigmoid", doubled_copy);
    m.impl("save", first_half);
}

TORCH_LIBRARY_IMPL(sound, Meta, m) {
    m.impl("first_half", first_half_meta);
}

TORCH_LIBRARY_IMPL(sound, CUDA, m) {
    m.impl("on_gpu", first_half);
}
