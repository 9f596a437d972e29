/* Which findings to read first, and which of them one fix would close. docs/triage.md gives the rules. */
#ifndef RK_FINDINGS_CAUSES_H
#define RK_FINDINGS_CAUSES_H

#include "findings/finding.h"

/* Causes that differ, but that maintainers want in one report. */
typedef struct rk_cause_class {
    const char *name;  /* a finding's `cause_class` */
    const char *title; /* "Missing rank checks" */
} rk_cause_class;

/* Ends with one that has no name. */
extern const rk_cause_class rk_cause_classes[];
/* NULL for NULL, or for a name that is not known. */
const rk_cause_class *rk_cause_class_named(const char *name);

enum { RK_LAST_PRIORITY = 5 };

/* Sets `priority` and its reason from the other members, so it comes after `reproduced` is known. A finding
 * with no `title` gets a plain one, and one with no `cause` is a cause by itself. */
void rk_finding_rank(rk_finding *finding);
/* Negative if `left` is to be read first. Open findings come before suppressed ones, and fixed ones last. */
int rk_finding_compare(const rk_finding *left, const rk_finding *right);

/* Groups findings by target and cause, after ranking each in memory. The result is a new array with an array
 * for each cause. Both levels have the worst first, and a cause's first finding speaks for it. The findings
 * stay the caller's. */
GPtrArray *rk_causes_of(const GPtrArray *findings);

#endif
