/* As much of ONNX Runtime's C API as the adapter needs, under the library's own names. Its Python packages
 * have no headers. */
#ifndef RK_ONNXRUNTIME_API_H
#define RK_ONNXRUNTIME_API_H

#include <stddef.h>
#include <stdint.h>

/* The first versions that have the rows of api.def. */
enum { RK_ORT_API_VERSION = 10, RK_ORT_STRINGS_VERSION = 15 };

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtCustomOpDomain OrtCustomOpDomain;
typedef struct OrtEnv OrtEnv;
typedef struct OrtKernelInfo OrtKernelInfo;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtValue OrtValue;

typedef enum { ORT_NOT_IMPLEMENTED = 9 } OrtErrorCode;
typedef enum { ORT_LOGGING_LEVEL_INFO = 1, ORT_LOGGING_LEVEL_FATAL = 4 } OrtLoggingLevel;
typedef enum { ORT_DISABLE_ALL = 0, ORT_ENABLE_ALL = 99 } GraphOptimizationLevel;
typedef enum { OrtDeviceAllocator = 0 } OrtAllocatorType;
typedef enum { OrtMemTypeDefault = 0 } OrtMemType;
typedef enum {
    INPUT_OUTPUT_REQUIRED = 0,
    INPUT_OUTPUT_OPTIONAL = 1,
    INPUT_OUTPUT_VARIADIC = 2
} OrtCustomOpInputOutputCharacteristic;
typedef enum { ONNX_TYPE_UNKNOWN = 0, ONNX_TYPE_SEQUENCE = 2 } ONNXType;
/* The rest have ONNX's numbers. */
typedef enum {
    ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED = 0,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING = 8
} ONNXTensorElementDataType;

typedef void (*OrtLoggingFunction)(void *context, OrtLoggingLevel severity, const char *category,
                                   const char *logger, const char *place, const char *message);

/* An operator has the members that its `version` had. */
typedef struct OrtCustomOp OrtCustomOp;
struct OrtCustomOp {
    uint32_t version;
    void *CreateKernel;
    const char *(*GetName)(const OrtCustomOp *);
    const char *(*GetExecutionProviderType)(const OrtCustomOp *);
    ONNXTensorElementDataType (*GetInputType)(const OrtCustomOp *, size_t);
    size_t (*GetInputTypeCount)(const OrtCustomOp *);
    ONNXTensorElementDataType (*GetOutputType)(const OrtCustomOp *, size_t);
    size_t (*GetOutputTypeCount)(const OrtCustomOp *);
    void *KernelCompute, *KernelDestroy;
    /* From version 8. */
    OrtCustomOpInputOutputCharacteristic (*GetInputCharacteristic)(const OrtCustomOp *, size_t);
    OrtCustomOpInputOutputCharacteristic (*GetOutputCharacteristic)(const OrtCustomOp *, size_t);
    void *GetInputMemoryType;
    /* From version 14. */
    int (*GetVariadicInputMinArity)(const OrtCustomOp *);
    int (*GetVariadicInputHomogeneity)(const OrtCustomOp *);
    int (*GetVariadicOutputMinArity)(const OrtCustomOp *);
    void *GetVariadicOutputHomogeneity, *CreateKernelV2, *KernelComputeV2, *InferOutputShapeFn;
    /* From version 17. */
    int (*GetStartVersion)(const OrtCustomOp *);
};

typedef union OrtApi {
#define RK_ORT_FUNCTION(place, result, name, ...)                                                            \
    struct {                                                                                                 \
        void *before_##name[place];                                                                          \
        result (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */                                \
    };
#include "api.def"
#undef RK_ORT_FUNCTION
} OrtApi;

typedef struct OrtApiBase {
    const OrtApi *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
} OrtApiBase;

const OrtApiBase *OrtGetApiBase(void);

#endif
