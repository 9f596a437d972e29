/* Values that are made of dense parts. Files and plug-ins have the parts. In memory, such a value is where
 * possible an outline: one dense tensor of the value's own shape, which mutations and shrinkers edit like any
 * other, and from which the parts follow. */
#ifndef RK_CASE_PARTS_H
#define RK_CASE_PARTS_H

#include "case/sparse.h"

/* Of the tensor that outlines strings. Each element is a position in its table, modulo the table's length. */
#define RK_STRING_CODE RK_UINT32

/* The tensors of an outline are a sparse value's dense form, a quantised one's integers, or the codes of
 * strings. This has the rest. Copies of a case share it: replace it, never write to it. */
typedef struct rk_outline {
    /* The offsets and bytes of a table of strings, or a scale and a zero point. Item k has pair k, modulo the
     * count, which is not 0. */
    const rk_array (*pairs)[2];
    size_t pair_count;
    rk_sparsity sparsity;
} rk_outline;

/* Whether the input's items are the named parts of its values. */
static inline bool rk_is_in_parts(const rk_input *input) {
    return rk_value_forms[input->kind].count && !input->outline;
}

/* How many of the input's items make one value. */
static inline size_t rk_items_per_value(const rk_input *input) {
    return rk_is_in_parts(input) ? rk_value_forms[input->kind].count : 1;
}

static inline const rk_array *rk_outline_pair(const rk_input *input, size_t item) {
    return input->outline->pairs[item % input->outline->pair_count];
}

/* Whether every input is of the kind RK_VALUE_DENSE. */
bool rk_case_is_dense(const rk_case *item);

/* Both take what has passed the gate, and give an input that is so already unchanged. */
rk_input rk_input_in_parts(rk_arena *arena, const rk_input *input);
/* Unchanged too where an outline would lose something, such as the order of sparse entries. */
rk_input rk_input_outlined(rk_arena *arena, const rk_input *input);
/* Passes a case that was just read through the gate, and outlines its inputs. */
rk_status rk_case_admit(rk_arena *arena, rk_case *item, rk_message *message);

/* The string with that code in a table, and at a position of one item of an outline. */
rk_string rk_table_string(const rk_array *pair, int64_t code);
rk_string rk_outlined_string(const rk_input *input, size_t item, int64_t position);
/* Sets `pair` to the table of those strings. */
void rk_string_table(rk_arena *arena, const rk_string *strings, size_t count, rk_array *pair);

/* For the gate: whether a value that is not dense has what its kind needs. Each item has passed as a tensor.
 * Takes what the parts of an outline need from `bytes_left`. */
rk_status rk_parts_check(const rk_input *value, size_t *bytes_left, rk_message *message);
/* Whether the shapes of the parts fit each other, so that a library could make such a value. */
rk_status rk_parts_fit(const rk_input *value, rk_message *message);

#endif
