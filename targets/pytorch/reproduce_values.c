/* Sparse and quantised tensors in a script, as values.h makes them. */
#include "reproduce.h"

#include <rankle/source.h>

#include <inttypes.h>

static void write_quantised(FILE *out, const rk_operand *parts) {
    rk_tensor scale = rk_dlpack_to(&parts[1].tensor), zero = rk_dlpack_to(&parts[2].tensor);
    fprintf(out, "torch._make_per_%s_quantized_tensor(", scale.shape.rank ? "channel" : "tensor");
    rk_torch_write_operand(out, parts);
    if (!scale.shape.rank) {
        fputs(", ", out);
        rk_write_scalar(out, RK_PYTHON, RK_FLOAT64, rk_load(scale.dtype, scale.data, 0));
        double point = rk_scalar_to_real(zero.dtype, rk_load(zero.dtype, zero.data, 0));
        fprintf(out, ", %" PRId64 ")",
                rk_dtype_in(zero.dtype, RK_FLOATS) ? rk_scalar_from_real(RK_INT64, point).sint
                                                   : rk_load(zero.dtype, zero.data, 0).sint);
        return;
    }
    for (int part = 1; part <= 2; part++) {
        rk_tensor list = part == 1 ? scale : zero;
        list.shape.rank = 1;
        fputs(",\n    ", out);
        rk_torch_write_tensor(out, &list);
        fputs(part == 1 ? ".double()" : list.dtype == RK_INT64 ? "" : ".long()", out);
    }
    fprintf(out, ", %d)", parts->tensor.ndim - parts[1].tensor.ndim);
}

void rk_torch_write_parts(FILE *out, rk_value_kind kind, const rk_operand *parts) {
    if (kind == RK_VALUE_QUANTISED) {
        write_quantised(out, parts);
        return;
    }
    size_t count = rk_value_forms[kind].count;
    fprintf(out, "torch.%s_tensor(", kind == RK_VALUE_SPARSE ? "sparse_coo" : rk_value_forms[kind].name);
    if (kind == RK_VALUE_SPARSE) {
        rk_tensor rows = rk_dlpack_to(&parts->tensor), columns = rows;
        for (int axis = 0; axis < 2; axis++) {
            columns.shape.dims[axis] = rows.shape.dims[1 - axis];
            columns.strides[axis] = rows.strides[1 - axis];
        }
        rk_torch_write_tensor(out, &columns);
    } else {
        rk_torch_write_operand(out, parts);
        fputs(", ", out);
        rk_torch_write_operand(out, parts + 1);
    }
    fputs(",\n    ", out);
    rk_torch_write_operand(out, &parts[count - 2]);
    rk_tensor shape = rk_dlpack_to(&parts[count - 1].tensor);
    fputs(", [", out);
    rk_write_elements(out, RK_PYTHON, &shape);
    fputs(kind == RK_VALUE_SPARSE && rk_torch_is_coalesced(parts) ? "]).coalesce()" : "])", out);
}

void rk_torch_write_dense_result(FILE *out, const rk_torch_binding *binding) {
    if (rk_torch_is_dense(binding->op, binding->values))
        return;
    fputs(binding->op->returns_one_tensor
              ? "result = result.dequantize() if result.is_quantized else result.clone().to_dense()\n"
              : "result = torch.utils._pytree.tree_map(lambda t: t if not torch.is_tensor(t) else\n"
                "                                      t.dequantize() if t.is_quantized else "
                "t.clone().to_dense(), "
                "result)\n",
          out);
}
