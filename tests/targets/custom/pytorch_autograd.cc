// Custom operators with derivatives of their own. Those in `faulty` each have an injected fault.
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

using at::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

enum Fault { NONE, HALVED, IGNORES_STRIDES, THROWS, OVERRUNS, CONSTANT_SLOPE, ONLY_TOGETHER, UNFINISHED };

// x * x * y, for vectors of one length.
struct Product : torch::autograd::Function<Product> {
    static Tensor forward(AutogradContext *context, const Tensor &x, const Tensor &y, int64_t fault) {
        TORCH_CHECK(x.dim() == 1 && x.sizes() == y.sizes() && x.is_floating_point() && x.dtype() == y.dtype(),
                    "x and y must be float vectors of one length");
        context->save_for_backward({x, y});
        context->saved_data["fault"] = fault;
        return x.mul(x).mul(y);
    }

    static variable_list backward(AutogradContext *context, variable_list gradients) {
        Tensor x = context->get_saved_variables()[0], y = context->get_saved_variables()[1], g = gradients[0];
        int64_t fault = context->saved_data["fault"].toInt();
        TORCH_CHECK(fault != UNFINISHED, "the derivative is not implemented");
        TORCH_CHECK(fault != THROWS || x.numel() < 2, "the saved tensor is too long");
        if (fault == IGNORES_STRIDES && g.stride(0) > 1)
            g = g.as_strided(g.sizes(), {1});
        if (fault == OVERRUNS && x.numel() > 1) {
            Tensor scratch = x.new_empty({x.numel()}, at::kDouble);
            scratch.data_ptr<double>()[x.numel()] = 0;
        }
        Tensor of_x = g.mul(fault == CONSTANT_SLOPE ? x.detach() : x).mul(y).mul(fault == HALVED ? 1 : 2);
        return {of_x, fault == ONLY_TOGETHER && !x.requires_grad() ? Tensor() : g.mul(x).mul(x), Tensor()};
    }
};

template <Fault fault> Tensor product(const Tensor &x, const Tensor &y) {
    return Product::apply(x, y, fault);
}

// Injected: a term with no value and no gradient, but with a tangent.
Tensor stray_tangent(const Tensor &x) {
    Tensor y = x.mul(x);
    at::NoGradGuard only_reverse_mode;
    return y.add_(x.sub(x.detach()));
}

// Injected: it takes another path for training.
Tensor moody(const Tensor &x) {
    return x.add(x.requires_grad() ? 1 : 0);
}

// Any slope will do at the kink.
Tensor magnitude(const Tensor &x) {
    return x.abs().add(x.sub(x.detach()).mul(x.eq(0)).mul(7));
}

// Injected: half the gradient, in an operator that has no float64.
Tensor single(const Tensor &x) {
    TORCH_CHECK(x.scalar_type() == at::kFloat, "x must be float32");
    return x.mul(x.detach());
}

// It returns early, before its check, for an empty x. Its backward pass always throws.
Tensor hasty(const Tensor &x, int64_t limit) {
    TORCH_CHECK(!x.numel() || limit >= 0, "limit must not be negative");
    return x.exp().mul_(2);
}

TORCH_LIBRARY(faulty, m) {
    m.def("hasty(Tensor x, int limit) -> Tensor", hasty);
    m.def("halved(Tensor x, Tensor y) -> Tensor", product<HALVED>);
    m.def("ignores_strides(Tensor x, Tensor y) -> Tensor", product<IGNORES_STRIDES>);
    m.def("throws(Tensor x, Tensor y) -> Tensor", product<THROWS>);
    m.def("overruns(Tensor x, Tensor y) -> Tensor", product<OVERRUNS>);
    m.def("constant_slope(Tensor x, Tensor y) -> Tensor", product<CONSTANT_SLOPE>);
    m.def("only_together(Tensor x, Tensor y) -> Tensor", product<ONLY_TOGETHER>);
    m.def("stray_tangent(Tensor x) -> Tensor", stray_tangent);
    m.def("moody(Tensor x) -> Tensor", moody);
    m.def("single(Tensor x) -> Tensor", single);
}

TORCH_LIBRARY(sound, m) {
    m.def("product(Tensor x, Tensor y) -> Tensor", product<NONE>);
    m.def("unfinished(Tensor x, Tensor y) -> Tensor", product<UNFINISHED>);
    m.def("magnitude(Tensor x) -> Tensor", magnitude);
}
