/* What a case that has run tells the mutator: whether it is a good parent, and which cases to run next. */
#ifndef RK_HARNESSES_FEEDBACK_H
#define RK_HARNESSES_FEEDBACK_H

#include "harnesses/engines/loop.h"

typedef struct rk_merit {
    rk_status status;
    bool stored;   /* it came from the corpus */
    bool novel;    /* it reached new blocks */
    bool kept;     /* fuzzing is guided, and it was new in blocks or in how it was treated */
    uint64_t cost; /* nanoseconds */
} rk_merit;

/* `item` is what `input` decodes to. */
void rk_feed_back(rk_loop *loop, rk_bytes input, const rk_case *item, const rk_merit *merit);

#endif
