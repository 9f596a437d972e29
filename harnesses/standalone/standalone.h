/* A harness that needs no rankle command: one described operator of the plug-in that is linked in, behind
 * libFuzzer's interface. Faults are left to the sanitizers that it is built with. */
#ifndef RK_HARNESSES_STANDALONE_H
#define RK_HARNESSES_STANDALONE_H

#include <stddef.h>
#include <stdint.h>

/* Loads the plug-in, with the folder of `program` as its own. Exits with 2 if it cannot run the operator. */
void rk_standalone_open(const char *name, const char *program);

/* Runs the case that the bytes decode to. Aborts on a wrong result. */
void rk_standalone_run(const uint8_t *data, size_t size);

/* Each returns the size of the new input, or 0 to decline, and the engine should then mutate bytes. With
 * RANKLE_NO_MUTATOR set, they always decline. */
size_t rk_standalone_mutate(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t rk_standalone_cross(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                           uint8_t *out, size_t capacity, unsigned seed);

#endif
