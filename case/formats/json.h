/* A Case as JSON. The two forms convert both ways without loss. */
#ifndef RK_CASE_FORMATS_JSON_H
#define RK_CASE_FORMATS_JSON_H

#include "case/formats/wire.h"

#include <json-c/json.h>
#include <stdio.h>

/* Any one JSON document; the caller puts it. A fault's message gives its line. */
rk_status rk_json_parse(rk_bytes text, json_object **document, rk_message *message);
/* Fails where an object has a key twice, of which json-c keeps the last and says nothing. `text` has parsed.
 */
rk_status rk_json_check_keys(rk_bytes text, rk_message *message);
/* A case that this gives has passed the gate. The Case may also be the member "case" of the document. */
rk_status rk_case_read_json(rk_arena *arena, rk_bytes text, rk_case *item, rk_message *message);

/* The text, with a line for each tensor. The caller frees it. */
char *rk_case_write_json(const rk_case *item);
/* A list of tensors, on one line. Every NaN is "nan", whatever its bits. */
void rk_results_print_json(FILE *out, const rk_arrays *results);
/* One of them, with only its first `most_elements` unless that is 0. The caller frees the text. */
char *rk_result_write_json(const rk_array *result, int64_t most_elements);

/* Whether a string stands for a NaN or an infinity. */
bool rk_json_spells_non_finite(const char *text);

#endif
