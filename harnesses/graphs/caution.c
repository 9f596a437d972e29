#include "harnesses/graphs/caution.h"

#include "harnesses/generate/draft.h"

enum { MOST_FAILURES = 1000 };

bool rk_caution_admits(rk_caution *caution, uint64_t key) {
    uint32_t *rest = &caution->keys[key % RK_COUNT(caution->keys)].rest;
    if (*rest == 0)
        return true;
    --*rest;
    return false;
}

void rk_caution_note(rk_caution *caution, uint64_t key, unsigned cost) {
    size_t at = key % RK_COUNT(caution->keys);
    uint32_t failures = caution->keys[at].failures += caution->keys[at].failures < MOST_FAILURES;
    caution->keys[at].rest = cost * failures * failures;
}
