/* Custom operators for ONNX Runtime, in C so that they compile at once. Tests define VERSION to ask for
 * another version of the API, and NO_OPERATORS to register none. */
#include <onnxruntime_c_api.h>

#include <stdlib.h>

#ifndef VERSION
#define VERSION ORT_API_VERSION
#endif

static const OrtApi *api;

/* Tensors here are whole and well typed, so none of these calls can fail. */
static void must(OrtStatus *status) {
    if (status)
        abort();
}

typedef struct kernel {
    int64_t shift;
    float gain;
} kernel;

/* `shift` is required, and `gain` is not. */
static OrtStatus *create(const OrtCustomOp *op, const OrtApi *given, const OrtKernelInfo *info, void **made) {
    kernel settings = {.gain = 1};
    OrtStatus *status = api->KernelInfoGetAttribute_int64(info, "shift", &settings.shift);
    if (status)
        return status;
    api->ReleaseStatus(api->KernelInfoGetAttribute_float(info, "gain", &settings.gain));
    *(kernel *)(*made = malloc(sizeof settings)) = settings;
    return NULL;
}

static size_t open_tensors(OrtKernelContext *context, float **x, float **y) {
    const OrtValue *input;
    OrtValue *output;
    OrtTensorTypeAndShapeInfo *info;
    size_t count;
    must(api->KernelContext_GetInput(context, 0, &input));
    must(api->GetTensorTypeAndShape(input, &info));
    must(api->GetTensorShapeElementCount(info, &count));
    api->ReleaseTensorTypeAndShapeInfo(info);
    must(api->KernelContext_GetOutput(context, 0, &(int64_t){(int64_t)count}, 1, &output));
    must(api->GetTensorMutableData((OrtValue *)input, (void **)x));
    must(api->GetTensorMutableData(output, (void **)y));
    return count;
}

OrtStatus *rotate(void *settings, OrtKernelContext *context) {
    const kernel *self = settings;
    float *x, *y;
    size_t count = open_tensors(context, &x, &y);
    for (size_t i = 0; i < count; i++)
        y[i] = self->gain * x[(i + (size_t)self->shift) % count];
    return NULL;
}

/* Injected: it does not wrap around. */
OrtStatus *slide(void *settings, OrtKernelContext *context) {
    const kernel *self = settings;
    float *x, *y;
    size_t count = open_tensors(context, &x, &y);
    for (size_t i = 0; i < count; i++)
        y[i] = self->gain * x[i + (size_t)self->shift % count];
    return NULL;
}

static const char *name(const OrtCustomOp *op) {
    return op->KernelComputeV2 == rotate ? "Rotate" : "Slide";
}

static const char *provider(const OrtCustomOp *op) {
    return NULL;
}

static size_t one(const OrtCustomOp *op) {
    return 1;
}

static ONNXTensorElementDataType floats(const OrtCustomOp *op, size_t index) {
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
}

static OrtCustomOpInputOutputCharacteristic required(const OrtCustomOp *op, size_t index) {
    return INPUT_OUTPUT_REQUIRED;
}

static OrtMemType memory(const OrtCustomOp *op, size_t index) {
    return OrtMemTypeDefault;
}

#define OPERATOR(compute)                                                                                    \
    {                                                                                                        \
        .version = 16, .CreateKernelV2 = create, .GetName = name, .GetExecutionProviderType = provider,      \
        .GetInputType = floats, .GetInputTypeCount = one, .GetOutputType = floats,                           \
        .GetOutputTypeCount = one, .KernelComputeV2 = (compute), .KernelDestroy = free,                      \
        .GetInputCharacteristic = required, .GetOutputCharacteristic = required,                             \
        .GetInputMemoryType = memory                                                                         \
    }

OrtStatus *RegisterCustomOps(OrtSessionOptions *options, const OrtApiBase *base) {
    static const OrtCustomOp operators[] = {OPERATOR(rotate), OPERATOR(slide)};
    static OrtCustomOpDomain *domain;
    api = base->GetApi(VERSION);
    if (!domain) {
        must(api->CreateCustomOpDomain("org.example", &domain));
#ifndef NO_OPERATORS
        must(api->CustomOpDomain_Add(domain, &operators[0]));
        must(api->CustomOpDomain_Add(domain, &operators[1]));
#endif
    }
    return api->AddCustomOpDomain(options, domain);
}
