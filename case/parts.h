/* Values that are made of dense parts. */
#ifndef RK_CASE_PARTS_H
#define RK_CASE_PARTS_H

#include "case/case.h"

enum { RK_MOST_NAMED_PARTS = 3 };

typedef struct rk_value_form {
    const char *name;
    size_t count; /* 0 for any number of parts, which have no names */
    const char *parts[RK_MOST_NAMED_PARTS + 1];
    rk_dtypes dtypes[RK_MOST_NAMED_PARTS];
} rk_value_form;

extern const rk_value_form rk_value_forms[RK_VALUE_KIND_END];

/* Whether a value that is not dense has the parts of its kind. Each part has passed the gate as a tensor. */
rk_status rk_parts_check(const rk_input *value, rk_message *message);

#endif
