/* What a plug-in tells of its library's graph optimiser. */
#ifndef RANKLE_OPTIMIZER_H
#define RANKLE_OPTIMIZER_H

#include <stdbool.h>
#include <stddef.h>

enum { RK_MOST_PASSES = 128 };

/* A pass, or a rewrite rule that a pass runs. */
typedef struct rk_pass {
    const char *name;  /* as the library's users write it to turn it off */
    const char *group; /* of a rule: the pass that runs it; otherwise NULL */
    bool is_group;     /* it only runs rules */
    bool is_required;  /* the library runs it even when asked not to */
} rk_pass;

typedef struct rk_optimizer {
    /* Up to RK_MOST_PASSES, in the order in which they run, with its rules after each group.
     */
    const rk_pass *passes;
    size_t pass_count;
    bool can_disable; /* the plug-in takes `disabled_passes`. If not, no pass is known to be required */
    /* The graphs that the passes look for, in the notation of docs/graphs.md; or NULL. */
    const char *patterns;
} rk_optimizer;

#endif
