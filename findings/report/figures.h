/* What a report takes from stats.json. */
#ifndef RK_FINDINGS_REPORT_FIGURES_H
#define RK_FINDINGS_REPORT_FIGURES_H

#include "findings/report/document.h"

/* Adds these members to `report`. A file that is missing leaves them empty.
 *
 *   operators  [{name, aliases, cases, accepted, compared, skipped, blocks, seconds, references, excluded}],
 * each operator once, under the library's name for it; with `why_not`, which is empty if some run chose it;
 * and `extra` if it is not among the library's operators inventory  whether those are all that the library
 * has, and not only those that were fuzzed runs       [{target, seconds, timed}] for each campaign and
 * target. `timed` is false where the clock time was not always recorded timeline   [{seconds, blocks, cases,
 * findings}] by_clock   whether those seconds are by the clock, and not those spent fuzzing */
void rk_report_add_figures(json_object *report, const char *path);

#endif
