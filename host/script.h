/* Running a user's Python script in the sandbox, and recording its operator calls. */
#ifndef RK_HOST_SCRIPT_H
#define RK_HOST_SCRIPT_H

#include "host/target.h"

typedef struct rk_recording {
    char *scratch;
    /* In the order of the calls: the path of a Case, or of a model with its test data. */
    char **paths;
    char **unrecorded; /* the kinds of call that are not among them */
    char *failure;     /* how the script ended, as in "was killed by SIGSEGV"; NULL if it ended well */
} rk_recording;

/* Whether the file is named as a script. One runs only if the user gave this very path, never from a folder.
 */
bool rk_is_script_path(const char *path);
/* `seconds` are of processor time. It fails if the script cannot start, as when an import fails. */
bool rk_script_record(const rk_target *target, const char *script, unsigned seconds, rk_recording *recording,
                      GError **error);
/* Recording changes how a script runs, so one that ended well may still fail by itself. This runs it so, and
 * sets `failure`. */
bool rk_script_run_plainly(const rk_target *target, const char *script, unsigned seconds,
                           rk_recording *recording, GError **error);
/* The script's line that made the call in one of `paths`, or 0. */
unsigned rk_recorded_line(const char *path);
/* Removes the files too. */
void rk_recording_clear(rk_recording *recording);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rk_recording, rk_recording_clear)

#endif
