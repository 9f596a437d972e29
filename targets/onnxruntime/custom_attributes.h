/* A custom operator declares no attributes: its kernel asks for them while it is made. */
#ifndef RK_ONNXRUNTIME_CUSTOM_ATTRIBUTES_H
#define RK_ONNXRUNTIME_CUSTOM_ATTRIBUTES_H

#include <rankle/plugin.h>

#include <stdio.h>

/* Loads the call's model in child processes, and writes a record as in schemas.tsv for each attribute that
 * was asked for. One is optional if the model loads without it. */
void rk_ort_write_attributes(FILE *out, const rk_request *call);

#endif
