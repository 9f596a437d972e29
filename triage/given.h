/* What becomes of the files that a user gives to triage. */
#ifndef RK_TRIAGE_GIVEN_H
#define RK_TRIAGE_GIVEN_H

#include "host/operators.h"
#include "triage/reproduce/runner.h"
#include "triage/triage.h"

/* docs/findings.md says what each means. */
typedef enum rk_given_status {
    RK_GIVEN_NEW,
    RK_GIVEN_KNOWN,
    RK_GIVEN_SUPPRESSED,
    RK_GIVEN_CLEAN,
    RK_GIVEN_SKIPPED,
    RK_GIVEN_UNREADABLE,
    RK_GIVEN_STATUS_END
} rk_given_status;

/* "does-not-fail" */
const char *rk_given_status_name(rk_given_status status);

/* Each string may be NULL, but for `file` and `message`. */
typedef struct rk_given_result {
    rk_given_status status;
    const char *message, *id;
    const char *file, *test_data, *node;
    unsigned line; /* of a script, or 0 */
} rk_given_result;

typedef void rk_given_listener(void *context, const rk_given_result *result);

typedef struct rk_given {
    const rk_triage_options *options;
    rk_worker *worker;
    rk_operators operators;
    rk_triager *triager;
    rk_triage *triage;
    rk_runner *runner;   /* for whole models */
    const char *scratch; /* a folder */
    rk_given_listener *listen;
    void *context;

    const char *file, *test_data, *node; /* in hand */
    size_t counts[RK_GIVEN_STATUS_END];  /* of the results so far */
} rk_given;

/* A result for what is in hand. */
G_GNUC_PRINTF(3, 4) void rk_given_tell(rk_given *given, rk_given_status status, const char *format, ...);
/* The result for a case that has become a finding. */
void rk_given_finding(rk_given *given, const rk_triaged *triaged);
/* Triages a case, and tells the result. One that was not put to the test, or whose failure did not last, is
 * skipped; with `has_failed`, it has been seen to fail already. */
bool rk_given_case(rk_given *given, const rk_case *item, bool has_failed, GError **error);

#endif
