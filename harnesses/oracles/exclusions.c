#include "harnesses/oracles/exclusions.h"

#include "harnesses/oracles/traits.h"

enum {
    ALL = RK_ALL_ORACLES,
    UNASKED = RK_ALL_ORACLES & ~RK_ORACLE_EXPECTED,
    TWO_RUNS = RK_ORACLE_TRANSFORM | RK_ORACLE_AGAINST,
};

static const rk_exclusion table[] = {
    {"the result is random", ALL, .operators = "Random* *Dropout* Multinomial Bernoulli"},
    {"the result is fresh memory by design", ALL,
     .operators = "empty empty_* new_empty* *_empty resize resize_as _resize_output* Empty"},
    {"the result is about layout or identity", UNASKED, "pytorch",
     .operators =
         "*as_strided* *stride *strides is_* sym_is_* *storage* set _version data_ptr _debug_* _has_same_*"},
    {"a written tensor overlaps itself", UNASKED, .operators = "*", .applies = rk_writes_to_overlap},
    {"intermediate values may overflow or vanish", TWO_RUNS, .operators = "*", .applies = rk_has_extremes,
     true},
    {"the order of ties and NaNs is open", TWO_RUNS,
     .operators = "*sort* *topk* *TopK* kthvalue *median mode *argm[ai][xn] ArgM[ai][xn] *unique* Unique* "
                  "NthElement *quantile *NonMaxSuppression*",
     .applies = rk_has_ties, true},
    {"linear algebra is undefined for input that is not finite", TWO_RUNS,
     .operators = "*linalg_* *mm *mv *matmul* *MatMul* *Gemm* *conv* *Conv* Matrix* Einsum",
     .applies = rk_has_nan, true},
    {"the order of writes to one place is open", TWO_RUNS,
     .operators = "*scatter* *Scatter* *index_put* index_copy put *unpool* *Unpool*", .undescribed = true},
};

const rk_exclusion *rk_exclusions(size_t *count) {
    _Static_assert(RK_COUNT(table) <= RK_MAX_EXCLUSIONS, "the gate remembers a flag for each row");
    *count = RK_COUNT(table);
    return table;
}
