/* A list of tensors may be as long as it is only to have room for one member that is unlike the rest. */
#include "case/parts.h"
#include "triage/explain/variants.h"

static bool has_elements(const rk_array *member) {
    return member->dtype && rk_array_count(member);
}

/* Or NULL. */
static const rk_array *first_with_elements(const rk_input *list) {
    for (size_t i = 0; i < list->count; i++)
        if (has_elements(&list->items[i]))
            return &list->items[i];
    return NULL;
}

static rk_attempt try_member(rk_variants *variants, rk_argument_id argument, size_t index,
                             const rk_array *member) {
    rk_variants_draft(variants)->inputs[argument.input].items[index] = *member;
    return rk_variants_try(variants);
}

static bool needs_emptiness(rk_variants *variants, rk_argument_id argument, size_t index) {
    const rk_array *member = &variants->failing.inputs[argument.input].items[index];
    rk_shape shape = member->shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = MAX(shape.dims[axis], 1);
    rk_array filled = rk_array_filled(variants->arena, member->dtype, shape, (rk_scalar){0});
    rk_case working = variants->draft;
    bool is_needed =
        !has_elements(member) && try_member(variants, argument, index, &filled) != RK_FAILS_ALIKE;
    variants->draft = working;
    return is_needed;
}

bool rk_explain_odd_member(rk_variants *variants, rk_argument_id argument) {
    enum { MOST_TRIED = 4 };
    const rk_input *own = &variants->failing.inputs[argument.input],
                   *guide = &variants->anchor->inputs[argument.input];
    const rk_array *sibling = first_with_elements(own),
                   *sound = sibling ? sibling : first_with_elements(guide);
    if (!sound || rk_is_in_parts(own) || own->kind != guide->kind)
        return false;
    const char *name = rk_variants_name(variants, argument);
    for (size_t i = 0; i < MIN(own->count, MOST_TRIED); i++) {
        const rk_array *member = &own->items[i];
        if ((has_elements(member) && member->shape.rank == sound->shape.rank) ||
            try_member(variants, argument, i, sound) != RK_ACCEPTED)
            continue;
        if (!member->dtype)
            return rk_variants_note(variants, RK_NEEDS_OMISSION,
                                    rk_variants_key(variants, "omitted", argument), "%s[%zu] is None", name,
                                    i);
        if (needs_emptiness(variants, argument, i))
            return rk_variants_note(variants, RK_NEEDS_EMPTINESS,
                                    rk_variants_key(variants, "empty", argument), "%s[%zu] is empty", name,
                                    i);
        if (sibling && member->shape.rank != sibling->shape.rank)
            return rk_variants_note(variants, RK_NEEDS_RANK, rk_variants_key(variants, "rank", argument),
                                    "%s[%zu] has rank %d but %s[%td] has rank %d", name, i,
                                    member->shape.rank, name, sibling - own->items, sibling->shape.rank);
    }
    return false;
}
