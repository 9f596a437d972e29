/* What one harness fuzzes: an operator that is described, has schemas from its library, or both. */
#ifndef RK_HARNESSES_SUBJECT_H
#define RK_HARNESSES_SUBJECT_H

#include "harnesses/operator.h"

#include <rankle/plugin.h>

typedef struct rk_subject {
    const char *op;
    const rk_operator *described; /* or NULL */
    const rk_schema *schemas;     /* one for each opset, in rising order */
    size_t schema_count;
} rk_subject;

static inline rk_subject rk_subject_of(const rk_operator *described) {
    return (rk_subject){.op = described->op, .described = described};
}

#endif
