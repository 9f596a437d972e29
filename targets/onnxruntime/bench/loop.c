/* ONNX Runtime's Min through the C API, in one session. Arguments: seconds, and a model with inputs a and b.
 */
#include "bare_loop.h"

#include <onnxruntime_c_api.h>

static const OrtApi *api;
static OrtSession *session;
static OrtMemoryInfo *memory;

static void check(OrtStatus *status) {
    if (status) {
        fprintf(stderr, "%s\n", api->GetErrorMessage(status));
        exit(1);
    }
}

static void call(long extent) {
    static float data[8];
    OrtValue *inputs[2], *output = NULL;
    for (int i = 0; i < 2; i++)
        check(api->CreateTensorWithDataAsOrtValue(memory, data, sizeof data, (int64_t[]){2, extent}, 2,
                                                  ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &inputs[i]));
    check(api->Run(session, NULL, (const char *[]){"a", "b"}, (const OrtValue *const *)inputs, 2,
                   (const char *[]){"y"}, 1, &output));
    api->ReleaseValue(inputs[0]);
    api->ReleaseValue(inputs[1]);
    api->ReleaseValue(output);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    OrtEnv *environment;
    OrtSessionOptions *options;
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    api = OrtGetApiBase()->GetApi(ORT_API_VERSION);
    check(api->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "bench", &environment));
    check(api->DisableTelemetryEvents(environment));
    check(api->CreateSessionOptions(&options));
    check(api->SetIntraOpNumThreads(options, 1));
    check(api->DisableCpuMemArena(options));
    check(api->DisableMemPattern(options));
    check(api->CreateSession(environment, argv[2], options, &session));
    check(api->CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &memory));
    return run_loop(argv[1], call);
}
