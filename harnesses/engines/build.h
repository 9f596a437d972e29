/* Tells one build of a library from another. */
#ifndef RK_HARNESSES_ENGINES_BUILD_H
#define RK_HARNESSES_ENGINES_BUILD_H

#include <stdint.h>

/* A hash of the shared objects that this process has loaded: of the linker's build ID where one has it, and
 * otherwise of its file. */
uint64_t rk_loaded_build(void);

#endif
