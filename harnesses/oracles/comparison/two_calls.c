#include "harnesses/oracles/comparison/two_calls.h"

#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/closeness.h"
#include "harnesses/oracles/references/references.h"

#include <math.h>
#include <string.h>

/* How many times the measured sensitivity a difference must be. */
enum { SENSITIVITY_MARGIN = 16 };

bool rk_bound_both_sides(const rk_trial *trial, const rk_arrays *other, rk_arrays *bounds) {
    if (!trial->shown.described)
        return false;
    *bounds = rk_allowed_errors(trial);
    for (size_t i = 0; i < other->count && i < trial->outcome->outputs.count; i++)
        if (rk_has_output(other, i) &&
            (!rk_has_output(bounds, i) || !rk_shape_equal(&bounds->items[i].shape, &other->items[i].shape)))
            return false;
    rk_loosen(bounds, other, 2);
    return true;
}

bool rk_bound_by_sensitivity(const rk_trial *trial, const rk_arrays *other, rk_arrays *bounds) {
    *bounds = rk_exact_bounds(trial->arena, other);
    if (!rk_add_sensitivity(trial->executor, &trial->shown.item, &trial->outcome->outputs, bounds))
        return false;
    rk_loosen(bounds, other, SENSITIVITY_MARGIN);
    return true;
}

bool rk_bound_two_runs(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    if (!rk_repeats(trial->executor, trial->arena, &trial->shown.item, &trial->outcome->outputs))
        return false;
    if (rk_bound_both_sides(trial, &claim->expected, bounds))
        return true;
    if (!rk_bound_by_sensitivity(trial, &claim->expected, bounds))
        return false;
    rk_add_unknown_rounding(&trial->shown.item, &claim->expected, bounds);
    return true;
}

static bool find_right_answer(rk_trial *trial, rk_claim *right) {
    for (unsigned row = 0; rk_references_of(trial->judge)[row].name; row++)
        if (rk_ask_reference(trial, row, RK_TRUSTED, right) && right->bound(trial, right, &right->bounds))
            return true;
    return false;
}

/* `claimed` where `right` has no bound, and `actual` elsewhere. A NaN with no bound is no gap to fill: the
 * reference says by it that the spec leaves the element open. */
static rk_array unbounded_part(rk_arena *arena, const rk_array *claimed, const rk_array *actual,
                               const rk_array *right, const rk_array *bounds) {
    rk_array part = rk_array_unshared(arena, claimed);
    size_t size = rk_dtype_size(part.dtype);
    for (int64_t i = 0, count = rk_array_count(&part); i < count; i++)
        if (rk_array_real(bounds, i) < INFINITY || isnan(rk_magnitude(right, i)))
            memcpy((char *)part.values + (size_t)i * size,
                   (const char *)actual->values + (actual->is_fill ? 0 : (size_t)i * size), size);
    return part;
}

/* The trial's result is right as far as the reference knows, so those outputs are out of the dispute. */
static void acquit(rk_trial *trial, rk_claim *claim, const rk_claim *right) {
    rk_arrays *claimed = &claim->expected;
    rk_wrong theirs = rk_first_difference(right, claimed, &right->bounds);
    if (theirs.difference)
        trial->judgement->note =
            rk_sentence(trial->arena, "This result is right, and what %s is wrong. There: %s", claim->source,
                        rk_difference_text(trial->arena, right, claimed, &theirs));
    claimed->items = rk_arena_copy(trial->arena, claimed->items, claimed->count * sizeof *claimed->items);
    const rk_arrays *actual = &trial->outcome->outputs;
    for (size_t i = 0; i < claimed->count; i++) {
        if (!rk_has_output(&right->expected, i))
            continue;
        bool stays = claim->fills_gaps && rk_has_output(actual, i) &&
                     rk_same_form(&claimed->items[i], &actual->items[i]);
        claimed->items[i] = stays ? unbounded_part(trial->arena, &claimed->items[i], &actual->items[i],
                                                   &right->expected.items[i], &right->bounds.items[i])
                                  : (rk_array){.dtype = RK_NO_DTYPE};
    }
}

bool rk_disputes(rk_trial *trial, rk_claim *claim) {
    const rk_arrays *actual = &trial->outcome->outputs;
    if (!rk_admits(trial, claim) || rk_same_outputs(&claim->expected, actual))
        return false;
    rk_claim right;
    if (!find_right_answer(trial, &right))
        return rk_objects(trial, claim);
    rk_wrong ours = rk_first_difference(&right, actual, &right.bounds);
    if (!ours.difference) {
        acquit(trial, claim, &right);
        return rk_objects(trial, claim);
    }
    if (!rk_objects(trial, claim))
        return false;
    rk_wrong *wrong = &trial->judgement->wrong;
    wrong->summary = rk_sentence(trial->arena, "%s %s", wrong->summary,
                                 rk_difference_text(trial->arena, &right, actual, &ours));
    wrong->output = ours.output;
    wrong->element = ours.element;
    wrong->tolerance = ours.tolerance;
    rk_expect_answer(trial, &right);
    return true;
}
