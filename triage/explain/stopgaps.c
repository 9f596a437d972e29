/* For an operator of which no call that works can be found. A change that ends the failure may then only have
 * broken a rule that is checked earlier, so only changes towards what operators usually take are tried. */
#include "triage/explain/variants.h"

enum { GREATEST_RANK = 5 };

static bool ends_the_failure(rk_variants *variants) {
    rk_attempt result = rk_try(variants->attempts, &variants->draft);
    return result == RK_REFUSED || result > RK_FAILS_ALIKE;
}

static bool explain_empty(rk_variants *variants, size_t field) {
    rk_shape shape = rk_field_get(&variants->failing, field).shape;
    if (rk_shape_count(&shape))
        return false;
    rk_case *draft = rk_variants_draft(variants);
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dims[axis] == 0)
            rk_edit_dim(variants->arena, draft, field, axis, 1, false);
    return ends_the_failure(variants) &&
           rk_variants_note(variants, RK_NEEDS_EMPTINESS, rk_variants_field_key(variants, "empty", field),
                            "%s is empty", rk_variants_field_name(variants, field));
}

/* If a check demanded the rank that it has, a lower one would be refused too. */
static bool has_unchecked_rank(rk_variants *variants, size_t field) {
    rk_shape shape = rk_field_get(&variants->failing, field).shape;
    if (shape.rank == 0)
        return field == 0;
    rk_edit_drop_axis(variants->arena, rk_variants_draft(variants), field, 0);
    return rk_variants_try(variants) >= RK_FAILS_ALIKE;
}

static bool explain_low_rank(rk_variants *variants, size_t field) {
    int own = rk_field_get(&variants->failing, field).shape.rank;
    rk_edit_raise_rank(variants->arena, rk_variants_draft(variants), field, GREATEST_RANK, true);
    if (!ends_the_failure(variants) || !has_unchecked_rank(variants, field))
        return false;
    int rank = own;
    do
        rk_edit_raise_rank(variants->arena, rk_variants_draft(variants), field, ++rank, true);
    while (rank < GREATEST_RANK && !ends_the_failure(variants));
    return rk_variants_note(variants, RK_NEEDS_RANK, rk_variants_field_key(variants, "rank", field),
                            "%s has a rank below %d", rk_variants_field_name(variants, field), rank);
}

/* Any tensor may stand in: if the call then fails further on, it was the absence that ended it here. */
static bool explain_omission(rk_variants *variants, rk_argument_id argument) {
    if (rk_argument_is_given(&variants->failing, argument) || !rk_case_input(&variants->failing, 0))
        return false;
    rk_case *draft = rk_variants_draft(variants);
    while (argument.input >= draft->input_count)
        rk_case_add_input(variants->arena, draft, NULL);
    draft->inputs[argument.input] = draft->inputs[0];
    return rk_try(variants->attempts, draft) > RK_FAILS_ALIKE &&
           rk_variants_note(variants, RK_NEEDS_OMISSION, rk_variants_key(variants, "omitted", argument),
                            "%s is omitted", rk_variants_name(variants, argument));
}

static bool is_in_schema(rk_variants *variants, rk_argument_id argument) {
    return argument.input < variants->failing.input_count ||
           (variants->options->name &&
            variants->options->name(variants->attempts->context, &variants->failing, argument));
}

bool rk_explain_without_working_call(rk_variants *variants) {
    size_t tensors = rk_case_tensor_count(&variants->failing);
    for (size_t field = 0; field < tensors; field++)
        if (explain_empty(variants, field))
            return true;
    for (size_t field = 0; field < tensors; field++)
        if (explain_low_rank(variants, field))
            return true;
    for (rk_argument_id argument = {1, NULL}; is_in_schema(variants, argument); argument.input++)
        if (explain_omission(variants, argument))
            return true;
    return false;
}
