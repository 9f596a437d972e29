/* PyTorch's minimum through the boxed dispatcher. Argument: seconds. */
#include "bare_loop.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/from_blob.h>

static void call(long extent) {
    static const c10::OperatorHandle op = c10::Dispatcher::singleton().findSchemaOrThrow("aten::minimum", "");
    alignas(64) static float data[8];
    torch::jit::Stack stack{at::from_blob(data, {2, extent}), at::from_blob(data, {2, extent})};
    op.callBoxed(&stack);
}

int main(int argc, char **argv) {
    setenv("OMP_NUM_THREADS", "1", 1);
    return argc == 2 ? run_loop(argv[1], call) : 2;
}
