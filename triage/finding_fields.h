/* The members of a finding as data, for the code that treats them all alike. */
#ifndef RK_TRIAGE_FINDING_FIELDS_H
#define RK_TRIAGE_FINDING_FIELDS_H

#include "triage/finding.h"

typedef struct rk_field {
    const char *name; /* in finding.json too */
    size_t offset;
    enum {
        RK_FIELD_TEXT,
        RK_FIELD_FLAG,
        RK_FIELD_INT,
        RK_FIELD_REAL,
        RK_FIELD_SET, /* this and the rest are GTrees */
        RK_FIELD_TEXTS,
        RK_FIELD_COUNTS,
    } type;
} rk_field;

/* Ends with one that has no name. */
extern const rk_field rk_finding_fields[];
#define RK_FIELD(type, finding, field) (*(type *)((char *)(finding) + (field)->offset))

/* With empty tables, and no string. */
rk_finding *rk_finding_blank(void);

#endif
