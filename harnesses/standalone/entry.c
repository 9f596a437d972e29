/* The engine's entry points. Compiled once for each harness, with -DRK_HARNESS_OPERATOR='"min"', and linked
 * with a plug-in and the libraries rankle-standalone, -harness, -case, -case-proto, -plugin, -kernels and
 * protobuf-c. */
#include "standalone.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc;
    rk_standalone_open(RK_HARNESS_OPERATOR, (*argv)[0]);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rk_standalone_run(data, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    size_t made = rk_standalone_mutate(data, size, capacity, seed);
    return made ? made : LLVMFuzzerMutate(data, size, capacity);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t capacity, unsigned seed) {
    return rk_standalone_cross(first, first_size, second, second_size, out, capacity, seed);
}
