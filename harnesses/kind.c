#include "harnesses/kind.h"

#include <string.h>

const rk_kind_facts rk_kinds[RK_KIND_END] = {
    [RK_OUT_OF_BOUNDS] = {"out-of-bounds", "Out-of-bounds access", true},
    [RK_USE_AFTER_FREE] = {"use-after-free", "Use after free", true},
    [RK_UNDEFINED_BEHAVIOR] = {"undefined-behavior", "Undefined behavior", true},
    [RK_CRASH] = {"crash", "Crash", true},
    [RK_ABORT] = {"abort", "Process abort", false},
    [RK_LEAK] = {"leak", "Memory leak", false},
    [RK_HANG] = {"hang", "Hang", false},
    [RK_MEMORY] = {"memory", "Excessive memory use", false},
    [RK_UNINITIALIZED] = {"uninitialized", "Uninitialized memory in the result", true},
    [RK_WRONG_RESULT] = {"wrong-result", "Wrong result", false},
    [RK_INTERNAL_ERROR] = {"internal-error", "Internal error", false},
    [RK_REFUSAL] = {"refusal", "Refusal of a valid call", false},
};

rk_kind rk_kind_named(const char *name) {
    for (rk_kind kind = RK_NO_KIND + 1; kind < RK_KIND_END; kind++)
        if (strcmp(rk_kinds[kind].name, name) == 0)
            return kind;
    return RK_NO_KIND;
}
