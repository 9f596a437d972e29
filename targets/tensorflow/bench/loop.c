/* TensorFlow's Minimum through the eager C API. Argument: seconds. */
#include "bare_loop.h"

#include <tensorflow/c/eager/c_api.h>

static TFE_Context *context;
static TF_Status *status;

static void keep(void *data, size_t bytes, void *unused) {
    (void)data, (void)bytes, (void)unused;
}

static void call(long extent) {
    static _Alignas(64) float data[8];
    TFE_Op *op = TFE_NewOp(context, "Minimum", status);
    for (int i = 0; i < 2; i++) {
        TF_Tensor *tensor = TF_NewTensor(TF_FLOAT, (int64_t[]){2, extent}, 2, data,
                                         2 * (size_t)extent * sizeof *data, keep, NULL);
        TFE_TensorHandle *handle = TFE_NewTensorHandle(tensor, status);
        TFE_OpAddInput(op, handle, status);
        TFE_DeleteTensorHandle(handle);
        TF_DeleteTensor(tensor);
    }
    TFE_TensorHandle *result;
    TFE_Execute(op, &result, &(int){1}, status);
    if (TF_GetCode(status) != TF_OK) {
        fprintf(stderr, "%s\n", TF_Message(status));
        exit(1);
    }
    TFE_DeleteTensorHandle(result);
    TFE_DeleteOp(op);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    setenv("TF_NUM_INTRAOP_THREADS", "1", 1);
    setenv("TF_NUM_INTEROP_THREADS", "1", 1);
    status = TF_NewStatus();
    context = TFE_NewContext(TFE_NewContextOptions(), status);
    return run_loop(argv[1], call);
}
