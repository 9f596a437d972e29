#include "autograd.h"

#include <rankle/names.h>

#include <ATen/TensorOperators.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/_make_dual.h>
#include <ATen/ops/_unpack_dual.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <numeric>

namespace {

using at::Tensor;
using c10::IValue;
using Stack = std::vector<IValue>;
using Tensors = std::vector<Tensor>;

template <class Change> IValue with_tensors(const IValue &value, Change &&change) {
    if (value.isTensor())
        return value.toTensor().defined() ? IValue(change(value.toTensor())) : value;
    if (!value.isList())
        return value;
    c10::impl::GenericList list(value.toList().elementType());
    for (const IValue &item : value.toListRef())
        list.push_back(with_tensors(item, change));
    return list;
}

void append_results(const IValue &value, Tensors &results) {
    if (!value.isList())
        results.push_back(value.isTensor() ? value.toTensor() : Tensor());
    else
        for (const IValue &item : value.toListRef())
            append_results(item, results);
}

bool is_dense(const Tensor &tensor) {
    return tensor.defined() && tensor.layout() == c10::kStrided && !tensor.is_nested();
}

Tensor weights(const Tensor &like, int64_t start, rk_cotangent_layout layout = RK_COTANGENT_CONTIGUOUS) {
    Tensor values = at::empty(layout == RK_COTANGENT_EXPANDED ? c10::IntArrayRef() : like.sizes(),
                              like.is_complex() ? at::kComplexDouble : at::kDouble);
    auto *parts = static_cast<double *>(values.data_ptr());
    for (int64_t i = 0, width = 1 + like.is_complex(); i < width * values.numel(); i++)
        parts[i] = rk_weight(start + i / width, i % width);
    values = values.to(like.scalar_type());
    if (layout != RK_COTANGENT_STRIDED)
        return layout == RK_COTANGENT_EXPANDED ? values.expand(like.sizes()) : values;
    std::vector<int64_t> sizes(like.sizes().rbegin(), like.sizes().rend()), order(sizes.size());
    std::iota(order.rbegin(), order.rend(), 0);
    sizes.push_back(2);
    return at::zeros(sizes, like.scalar_type()).select(-1, 0).permute(order).copy_(values);
}

/* To autograd, an undefined gradient is zero. */
Tensor readable(const Tensor &derivative, const Tensor &like) {
    if (!derivative.defined() || derivative._is_zerotensor())
        return at::zeros(like.sizes(), like.scalar_type());
    return derivative.layout() == c10::kStrided ? derivative.detach() : derivative.detach().to_dense();
}

struct DualLevel {
    const int64_t number = static_cast<int64_t>(torch::autograd::forward_ad::enter_dual_level());
    ~DualLevel() {
        torch::autograd::forward_ad::exit_dual_level(static_cast<uint64_t>(number));
    }
};

class Function {
    const rk_torch_operator &op;
    const Stack &arguments;
    const rk_derivative &derivative;
    Tensors inputs;

    /* The results, where `prepare` has made each input from its tensor. */
    template <class Prepare> Tensors call(Prepare prepare) {
        Stack stack;
        size_t tensors = 0;
        for (size_t i = 0; i < arguments.size(); i++)
            stack.push_back(with_tensors(arguments[i], [&](Tensor tensor) {
                if (rk_differentiates(&derivative, tensors++))
                    tensor = inputs.emplace_back(prepare(tensor.detach()));
                if (rk_torch_is_hermitian(&op, i) && tensor.dim() > 1)
                    tensor = (tensor + tensor.mH()) / 2;
                return op.parameters[i].written ? tensor.clone() : tensor;
            }));
        const Stack held = stack;
        static_cast<const c10::OperatorHandle *>(op.handle)->callBoxed(&stack);
        Tensors results;
        for (const IValue &result : stack)
            append_results(result, results);
        for (size_t i = 0; !op.return_count && i < held.size(); i++)
            if (op.parameters[i].written && !held[i].isNone())
                append_results(held[i], results);
        return results;
    }

    /* Of the sum of each of `outputs` that is tracked, times its partner in `factors`. */
    static Tensors gradients(const Tensors &outputs, const Tensors &factors, const Tensors &variables,
                             bool to_differentiate) {
        Tensors tracked, partners;
        for (size_t i = 0; i < outputs.size(); i++)
            if (outputs[i].defined() && outputs[i].requires_grad()) {
                tracked.push_back(outputs[i]);
                partners.push_back(factors[i]);
            }
        if (tracked.empty())
            return {};
        return torch::autograd::grad(tracked, variables, partners, to_differentiate, to_differentiate,
                                     /*allow_unused=*/true);
    }

    Tensors cotangents_of(const Tensors &results) const {
        Tensors cotangents(results.size());
        for (size_t i = 0; i < results.size(); i++)
            if (results[i].defined())
                cotangents[i] = weights(results[i], rk_cotangent_start(i), derivative.layout);
        return cotangents;
    }

  public:
    Function(const rk_torch_operator &op, const Stack &arguments, const rk_derivative &derivative)
        : op(op), arguments(arguments), derivative(derivative) {}

    Tensors unrecorded() {
        return call([](const Tensor &tensor) { return tensor; });
    }

    Tensors recorded() {
        Tensors results = call([](const Tensor &tensor) { return tensor.requires_grad_(); });
        for (Tensor &result : results)
            if (!is_dense(result) || !result.requires_grad())
                result.reset();
        return results;
    }

    Tensors reverse() {
        Tensors results = recorded(), found = gradients(results, cotangents_of(results), inputs, false);
        for (size_t i = 0; i < found.size(); i++)
            found[i] = readable(found[i], inputs[i]);
        return found;
    }

    Tensors forward() {
        DualLevel level;
        Tensors results = call([&](const Tensor &tensor) {
            return at::_make_dual(tensor, weights(tensor, rk_tangent_start(inputs.size())), level.number);
        });
        for (Tensor &result : results) {
            Tensor tangent =
                is_dense(result) ? std::get<1>(at::_unpack_dual(result, level.number)) : Tensor();
            result = tangent.defined() ? readable(tangent, result) : tangent;
        }
        return results;
    }

    Tensors second() {
        Tensors results = recorded(), cotangents = cotangents_of(results), variables = inputs, tangents;
        for (const Tensor &cotangent : cotangents)
            if (cotangent.defined())
                variables.push_back(cotangent.requires_grad_());
        Tensors first = gradients(results, cotangents, inputs, true);
        for (size_t i = 0; i < first.size(); i++) {
            tangents.push_back(weights(inputs[i], rk_tangent_start(i)));
            if (!is_dense(first[i]))
                first[i].reset();
        }
        Tensors found = gradients(first, tangents, variables, false);
        for (size_t i = 0; i < found.size(); i++)
            found[i] = readable(found[i], variables[i]);
        for (size_t i = 0; !found.empty() && i < results.size(); i++)
            if (!results[i].defined())
                found.emplace(found.begin() + std::ssize(inputs) + static_cast<ptrdiff_t>(i));
        return found;
    }
};

} // namespace

Stack rk_torch_differentiate(const rk_torch_operator &op, const Stack &arguments,
                             const rk_derivative &derivative) {
    static constexpr Tensors (Function::*modes[])() = {&Function::unrecorded, &Function::recorded,
                                                       &Function::reverse, &Function::forward,
                                                       &Function::second};
    Tensors found = (Function(op, arguments, derivative).*modes[derivative.mode - RK_UNRECORDED])();
    return {found.begin(), found.end()};
}

bool rk_torch_is_differentiable(const rk_torch_operator *op) {
    using Key = c10::DispatchKey;
    const auto &handle = *static_cast<const c10::OperatorHandle *>(op->handle);
    auto is_out = [](const rk_torch_parameter &parameter) {
        return parameter.written && parameter.keyword_only;
    };
    return std::none_of(op->parameters, op->parameters + op->parameter_count, is_out) &&
           std::ranges::any_of(std::array{Key::Autograd, Key::AutogradCPU, Key::CompositeImplicitAutograd},
                               [&](Key key) { return handle.hasKernelForDispatchKey(key); });
}

bool rk_torch_is_hermitian(const rk_torch_operator *op, size_t parameter) {
    return parameter == 0 && !op->loaded &&
           rk_operator_in("cholesky linalg_cholesky linalg_cholesky_ex *linalg_eigh linalg_eigvalsh symeig "
                          "linalg_matrix_sqrth",
                          op->name);
}
