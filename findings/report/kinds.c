#include "findings/report/kinds.h"

static const char *const meanings[RK_KIND_END] = {
    [RK_OUT_OF_BOUNDS] = "The operator read or wrote outside a block of memory.",
    [RK_USE_AFTER_FREE] = "The operator used a block of memory after freeing it, or freed it twice.",
    [RK_UNDEFINED_BEHAVIOR] = "UndefinedBehaviorSanitizer objected to what the operator did.",
    [RK_CRASH] = "The process died of a signal such as SIGSEGV or SIGFPE, or its heap was corrupt.",
    [RK_ABORT] =
        "A failed check or an uncaught exception ended the process, where the caller should get an error.",
    [RK_LEAK] = "The operator did not free memory that it had allocated.",
    [RK_HANG] = "A small input kept the operator busy past the time limit.",
    [RK_MEMORY] = "A small input made the library ask for a great deal of memory.",
    [RK_UNINITIALIZED] = "The result was computed from memory that had never been written.",
    [RK_WRONG_RESULT] =
        "The result is further from a reference, or from an equivalent call, than rounding explains.",
    [RK_INTERNAL_ERROR] = "The library refused the call, with a message that says that it has a bug.",
    [RK_REFUSAL] = "A valid call works one way, and is refused in another that must mean the same.",
};

const char *rk_kind_meaning(rk_kind kind) {
    return meanings[kind] ? meanings[kind] : "The operator failed under fuzzing.";
}
