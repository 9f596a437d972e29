/* The lines of kernels/ that stored Cases reach, as llvm-cov counts them. */
#ifndef RK_CAMPAIGN_COVERAGE_LINES_H
#define RK_CAMPAIGN_COVERAGE_LINES_H

#include <glib.h>
#include <json-c/json.h>

/* Replays the Cases of all `folders`. Gives {covered, total, files: [{file, covered, total, missed: [LINE]}]}
 * for the caller to put, or NULL. */
json_object *rk_measure_lines(char **folders, GError **error);

#endif
