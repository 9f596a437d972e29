/* What an engine is shown of a case, beside the counters of instrumented code: that it was first to reach
 * some block, and how the library treated it. */
#ifndef RK_HARNESSES_FEATURES_H
#define RK_HARNESSES_FEATURES_H

#include "harnesses/engines/board.h"
#include "harnesses/executor.h"

enum { RK_FEATURE_BYTES = 1024 };

/* libFuzzer reads and clears it; for AFL++ it is copied. */
extern uint8_t rk_features[RK_FEATURE_BYTES];

/* Accepted or rejected, the error's text without its numbers, and classes of dtype, rank and size. True if
 * the board has not seen one of these before. */
bool rk_show_outcome(rk_board *board, const rk_case *item, const rk_outcome *outcome);
/* A breakpoint fires only once, but an engine expects the same map from the same input. So an input that is
 * `novel` gets a feature of its own, which the board remembers. True if the input has one. */
bool rk_show_novelty(rk_board *board, uint64_t input_hash, bool novel);

#endif
