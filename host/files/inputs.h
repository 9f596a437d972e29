/* The files that the paths on a command line stand for. */
#ifndef RK_HOST_FILES_INPUTS_H
#define RK_HOST_FILES_INPUTS_H

#include "case/formats/wire.h"

#include <glib.h>
#include <stdbool.h>

typedef struct rk_input_path {
    char *path;
    const char *fault; /* why what was found there is not to be read, or NULL */
} rk_input_path;

/* A new array of those. A folder is searched, but for hidden names. It gives only what can hold a failing
 * input: of a campaign its findings, of a finding its case.json, of AFL++'s output the crashes and hangs, of
 * an ONNX model neither its test data nor its external data, and no log or note. Any other path stands for
 * itself, even if it is missing. */
GArray *rk_inputs_gather(const char *path);

/* Whether the file is in a finding's folder. */
bool rk_is_in_finding(const char *path);

/* An error unless it is a folder with something of a campaign in it. */
bool rk_check_campaign(const char *path, GError **error);

/* The operator whose harness made a file, where its name, its folders or AFL++'s notes say so; a new string,
 * or NULL. */
char *rk_input_operator(const char *path);

/* Any bytes are some case to a harness. This says what else a file plainly is, such as "text", or gives NULL.
 */
const char *rk_input_other_kind(const char *path, rk_bytes bytes);

#endif
