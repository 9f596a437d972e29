/* Under LD_PRELOAD the whole run is one thorough case, with settings from the environment. */
#ifndef RK_PROBES_GUARD_PRELOAD_H
#define RK_PROBES_GUARD_PRELOAD_H

typedef enum rk_caller {
    RK_CALLER_LIBRARY,
    RK_CALLER_NUMPY,       /* its buffers are tensors, though they come from plain malloc */
    RK_CALLER_INTERPRETER, /* Python itself: millions of blocks, and none of them under test */
    RK_CALLER_LOADER,
} rk_caller;

/* Whose code is at `address`. Always RK_CALLER_LIBRARY, unless this is a preloaded Python. */
rk_caller rk_preload_caller(void *address);

#endif
