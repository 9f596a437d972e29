#include "kernels/networks/einsum.h"
#include "harnesses/families/layers.h"

enum { LETTERS = 5, MOST_INPUTS = 3, LONGEST_TERM = 4 };

/* Puts an ellipsis into a term of `length` letters, and gives the number of letters before it. */
static int add_ellipsis(rk_draft *draft, char *term, int length) {
    int place = rk_one_in(draft, 3) ? (int)rk_pick(draft, 0, length) : 0;
    memmove(term + place + 3, term + place, (size_t)(length - place));
    memset(term + place, '.', 3);
    return place;
}

/* Appends an input, and writes its term. `unnamed` is what an ellipsis stands for, or NULL for none. */
static void add_operand(rk_draft *draft, rk_dtype dtype, const int64_t *extents, const rk_shape *unnamed,
                        char *term) {
    int64_t order[LETTERS];
    rk_pick_order(draft, order, LETTERS);
    rk_shape shape = {.rank = rk_one_in(draft, 4) ? (int)rk_pick(draft, 0, LONGEST_TERM)
                                                  : (int)rk_pick(draft, 2, 3)};
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t letter = order[rk_one_in(draft, 12) ? 0 : axis];
        term[axis] = (char)('i' + letter);
        shape.dims[axis] = extents[letter];
    }
    if (unnamed) {
        int place = add_ellipsis(draft, term, shape.rank);
        memmove(shape.dims + place + unnamed->rank, shape.dims + place,
                (size_t)(shape.rank - place) * sizeof *shape.dims);
        for (int axis = 0; axis < unnamed->rank; axis++)
            shape.dims[place + axis] = rk_one_in(draft, 5) ? 1 : unnamed->dims[axis];
        shape.rank += unnamed->rank;
    }
    rk_add_array(draft, dtype, shape);
}

static void add_result(rk_draft *draft, char *equation, bool has_ellipsis) {
    char *term = stpcpy(strchr(equation, '\0'), rk_one_in(draft, 16) ? " -> " : "->");
    int64_t order[LETTERS];
    int length = 0;
    rk_pick_order(draft, order, LETTERS);
    for (int i = 0; i < LETTERS; i++)
        if (strchr(equation, 'i' + (int)order[i]) && !rk_one_in(draft, 3))
            term[length++] = (char)('i' + order[i]);
    if (has_ellipsis)
        add_ellipsis(draft, term, length);
}

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, rk_one_in(draft, 8) ? RK_NUMBERS : RK_FLOATS | RK_INDICES);
    int64_t extents[LETTERS], inputs = rk_one_in(draft, 2) ? rk_pick(draft, 1, MOST_INPUTS) : 2;
    for (int letter = 0; letter < LETTERS; letter++)
        extents[letter] = rk_pick_extent(draft, letter ? 3 : 17);
    rk_shape unnamed = {.rank = (int)rk_pick(draft, 0, 2), .dims = {2, 3}};
    bool has_ellipsis = rk_one_in(draft, 5);
    char *equation = RK_NEW(draft->arena, char, (MOST_INPUTS + 1) * 16);
    for (int64_t i = 0; i < inputs; i++) {
        char *term = stpcpy(strchr(equation, '\0'), i ? "," : "");
        add_operand(draft, dtype, extents, has_ellipsis && (i == 0 || !rk_one_in(draft, 4)) ? &unnamed : NULL,
                    term);
    }
    if (!rk_one_in(draft, 5))
        add_result(draft, equation, has_ellipsis);
    rk_case_set_string(draft->arena, draft->item, "equation", equation);
}

/* Operands may be summed and multiplied in any order, with each partial result rounded to their dtype. */
static void tolerance(rk_tolerance *query) {
    rk_call call = rk_call_of_case(query->arena, query->item);
    rk_summation plan;
    if (rk_summation_read(&call, &plan) != RK_OK)
        return;
    rk_dtype dtype = query->reference->items->dtype;
    double terms = fmax((double)rk_shape_count(&plan.summed), 1), inputs = (double)call.input_count,
           greatest = terms;
    for (size_t i = 0; i < call.input_count; i++)
        greatest *= fmax(rk_largest_magnitude(rk_case_input(query->item, i)), 1);
    bool overflows = isinf(rk_sum_error(dtype, greatest, 8, 0));
    rk_tolerate_evenly(query, 0, overflows ? INFINITY : 0);
    if (overflows || !rk_dtype_in(dtype, RK_FLOATS))
        return;
    rk_tolerate_sums(query, terms + inputs);
    double stepwise = rk_dtype_size(dtype) == 2 ? inputs + terms / 4 : 1,
           *bounds = query->bounds.items->values;
    double flushed =
        inputs * greatest * rk_dtype_tiny(dtype) * (dtype == RK_FLOAT16 ? rk_dtype_epsilon(dtype) : 1);
    for (int64_t i = 0, count = rk_array_count(query->bounds.items); i < count; i++)
        bounds[i] = bounds[i] * stepwise + flushed;
}

static bool pass_as_list(rk_arena *arena, const rk_case *home, rk_case *native) {
    rk_array *arrays[RK_MAX_INPUTS], items[RK_WALK_OPERANDS];
    size_t count = rk_case_arrays(home, arrays);
    if (count == 0 || count > RK_COUNT(items))
        return false;
    for (size_t i = 0; i < count; i++)
        items[i] = *arrays[i];
    native->input_count = 0;
    rk_case_add_list(arena, native, items, count);
    rk_case_set_string(arena, native, "equation", rk_case_string(home, "equation", ""));
    return true;
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    const char *equation = rk_case_string(home, "equation", "");
    return home->input_count <= 2 && strstr(equation, "->") && !strchr(equation, ' ') &&
           pass_as_list(arena, home, native);
}

/* ATen widens the sums of narrower integers. */
static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *first = rk_case_input(home, 0);
    return first && rk_dtype_in(first->dtype, RK_FLOATS | RK_ONLY(RK_INT64)) &&
           pass_as_list(arena, home, native);
}

const rk_operator rk_op_einsum = {
    .name = "einsum",
    .op = "onnx::Einsum",
    .opsets = {12},
    .traits = RK_WIDENS,
    .generate = generate,
    .free_text = "equation",
    .undefined = rk_undefined_unless_finite,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::Einsum", .rewrite = to_tf},
            {.op = "aten::einsum", .rewrite = to_aten},
            {0},
        },
};
