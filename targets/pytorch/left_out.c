/* The operators that are never run, and why. */
#include "call.h"
#include "schemas.h"

#include <rankle/names.h>

/* A row applies to the operators that it names; with `types`, only to those of them that have a parameter of
 * such a type, and with such a name. */
static const struct row {
    const char *reason, *operators, *types, *parameters;
} table[] = {
    {"reads or writes a file", "from_file save load", NULL, NULL},
    {"talks to other processes", "get_gradients *all_reduce* *all_gather* *reduce_scatter* wait_tensor", NULL,
     NULL},
    {"belongs to another device's backend",
     "*cudnn* *miopen* *_mps *mps_* *_cuda_* _cufft* _triton_* *xla* *_overrideable *pin_memory "
     "_copy_from* _thnn_fused_* _fused_dropout _masked_scale conv_depthwise3d _conv_depthwise2d "
     "batch_norm_stats batch_norm_gather_* batch_norm_backward_elemt batch_norm_backward_reduce",
     NULL, NULL},
    {"takes weights that were packed for a backend", "quantized_*_cell quantized_lstm quantized_gru", NULL,
     NULL},
    {"needs nested tensors",
     "*to_padded_tensor _nested_get_* _nested_tensor_size _nested_tensor_st* _nested_tensor_layer_norm "
     "*_nested_example "
     "linear_backward matmul_backward",
     NULL, NULL},
    {"needs tensors in oneDNN's layout",
     "_mkldnn_* mkldnn_linear* mkldnn_*pool* mkldnn_reorder_* max_pool2d_backward", NULL, NULL},
    {"needs a device to be named", "*", "Device", "*"},
    {"takes names of dimensions", "*", "str str[] str[]?",
     "dim dim0 dim1 dim2 dims *_dim outdim names order"},
    {"takes names of dimensions", "align_as align_tensors", NULL, NULL},
    {"takes a raw storage", "*", "Storage", "*"},
    {"rebinds or reinterprets storage, unchecked by design",
     "set set_ set_data _reshape_alias* _nested_view_from_*", NULL, NULL},
    {"skips the checks of its public form by design",
     "_unsafe_*index* _sparse_*_unsafe _sparse_*_with_dims* _coalesced_ _coalesced", NULL, NULL},
    {"takes a pointer packed in a tensor",
     "fbgemm_linear_fp16_* fbgemm_linear_int8_* _wrapped_quantized_linear_prepacked", NULL, NULL},
    {"returns a pointer packed in a tensor", "fbgemm_pack_* _wrapped_linear_prepack", NULL, NULL},
    {"asserts by design", "_assert_* _functional_assert_* _functional_sym_constrain_* _linalg_check_errors",
     NULL, NULL},
    {"exists to test PyTorch itself", "_test_* _foobar", NULL, NULL},
    {"works only inside autograd or vmap",
     "backward _backward retain_grad requires_grad_ _add_batch_dim _remove_batch_dim _make_dual* "
     "_unpack_dual _fw_primal*",
     NULL, NULL},
};

static bool applies(const struct row *row, const rk_torch_operator *op) {
    if (!rk_operator_in(row->operators, op->name))
        return false;
    for (size_t i = 0; row->types && i < op->parameter_count; i++)
        if (rk_name_in(row->types, op->parameters[i].type_name) &&
            rk_name_in(row->parameters, op->parameters[i].name))
            return true;
    return !row->types;
}

const char *rk_torch_left_out(const rk_torch_operator *op) {
    if (!op->on_cpu || !op->has_tensors)
        return op->has_tensors ? "has no CPU kernel" : "neither takes nor makes a tensor";
    for (size_t i = 0; !op->loaded && i < sizeof table / sizeof *table; i++)
        if (applies(&table[i], op))
            return table[i].reason;
    for (const rk_torch_parameter *at = op->parameters; at < op->parameters + op->parameter_count; at++)
        if (!rk_torch_is_settable(at) && !at->optional && !at->has_default)
            return "takes an object that a Case cannot hold";
    return op->parameter_count > RK_TORCH_MAX_PARAMETERS ? "has too many parameters" : NULL;
}
