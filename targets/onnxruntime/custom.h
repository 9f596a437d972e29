/* The custom operators of --load. The library lists neither them nor their attributes, so this listens to the
 * calls that a file makes to the C API. */
#ifndef RK_ONNXRUNTIME_CUSTOM_H
#define RK_ONNXRUNTIME_CUSTOM_H

#include "status.h"

#include <stdio.h>

typedef struct rk_ort_custom {
    const char *domain;
    const OrtCustomOp *kernel; /* an operator may have several, for different dtypes */
} rk_ort_custom;

/* Opens the files, once, after rk_ort_start. The kernels last as long as the process. */
rk_status rk_ort_custom_load(const rk_ort_custom **kernels, size_t *count, rk_message *message);
/* Lets a session use them. */
rk_status rk_ort_custom_enable(OrtSessionOptions *options, rk_message *message);

/* The library's own table of functions, made writable; NULL if it cannot be. A file keeps a pointer to that
 * table, so a copy would not do. */
OrtApi *rk_ort_writable_api(void);

/* custom_attributes.c */

/* Loads the call's model in child processes, and writes a record as in schemas.tsv for each attribute that
 * was asked for. One is optional if the model loads without it. */
void rk_ort_write_attributes(FILE *out, const rk_request *call);

/* custom_schemas.c */

/* Opens the files, after rk_ort_start, and writes their operators in the form of schemas.tsv. */
rk_status rk_ort_custom_describe(FILE *out, rk_message *message);

#endif
