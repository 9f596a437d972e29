#include "probes/coverage/callee.h"

#include <dlfcn.h>
#include <string.h>

static const char *const final_names[] = {
    "abort",          "exit",        "_exit",         "_Exit",           "quick_exit",    "pthread_exit",
    "longjmp",        "_longjmp",    "siglongjmp",    "__longjmp_chk",   "__assert_fail", "__stack_chk_fail",
    "_Unwind_Resume", "__cxa_throw", "__cxa_rethrow", "_ZSt9terminatev",
};
enum { FINALS = sizeof final_names / sizeof *final_names };
static const void *finals[FINALS];

void rk_callee_prepare(void) {
    for (size_t i = 0; i < FINALS; i++)
        finals[i] = dlsym(RTLD_DEFAULT, final_names[i]);
    dlerror();
}

bool rk_callee_never_returns(const uint8_t *callee) {
    for (size_t i = 0; callee && i < FINALS; i++)
        if (callee == finals[i])
            return true;
    return false;
}

static uint8_t *read_slot(const uint8_t *slot) {
    uint8_t *value;
    memcpy(&value, slot, sizeof value);
    return value;
}

/* The slot that a stub of the procedure linkage table jumps through, or NULL if this is other code. */
static const uint8_t *slot_of_stub(const rk_region *region, uint8_t *address) {
    ZydisDecodedInstruction instruction;
    if (rk_region_function_starting(region, address) || !rk_code_decode(region, address, &instruction, NULL))
        return NULL;
    if (instruction.mnemonic == ZYDIS_MNEMONIC_ENDBR64) {
        address += instruction.length;
        if (!rk_code_decode(region, address, &instruction, NULL))
            return NULL;
    }
    const uint8_t *slot = rk_code_reference(&instruction, address);
    bool jumps = instruction.mnemonic == ZYDIS_MNEMONIC_JMP;
    return jumps && rk_region_segment_holds(region, PT_LOAD, slot, sizeof slot) ? slot : NULL;
}

uint8_t *rk_callee_of(const rk_region *region, const ZydisDecodedInstruction *instruction, uint8_t *address) {
    uint8_t *target = rk_code_target(instruction, address);
    const uint8_t *slot = target ? slot_of_stub(region, target) : rk_code_reference(instruction, address);
    if (!slot)
        return target;
    if (rk_region_segment_holds(region, PT_GNU_RELRO, slot, sizeof slot))
        return read_slot(slot);
    if (!target)
        return NULL;
    /* Until it is bound, a lazy slot leads back into the table, where no function starts. */
    target = read_slot(slot);
    bool bound = !rk_region_holds(region, target) || rk_region_function_starting(region, target);
    return bound ? target : NULL;
}
