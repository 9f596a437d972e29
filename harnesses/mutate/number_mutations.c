/* Changes to several of a case's whole numbers at once. */
#include "harnesses/mutate/mutations.h"
#include "harnesses/mutate/numbers.h"

enum { MOST_ELEMENTS = RK_DRAFT_ELEMENTS / 4 };

static bool is_argument(const rk_case_number *number) {
    return number->place == RK_IN_ATTR || number->place == RK_IN_TENSOR;
}

static bool is_size(const rk_case_number *number) {
    return !rk_number_is_length(number) && number->value > 1 && number->value <= MOST_ELEMENTS;
}

/* NULL if none but `taken` suits. */
static const rk_case_number *pick_number(rk_draft *draft, const rk_case_numbers *all,
                                         bool (*suits)(const rk_case_number *), const rk_case_number *taken) {
    const rk_case_number *suited[RK_MOST_NUMBERS];
    size_t count = 0;
    for (const rk_case_number *number = all->items; number < all->items + all->count; number++)
        if (number != taken && suits(number))
            suited[count++] = number;
    return count ? suited[rk_choose(draft->choices, count)] : NULL;
}

/* An attribute such as a number of heads states a dimension, or a factor of one, so neither can change alone.
 */
bool rk_scale_linked_numbers(rk_draft *draft, const rk_subject *subject) {
    (void)subject;
    rk_case scaled = rk_case_copy(draft->arena, draft->item);
    rk_draft trial = {.choices = draft->choices, .arena = draft->arena, .item = &scaled};
    rk_case_numbers all;
    rk_numbers_list(&scaled, &all);
    const rk_case_number *chosen = pick_number(draft, &all, is_size, NULL);
    if (!chosen)
        return false;
    int64_t value = rk_one_in(draft, 2) ? rk_pick_extent(draft, 260) : chosen->value << rk_pick(draft, 1, 6);
    rk_company who = rk_one_in(draft, 3) ? RK_ALL_EQUAL : RK_ALL_MULTIPLES;
    if (!rk_numbers_set(&trial, &all, chosen, value, who, MOST_ELEMENTS))
        return false;
    *draft->item = scaled;
    return true;
}

/* A sum, a product or a quotient overflows only if both of its operands are right for that. */
bool rk_set_two_limits(rk_draft *draft, const rk_subject *subject) {
    static const int64_t limits[] = {-1, -1, 0, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    (void)subject;
    rk_case_numbers all;
    rk_numbers_list(draft->item, &all);
    const rk_case_number *pair[2] = {pick_number(draft, &all, is_argument, NULL)};
    pair[1] = pick_number(draft, &all, is_argument, pair[0]);
    for (size_t i = 0; pair[1] && i < RK_COUNT(pair); i++)
        rk_numbers_set(draft, &all, pair[i], limits[rk_choose(draft->choices, RK_COUNT(limits))], RK_ALONE,
                       MOST_ELEMENTS);
    return pair[1] != NULL;
}
