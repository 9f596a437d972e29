#include "harnesses/search/transplant.h"

#include "harnesses/decoder.h"

#include <string.h>

enum { STRANGER_TRIES = 1, FITTING_TRIES = 6, NAMESAKE_TRIES = 48, TELLING_LETTERS = 4 };

static bool has_attr(const rk_subject *subject, const char *name) {
    for (const rk_schema *schema = subject->schemas; schema < subject->schemas + subject->schema_count;
         schema++)
        for (size_t i = 0; i < schema->attr_count; i++)
            if (strcmp(schema->attrs[i].name, name) == 0)
                return true;
    return false;
}

static const char *without_dialect(const char *op) {
    const char *colon = strrchr(op, ':');
    return colon ? colon + 1 : op;
}

/* Whether the names start or end alike, overloads aside. */
static bool are_namesakes(const char *left, const char *right) {
    size_t left_end = strcspn(left, "."), right_end = strcspn(right, "."), letters = TELLING_LETTERS;
    letters = left_end < letters ? left_end : letters;
    letters = right_end < letters ? right_end : letters;
    return memcmp(left, right, letters) == 0 ||
           memcmp(left + left_end - letters, right + right_end - letters, letters) == 0;
}

unsigned rk_transplant_tries(const rk_subject *subject, const rk_case *donor) {
    if (!subject->schema_count || strcmp(subject->op, donor->op) == 0)
        return 0;
    if (are_namesakes(without_dialect(subject->op), without_dialect(donor->op)))
        return NAMESAKE_TRIES;
    for (size_t i = 0; i < donor->attr_count; i++)
        if (!has_attr(subject, donor->attrs[i].name))
            return STRANGER_TRIES;
    return FITTING_TRIES;
}

/* Half the time the inputs keep the dtypes that were drawn, since the subject may take no others. */
static void take_inputs(rk_draft *draft, const rk_case *donor) {
    rk_case *item = draft->item, given = rk_case_copy(draft->arena, donor);
    bool retypes = rk_one_in(draft, 2);
    for (size_t i = 0; i < item->input_count && i < given.input_count; i++) {
        const rk_array *drawn = rk_case_input(item, i);
        rk_array *array = rk_case_input(&given, i);
        if (retypes && drawn && array)
            *array = rk_array_cast(draft->arena, array, drawn->dtype);
        if (item->inputs[i].is_list == given.inputs[i].is_list)
            item->inputs[i] = given.inputs[i];
    }
    if (rk_one_in(draft, 4)) {
        item->inputs = given.inputs;
        item->input_count = given.input_count;
    }
}

rk_case rk_transplant(rk_arena *arena, const rk_subject *subject, const rk_case *donor, rk_choices *choices) {
    rk_case item = rk_draw_plain_case(arena, subject, choices);
    rk_draft draft = {.choices = choices, .arena = arena, .item = &item};
    take_inputs(&draft, donor);
    if (rk_one_in(&draft, 3))
        item.attr_count = 0;
    for (size_t i = 0; i < donor->attr_count; i++)
        if (has_attr(subject, donor->attrs[i].name))
            rk_case_set(arena, &item, donor->attrs[i]);
    if (item.opset && donor->opset && rk_one_in(&draft, 2))
        item.opset = donor->opset;
    item.options.static_shapes = donor->options.static_shapes;
    return rk_case_check(&item, NULL) == RK_OK ? item : rk_draw_case(arena, subject, choices);
}
