/* repro_test.cc: what only the finding can add to the plug-in's unit test. */
#ifndef RK_TRIAGE_REPRODUCE_UNIT_TEST_H
#define RK_TRIAGE_REPRODUCE_UNIT_TEST_H

#include "triage/reproduce/reproduction.h"

/* Names the test, which the plug-in calls FoundByFuzzing, says which sanitizer it needs, and has it expect
 * the reference's result where there is one. It does nothing if `files` has no such test. */
void rk_unit_test_finish(GHashTable *files, const rk_finding *finding, const rk_evidence *evidence,
                         rk_worker *worker, bool needs_checker);

#endif
