#include "tensors.h"

#include <tensorflow/c/tf_tstring.h>

#include <stdlib.h>

static void leave_to_host(void *data, size_t bytes, void *context) {
    (void)data, (void)bytes, (void)context;
}

static void free_strings(void *data, size_t bytes, void *context) {
    (void)context;
    for (size_t i = 0; i < bytes / sizeof(TF_TString); i++)
        TF_StringDealloc((TF_TString *)data + i);
    free(data);
}

/* As in Python, a string of up to 22 bytes lies in the tensor, and a longer one in a block of its own, and a
 * NUL follows it. Views of the host's bytes would show faults that no script could. */
static TF_Tensor *copy_strings(const rk_operand *parts, size_t *budget) {
    rk_tensor offsets = rk_dlpack_to(&parts->tensor);
    int64_t count = rk_shape_count(&offsets.shape);
    size_t bytes = (size_t)count * sizeof(TF_TString);
    void *memory = NULL;
    if (__builtin_sub_overflow(*budget, bytes + parts[1].bytes, budget) ||
        (count && posix_memalign(&memory, 64, bytes) != 0))
        return NULL;
    TF_TString *strings = memory;
    for (int64_t i = 0; i < count; i++) {
        rk_string text = rk_operand_string(parts, i);
        TF_StringInit(&strings[i]);
        TF_StringCopy(&strings[i], text.bytes, text.size);
    }
    return TF_NewTensor(TF_STRING, offsets.shape.dims, offsets.shape.rank, strings, bytes, free_strings,
                        NULL);
}

/* TensorFlow never reuses a borrowed buffer for a result. An empty tensor has no buffer, as in Python. */
TF_Tensor *rk_tf_tensor(const rk_argument *argument, size_t index, size_t *budget) {
    const rk_operand *operand = rk_argument_value(argument, index);
    if (argument->kind == RK_VALUE_STRINGS)
        return copy_strings(operand, budget);
    const DLTensor *from = &operand->tensor;
    return TF_NewTensor((TF_DataType)rk_tf_type_at(argument, index), from->shape, from->ndim,
                        operand->bytes ? from->data : NULL, operand->bytes, leave_to_host, NULL);
}
