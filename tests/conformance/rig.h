/* What the tests in this folder share. They run from the top of the sources. */
#ifndef RK_TESTS_RIG_H
#define RK_TESTS_RIG_H

#include "case/formats/json.h"
#include "harnesses/executor.h"
#include "harnesses/mutate/mutator.h"
#include "tests/unit/check.h"

#include <string.h>

/* Steps `subject` through the described operators:  for (rk_subject each = {0}; next_subject(&each);) */
bool next_subject(rk_subject *subject);

/* rk_draw_plain_case and rk_draw_case, from a seed that is mixed with the operator's name. */
rk_case plain_case(rk_arena *arena, const rk_subject *subject, uint64_t seed);
rk_case any_case(rk_arena *arena, const rk_subject *subject, uint64_t seed);
rk_bytes random_bytes(rk_arena *arena, rk_choices *choices, size_t size);

enum { RIG_BUDGET = 16 << 20 };

/* Calls the kernels as a harness does, with each input laid out in a block of its own. */
rk_outcome run_kernel(rk_arena *arena, const rk_case *item);

rk_bytes bytes_of_text(const char *text);
rk_bytes bytes_of_file(rk_arena *arena, const char *path);
bool same_bytes(rk_bytes left, rk_bytes right);
/* Fails the test unless the text is a Case. */
rk_case case_of_json(rk_arena *arena, const char *text);
const char *json_of_case(rk_arena *arena, const rk_case *item);
void assert_same_case(const rk_case *left, const rk_case *right);
void assert_mentions(const char *text, const char *words);

#endif
