/* The files that the paths on a command line stand for. */
#ifndef RK_HOST_FILES_INPUTS_H
#define RK_HOST_FILES_INPUTS_H

#include <glib.h>
#include <stdbool.h>

/* A new vector. A folder is searched, but for links to folders and hidden names. It gives only what can hold
 * a failing input: of a campaign its findings, of a finding its case.json, of AFL++'s output the crashes and
 * hangs, of an ONNX test its model, and no log or note. Any other path stands for itself, even if it is
 * missing. */
char **rk_inputs_gather(const char *path);

/* An error unless it is a folder with something of a campaign in it. */
bool rk_check_campaign(const char *path, GError **error);

/* The operator whose harness made a file, where its name, its folders or AFL++'s notes say so; a new string,
 * or NULL. */
char *rk_input_operator(const char *path);

#endif
