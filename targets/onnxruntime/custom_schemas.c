/* Schemas for the custom operators of --load. */
#include "custom.h"

#include <string.h>

enum { MOST_VARIADIC_OUTPUTS = 8 };
#define NUMPY_DTYPES (RK_REALS & ~RK_ONLY(RK_BFLOAT16))

/* What all the CPU kernels of one operator take, in the shape of the first. */
typedef struct signature {
    const OrtCustomOp *first;
    size_t input_count;
    rk_dtypes dtypes[RK_MAX_INPUTS]; /* masks of ONNX's numbers, so with strings */
} signature;

static bool is_same_operator(const rk_ort_custom *left, const rk_ort_custom *right) {
    return strcmp(left->domain, right->domain) == 0 &&
           strcmp(left->kernel->GetName(left->kernel), right->kernel->GetName(right->kernel)) == 0;
}

static rk_dtypes dtypes_of(ONNXTensorElementDataType type) {
    if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED)
        return NUMPY_DTYPES;
    return (int)type < RK_DTYPE_END
               ? RK_ONLY(type) & (NUMPY_DTYPES | RK_ONLY(ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING))
               : 0;
}

static void add_kernel(signature *all, const OrtCustomOp *kernel) {
    const char *provider = kernel->GetExecutionProviderType(kernel);
    if (provider && strcmp(provider, "CPUExecutionProvider") != 0)
        return;
    if (!all->first) {
        all->first = kernel;
        all->input_count = kernel->GetInputTypeCount(kernel);
    }
    for (size_t i = 0; i < kernel->GetInputTypeCount(kernel) && i < RK_MAX_INPUTS; i++)
        all->dtypes[i] |= dtypes_of(kernel->GetInputType(kernel, i));
}

/* The library's "lite" wrappers call every input and output optional, the first result too, and crash where
 * one is missing. */
static OrtCustomOpInputOutputCharacteristic role_of(const OrtCustomOp *kernel, bool is_input, size_t index) {
    if (kernel->version < 8)
        return INPUT_OUTPUT_REQUIRED;
    OrtCustomOpInputOutputCharacteristic role =
        (is_input ? kernel->GetInputCharacteristic : kernel->GetOutputCharacteristic)(kernel, index);
    bool is_lite = (kernel->GetOutputTypeCount(kernel) &&
                    kernel->GetOutputCharacteristic(kernel, 0) == INPUT_OUTPUT_OPTIONAL) ||
                   (kernel->GetInputTypeCount(kernel) &&
                    kernel->GetInputCharacteristic(kernel, 0) == INPUT_OUTPUT_OPTIONAL);
    return is_lite && role == INPUT_OUTPUT_OPTIONAL ? INPUT_OUTPUT_REQUIRED : role;
}

static const char *reason_to_leave_out(const signature *all) {
    if (!all->first)
        return "has no CPU kernel";
    if (all->input_count > RK_MAX_INPUTS || all->first->GetOutputTypeCount(all->first) > RK_MAX_INPUTS)
        return "has too many inputs or outputs";
    for (size_t i = 0; i < all->input_count; i++)
        if (!all->dtypes[i] && role_of(all->first, true, i) != INPUT_OUTPUT_OPTIONAL)
            return "takes a dtype that NumPy lacks";
    return "";
}

/* Inputs with the same choice of dtypes are taken to agree. */
static void write_inputs(FILE *out, const signature *all) {
    for (size_t i = 0; i < all->input_count; i++) {
        OrtCustomOpInputOutputCharacteristic role = role_of(all->first, true, i);
        bool is_variadic = role == INPUT_OUTPUT_VARIADIC;
        size_t group = 0;
        while (all->dtypes[group] != all->dtypes[i])
            group++;
        fprintf(out, "input\tinput%zu\t%s\t%u\t%zu\t%d\n", i,
                is_variadic                     ? "variadic"
                : role == INPUT_OUTPUT_OPTIONAL ? "optional"
                                                : "",
                (unsigned)all->dtypes[i],
                is_variadic && !all->first->GetVariadicInputHomogeneity(all->first) ? 0 : group + 1,
                is_variadic ? all->first->GetVariadicInputMinArity(all->first) : 0);
    }
}

static void count_outputs(const OrtCustomOp *kernel, size_t *least, size_t *most) {
    *least = *most = kernel->GetOutputTypeCount(kernel);
    if (*most && role_of(kernel, false, *most - 1) == INPUT_OUTPUT_VARIADIC) {
        *least += (size_t)kernel->GetVariadicOutputMinArity(kernel) - 1;
        *most = *least + MOST_VARIADIC_OUTPUTS;
    }
    while (*least > 1 && *least <= kernel->GetOutputTypeCount(kernel) &&
           role_of(kernel, false, *least - 1) == INPUT_OUTPUT_OPTIONAL)
        --*least;
    *least = *least ? *least : 1;
}

/* The library makes a kernel while it loads a model, so this call is never run. */
static void write_attributes(FILE *out, const char *op, int opset, size_t outputs, const signature *all) {
    rk_tensor tensors[RK_MAX_INPUTS];
    rk_operand operands[RK_MAX_INPUTS];
    rk_argument inputs[RK_MAX_INPUTS] = {0};
    for (size_t i = 0; i < all->input_count; i++) {
        ONNXTensorElementDataType type = all->first->GetInputType(all->first, i);
        rk_value_kind kind = type == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING ? RK_VALUE_STRINGS : RK_VALUE_DENSE;
        tensors[i] = rk_tensor_dense(type && !kind ? (rk_dtype)type : RK_FLOAT32, RK_SCALAR_SHAPE, NULL);
        if (!rk_dtype_in(tensors[i].dtype, NUMPY_DTYPES))
            continue;
        operands[i] = (rk_operand){.tensor = rk_dlpack_from(&tensors[i])};
        inputs[i] = (rk_argument){.count = 1, .items = &operands[i], .kind = kind};
    }
    rk_ort_write_attributes(out, &(rk_request){.op = op,
                                               .opset = opset,
                                               .inputs = inputs,
                                               .input_count = all->input_count,
                                               .outputs = outputs,
                                               .threads = 1});
}

static rk_status write_operator(FILE *out, const rk_ort_custom *named, const signature *all,
                                rk_message *message) {
    char op[256];
    int length = snprintf(op, sizeof op, "%s::%s", *named->domain ? named->domain : "onnx",
                          named->kernel->GetName(named->kernel));
    if (strcspn(op, "\t\n/") != (size_t)length)
        return RK_FAIL(message, RK_INVALID,
                       "the name %.100s is too long, or holds a slash, a tab or a line break", op);
    const OrtCustomOp *first = all->first;
    const char *reason = reason_to_leave_out(all);
    int opset = first && first->version >= 17 && first->GetStartVersion ? first->GetStartVersion(first) : 1;
    size_t least = 1, most = 1;
    if (first)
        count_outputs(first, &least, &most);
    fprintf(out, "op\t%s\t%d\tloaded\t%zu\t%zu\t%s\n", op, opset, least, most, reason);
    if (*reason || !first)
        return RK_OK;
    write_inputs(out, all);
    for (size_t i = 0; i < first->GetOutputTypeCount(first); i++)
        fprintf(out, "output\toutput%zu\t\t%u\t0\t0\n", i, (unsigned)NUMPY_DTYPES);
    write_attributes(out, op, opset, least, all);
    return RK_OK;
}

rk_status rk_ort_custom_describe(FILE *out, rk_message *message) {
    const rk_ort_custom *kernels;
    size_t count;
    RK_TRY(rk_ort_custom_load(&kernels, &count, message));
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (!is_same_operator(&kernels[first], &kernels[i]))
            first++;
        if (first < i)
            continue;
        signature all = {0};
        for (size_t k = i; k < count; k++)
            if (is_same_operator(&kernels[k], &kernels[i]))
                add_kernel(&all, kernels[k].kernel);
        RK_TRY(write_operator(out, &kernels[i], &all, message));
    }
    return RK_OK;
}
