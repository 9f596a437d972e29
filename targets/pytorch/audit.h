/* Holds a call to its operator's schema and Meta kernel, and its sparse results to their invariants. It is
 * C++, and only dispatcher.cc includes it, so that PyTorch's headers are compiled once. reproduce_audit.c
 * writes the same checks in Python. */
#ifndef RK_PYTORCH_AUDIT_H
#define RK_PYTORCH_AUDIT_H

#include "operator.h"
#include "values.h"

#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/core/InferenceMode.h>
#include <rankle/names.h>

#include <optional>

class Audit {
    using Stack = std::vector<c10::IValue>;
    /* A tensor, and the position of the parameter or the return that it belongs to. */
    struct Placed {
        size_t position;
        at::Tensor tensor;
    };

    const rk_torch_operator &op;
    const c10::OperatorHandle &handle;
    bool checks_schema;
    bool inputs_keep_invariants =
        true; /* by the library's own check, which also asks for contiguous indices */
    std::vector<Placed> inputs;
    std::vector<std::string> bytes_before; /* beside `inputs` */
    Stack meta_arguments; /* held, since 1.13 returns `out=` tensors that it no longer holds itself */
    std::optional<Stack> meta_results;

    static std::vector<Placed> tensors_in(const Stack &values) {
        std::vector<Placed> found;
        for (size_t i = 0; i < values.size(); i++)
            for (const c10::IValue &item :
                 values[i].isList() ? values[i].toListRef() : c10::ArrayRef(values[i]))
                if (item.isTensor() && item.toTensor().defined())
                    found.push_back({i, item.toTensor()});
        return found;
    }

    static std::string_view bytes_of(const at::Tensor &tensor) {
        return {static_cast<const char *>(tensor.storage().data()), tensor.storage().nbytes()};
    }

    static bool shares(const at::Tensor &left, const at::Tensor &right) {
        return left.has_storage() && right.has_storage() && left.numel() && right.numel() &&
               left.is_alias_of(right);
    }

    static c10::IValue on_meta(const c10::IValue &value) {
        if (value.isTensor()) {
            const at::Tensor &tensor = value.toTensor();
            return at::Tensor(
                at::detail::empty_strided_meta(tensor.sizes(), tensor.strides(), tensor.scalar_type()));
        }
        if (!value.isList())
            return value;
        c10::impl::GenericList list(value.toList().elementType());
        for (const c10::IValue &item : value.toListRef())
            list.push_back(on_meta(item));
        return list;
    }

    std::string undeclared_write() const {
        for (size_t i = 0; i < inputs.size(); i++)
            if (const rk_torch_parameter &parameter = op.parameters[inputs[i].position];
                !parameter.written && bytes_of(inputs[i].tensor) != bytes_before[i])
                return c10::str("write to ", parameter.name, ": The call writes to ", parameter.name,
                                ", which its schema does not mark as in Tensor(a!).");
        return {};
    }

    bool may_alias(const c10::Argument &left, const c10::Argument &right) const {
        return left.alias_info() && right.alias_info();
    }

    std::string undeclared_alias(const std::vector<Placed> &outputs) const {
        const auto &returns = handle.schema().returns();
        for (const Placed &output : outputs) {
            for (const Placed &input : inputs)
                if (const char *name = op.parameters[input.position].name;
                    shares(output.tensor, input.tensor) &&
                    !may_alias(returns[output.position], handle.schema().arguments()[input.position]))
                    return c10::str("alias of ", name, ": Result ", output.position,
                                    " shares its memory with ", name,
                                    ", and the schema does not mark both as in Tensor(a).");
            for (const Placed *other = outputs.data(); other->position < output.position; other++)
                if (shares(output.tensor, other->tensor) &&
                    !may_alias(returns[output.position], returns[other->position]))
                    return c10::str("aliased results: Results ", other->position, " and ", output.position,
                                    " share their memory, and the schema does not say so.");
        }
        return {};
    }

    std::string meta_difference(const std::vector<Placed> &outputs) const {
        std::vector<Placed> foretold = tensors_in(*meta_results);
        if (foretold.size() != outputs.size())
            return c10::str("Meta count: The call gives ", outputs.size(),
                            " tensors, and the Meta kernel gives ", foretold.size(), ".");
        for (size_t i = 0; i < outputs.size(); i++) {
            const at::Tensor &real = outputs[i].tensor, &meta = foretold[i].tensor;
            if (real.is_nested())
                continue;
            if (real.sizes() != meta.sizes())
                return c10::str("Meta shape: Output ", i, " has the shape ", real.sizes(),
                                ", and the Meta kernel gives ", meta.sizes(), ".");
            if (real.scalar_type() != meta.scalar_type())
                return c10::str("Meta dtype: Output ", i, " is ", real.scalar_type(),
                                ", and the Meta kernel gives ", meta.scalar_type(), ".");
        }
        return {};
    }

  public:
    /* Before the call. */
    Audit(const rk_torch_operator &op, const Stack &arguments, bool is_dense)
        : op(op), handle(*static_cast<const c10::OperatorHandle *>(op.handle)),
          checks_schema(op.trusts_schema && is_dense), inputs(tensors_in(arguments)) {
        for (const Placed &input : inputs)
            inputs_keep_invariants &=
                !kinds::is_sparse(input.tensor) || kinds::broken_invariant(input.tensor).empty();
        for (size_t i = 0; checks_schema && i < inputs.size(); i++)
            bytes_before.emplace_back(bytes_of(inputs[i].tensor));
        if (!op.has_meta || !is_dense || inputs.empty())
            return;
        /* A Meta kernel refuses where a shape depends on the values, and then says nothing. */
        try {
            c10::InferenceMode without_autograd; /* which 1.13 lacks for Meta tensors */
            for (const c10::IValue &argument : arguments)
                meta_arguments.push_back(on_meta(argument));
            Stack stack = meta_arguments;
            handle.callBoxed(&stack);
            meta_results = std::move(stack);
        } catch (const std::exception &) {
        }
    }

    /* After it: as in rk_request's `audit`, or empty. */
    std::string breach(const Stack &results) const {
        std::vector<Placed> outputs = tensors_in(results);
        /* These leave it to the caller to fill in the indices. */
        bool is_fresh = rk_operator_in("*resize* *empty*", op.name);
        for (const Placed &output : outputs)
            if (std::string why = inputs_keep_invariants && !is_fresh && kinds::is_sparse(output.tensor)
                                      ? kinds::broken_invariant(output.tensor)
                                      : "";
                !why.empty())
                return c10::str("sparse invariants: Result ", output.position,
                                " breaks the invariants of its layout: ", why);
        std::string found = checks_schema ? undeclared_write() : "";
        if (found.empty() && checks_schema)
            found = undeclared_alias(outputs);
        return found.empty() && meta_results ? meta_difference(outputs) : found;
    }
};

#endif
