/* The kinds of finding. docs/findings.md says what each one is. */
#ifndef RK_HARNESSES_KIND_H
#define RK_HARNESSES_KIND_H

#include <stdbool.h>

typedef enum rk_kind {
    RK_NO_KIND, /* nothing failed */
    RK_OUT_OF_BOUNDS,
    RK_USE_AFTER_FREE,
    RK_UNDEFINED_BEHAVIOR,
    RK_CRASH,
    RK_ABORT,
    RK_LEAK,
    RK_HANG,
    RK_MEMORY,
    RK_UNINITIALIZED,
    RK_WRONG_RESULT,
    RK_INTERNAL_ERROR,
    RK_REFUSAL,
    RK_KIND_END,
} rk_kind;

typedef struct rk_kind_facts {
    const char *name;  /* as in finding.json; NULL for RK_NO_KIND */
    const char *title; /* leads a report */
    bool is_memory_error;
} rk_kind_facts;

extern const rk_kind_facts rk_kinds[RK_KIND_END];

/* RK_NO_KIND if none has that name. */
rk_kind rk_kind_named(const char *name);

#endif
