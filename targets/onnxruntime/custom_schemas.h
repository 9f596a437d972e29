/* Schemas for the custom operators of --load. */
#ifndef RK_ONNXRUNTIME_CUSTOM_SCHEMAS_H
#define RK_ONNXRUNTIME_CUSTOM_SCHEMAS_H

#include <rankle/plugin.h>

#include <stdio.h>

/* Opens the files, after rk_ort_start, and writes their operators in the form of schemas.tsv. */
rk_status rk_ort_custom_describe(FILE *out, rk_message *message);

#endif
