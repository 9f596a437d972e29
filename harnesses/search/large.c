#include "harnesses/search/large.h"

#include "harnesses/generate/draft.h"
#include "harnesses/translation.h"

#include <math.h>
#include <string.h>

/* The same call in float64 must still pass the gate. */
enum { MOST_BYTES = RK_MAX_BYTES / 2, REHEARSED_EXTENT = 7, LONGER_EXTENT = 19 };

/* Which axes of each tensor take the new extent, as the bit 1 << axis for each. */
typedef struct stretch {
    rk_case item;
    unsigned axes[RK_MAX_INPUTS];
    bool is_square;
} stretch;

static bool is_square(const rk_shape *shape) {
    return shape->rank >= 2 && shape->dims[shape->rank - 1] == shape->dims[shape->rank - 2];
}

static const rk_array *main_of(rk_array **arrays, size_t count) {
    const rk_array *main = NULL;
    for (size_t i = 0; i < count; i++)
        if (rk_array_count(arrays[i]) > 0 && arrays[i]->shape.rank > (main ? main->shape.rank : 0))
            main = arrays[i];
    return main;
}

/* Short lists of integers are axes and shapes. */
static bool is_data(const rk_array *array, const rk_array *main) {
    return rk_array_count(array) > 0 &&
           (array == main || array->shape.rank > 1 || !rk_dtype_in(array->dtype, RK_INTEGERS));
}

/* Axes of one extent tend to be the same axis, if they are as far from the last. The others shrink to 1, so
 * that one sum runs over all the elements. */
static void choose_axes(rk_draft *draft, rk_array **arrays, size_t count, const rk_array *main,
                        stretch *plan) {
    rk_shape model = main->shape;
    plan->is_square = is_square(&model) && rk_one_in(draft, 2);
    int back = plan->is_square || rk_one_in(draft, 2) ? 1 : (int)rk_pick(draft, 1, model.rank);
    int64_t extent = model.dims[model.rank - back];
    bool anywhere = extent > 1 && rk_one_in(draft, 4);
    for (size_t i = 0; i < count; i++) {
        rk_shape *shape = &arrays[i]->shape;
        if (!is_data(arrays[i], main))
            continue;
        for (int axis = shape->rank - 1; axis >= 0; axis--) {
            bool lines_up = plan->is_square ? shape->rank - axis <= 2
                                            : !plan->axes[i] && (anywhere || shape->rank - axis == back);
            plan->axes[i] |= (unsigned)(lines_up && shape->dims[axis] == extent) << axis;
            shape->dims[axis] = 1;
        }
        *arrays[i] = (rk_array){
            .dtype = arrays[i]->dtype, .shape = *shape, .values = arrays[i]->values, .is_fill = true};
    }
}

/* Mostly float32, which is the first to run out of digits, and an ordinary value that every sum must round.
 */
static void choose_values(rk_draft *draft, rk_array **arrays, size_t count, const stretch *plan) {
    bool narrows = !rk_one_in(draft, 8);
    for (size_t i = 0; i < count; i++) {
        if (narrows && rk_dtype_in(arrays[i]->dtype, RK_FLOATS))
            *arrays[i] = rk_array_cast(draft->arena, arrays[i], RK_FLOAT32);
        double value =
            rk_one_in(draft, 8) ? (double)rk_pick(draft, 0, 1) : (double)rk_pick(draft, 1, 99) / 51;
        if (plan->axes[i] && rk_dtype_in(arrays[i]->dtype, RK_FLOATS))
            *arrays[i] = rk_array_filled(draft->arena, arrays[i]->dtype, arrays[i]->shape,
                                         rk_scalar_from_real(arrays[i]->dtype, value));
    }
}

/* Calls of this size mostly keep the defaults. */
static void drop_attrs(rk_draft *draft) {
    rk_case *item = draft->item;
    for (size_t i = item->attr_count; i-- > 0;)
        if (strcmp(item->attrs[i].name, RK_VIA) != 0 && !rk_one_in(draft, 4))
            rk_case_remove_attr(item, item->attrs[i].name);
}

static rk_case with_extent(rk_arena *arena, const stretch *plan, int64_t extent, double *bytes) {
    rk_case item = rk_case_copy(arena, &plan->item);
    rk_array *arrays[RK_MAX_INPUTS];
    *bytes = 0;
    for (size_t i = 0, count = rk_case_arrays(&item, arrays); i < count; i++) {
        for (int axis = 0; axis < arrays[i]->shape.rank; axis++)
            if (plan->axes[i] >> axis & 1)
                arrays[i]->shape.dims[axis] = extent;
        *bytes += (double)rk_array_count(arrays[i]) * (double)rk_dtype_size(arrays[i]->dtype);
    }
    return item;
}

/* The call whose long tensors have about so many elements, or as many as fit. */
static rk_case with_elements(rk_arena *arena, const stretch *plan, double elements) {
    double bytes;
    rk_case item =
        with_extent(arena, plan, (int64_t)ceil(plan->is_square ? sqrt(elements) : elements), &bytes);
    if (bytes <= MOST_BYTES)
        return item;
    elements *= (MOST_BYTES - 4096) / bytes;
    return with_extent(arena, plan, (int64_t)(plan->is_square ? sqrt(elements) : elements), &bytes);
}

bool rk_enlarge(rk_arena *arena, const rk_case *item, rk_choices *choices, rk_enlarged *enlarged) {
    stretch plan = {.item = rk_case_copy(arena, item)};
    plan.item.expected = (rk_arrays){0};
    plan.item.transformation_count = 0;
    plan.item.options = (rk_call_options){0};
    rk_draft draft = {.choices = choices, .arena = arena, .item = &plan.item};
    rk_array *arrays[RK_MAX_INPUTS];
    size_t count = rk_case_arrays(&plan.item, arrays);
    const rk_array *main = main_of(arrays, count);
    if (!main || item->graph)
        return false;
    choose_axes(&draft, arrays, count, main, &plan);
    choose_values(&draft, arrays, count, &plan);
    if (!rk_one_in(&draft, 4))
        drop_attrs(&draft);
    double bytes;
    enlarged->rehearsals[0] = with_extent(arena, &plan, REHEARSED_EXTENT, &bytes);
    enlarged->rehearsals[1] = with_extent(arena, &plan, LONGER_EXTENT, &bytes);
    enlarged->modest = with_elements(arena, &plan, (double)rk_pick(&draft, 1 << 20, 5 << 18));
    int64_t elements =
        rk_one_in(&draft, 8) ? rk_pick(&draft, 1 << 21, 1 << 24) : rk_pick(&draft, 3 << 23, (1 << 25) - 64);
    enlarged->large = with_elements(arena, &plan, (double)elements);
    return rk_case_is_large(&enlarged->modest) && rk_case_check(&enlarged->large, NULL) == RK_OK &&
           rk_case_check(&enlarged->modest, NULL) == RK_OK &&
           rk_case_check(&enlarged->rehearsals[0], NULL) == RK_OK &&
           rk_case_check(&enlarged->rehearsals[1], NULL) == RK_OK;
}
