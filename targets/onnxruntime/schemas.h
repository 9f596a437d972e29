/* The operators of the installed library, as export_schemas.py wrote them down. */
#ifndef RK_ONNXRUNTIME_SCHEMAS_H
#define RK_ONNXRUNTIME_SCHEMAS_H

#include <rankle/plugin.h>

#include <stdio.h>

/* Reads schemas.tsv in `folder`, which an installation without Python lacks, and then what `write_more`
 * writes in the same form. */
rk_status rk_ort_schemas_load(const char *folder, rk_status (*write_more)(FILE *out, rk_message *message),
                              rk_message *message);
const rk_schema *rk_ort_schemas(size_t *count);

/* The version in force at `opset`, the newest for 0, the oldest if all are newer; NULL for an unknown `op`.
 */
const rk_schema *rk_ort_schema_find(const char *op, int64_t opset);
/* Each of these takes a NULL schema, and gives NULL where there is no such member. The last input or output
 * stands for all after it. */
const rk_attr_schema *rk_ort_schema_attr(const rk_schema *schema, const char *name);
const rk_input_schema *rk_ort_schema_input(const rk_schema *schema, size_t index);
const rk_input_schema *rk_ort_schema_output(const rk_schema *schema, size_t index);

#endif
