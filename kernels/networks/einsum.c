/* Einstein summation. Integers wrap. */
#include "kernels/networks/einsum.h"

/* Labels 0 to 25 are the letters, and the rest are the axes that an ellipsis stands for. */
enum { LETTERS = 26, LABELS = LETTERS + RK_MAX_RANK };

typedef struct term {
    int count, labels[RK_MAX_RANK];
    int ellipsis; /* how many labels come before it; -1 if there is none */
} term;

typedef struct equation {
    term inputs[RK_WALK_OPERANDS], output;
    int unnamed; /* the number of axes in an ellipsis; -1 until one is met */
    int uses[LABELS];
    int64_t extents[LABELS];
} equation;

/* Reads up to a comma, an arrow or the end. */
static rk_status read_term(rk_call *call, const char **text, term *found) {
    *found = (term){.ellipsis = -1};
    for (const char *at = *text; *at && *at != ',' && *at != '-'; *text = ++at) {
        if (strncmp(at, "...", 3) == 0 && found->ellipsis < 0) {
            found->ellipsis = found->count;
            at += 2;
        } else if (*at >= 'A' && *at <= 'Z') {
            return RK_FAIL(&call->message, RK_UNSUPPORTED,
                           "the equation has a capital, which the spec does not order");
        } else if (*at != ' ') {
            RK_REQUIRE(call, *at >= 'a' && *at <= 'z' && found->count < RK_MAX_RANK,
                       "a term of the equation must be up to %d letters, and at most one ellipsis",
                       RK_MAX_RANK);
            found->labels[found->count++] = *at - 'a';
        }
    }
    return RK_OK;
}

/* The term has room for them. */
static void spell_ellipsis(term *found, int axes) {
    int *at = found->labels + found->ellipsis;
    memmove(at + axes, at, (size_t)(found->count - found->ellipsis) * sizeof *at);
    for (int i = 0; i < axes; i++)
        at[i] = LETTERS + i;
    found->count += axes;
}

static rk_status fit_input(rk_call *call, size_t index, equation *whole) {
    const rk_shape *shape = &call->inputs[index].shape;
    term *own = &whole->inputs[index];
    int spare = shape->rank - own->count;
    RK_REQUIRE(call, own->ellipsis < 0 ? spare == 0 : spare >= 0,
               "input %zu has rank %d, but its term has %d letters", index, shape->rank, own->count);
    if (own->ellipsis >= 0) {
        RK_REQUIRE(call, whole->unnamed < 0 || whole->unnamed == spare,
                   "one ellipsis stands for %d axes, and another for %d", whole->unnamed, spare);
        spell_ellipsis(own, whole->unnamed = spare);
    }
    for (int axis = 0; axis < shape->rank; axis++) {
        int label = own->labels[axis];
        int64_t *extent = &whole->extents[label], given = shape->dims[axis];
        bool differs = whole->uses[label]++ && *extent != given;
        RK_REQUIRE(call, !differs || *extent == 1 || given == 1,
                   "one label has the extents %" PRId64 " and %" PRId64, *extent, given);
        if (differs && label < LETTERS)
            return RK_FAIL(&call->message, RK_UNSUPPORTED, "the spec does not say that %c broadcasts",
                           'a' + label);
        *extent = differs && given == 1 ? *extent : given;
    }
    return RK_OK;
}

/* `text` is what follows the inputs' terms. Without an arrow, the result has the letters that occur once. */
static rk_status read_output(rk_call *call, const char *text, equation *whole) {
    term *output = &whole->output;
    int unnamed = whole->unnamed > 0 ? whole->unnamed : 0;
    if (*text) {
        RK_REQUIRE(call, strncmp(text, "->", 2) == 0,
                   "the equation must have a term for each of the %zu inputs, then an arrow or nothing",
                   call->input_count);
        text += 2;
        RK_TRY(read_term(call, &text, output));
        RK_REQUIRE(call, !*text, "the equation must end with the result's term");
    } else {
        for (int label = 0; label < LETTERS; label++)
            if (whole->uses[label] == 1)
                output->labels[output->count++] = label;
    }
    if (output->ellipsis < 0 && unnamed)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "the spec does not say that an ellipsis is summed");
    bool named[LETTERS] = {0};
    for (int i = 0; i < output->count; i++) {
        int label = output->labels[i];
        RK_REQUIRE(call, whole->uses[label] && !named[label],
                   "the result's %c must be an input's, and occur once", 'a' + label);
        named[label] = true;
    }
    if (unnamed)
        spell_ellipsis(output, unnamed);
    return RK_OK;
}

static rk_status read_equation(rk_call *call, equation *whole) {
    const rk_attr *attr = rk_attr_find(call->attrs, call->attr_count, "equation");
    RK_REQUIRE(call, attr && attr->kind == RK_ATTR_STRING && !attr->is_list, "equation must be a string");
    const char *text = attr->strings[0];
    *whole = (equation){.unnamed = -1};
    for (size_t i = 0; i < call->input_count; i++) {
        RK_REQUIRE(call, i == 0 || *text++ == ',', "the equation has %zu terms for %zu inputs", i,
                   call->input_count);
        RK_TRY(read_term(call, &text, &whole->inputs[i]));
        RK_TRY(fit_input(call, i, whole));
    }
    int labels = 0;
    for (int label = 0; label < LABELS; label++)
        labels += whole->uses[label] > 0;
    if (labels > RK_MAX_RANK)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "the equation has %d labels; the limit is %d", labels,
                       RK_MAX_RANK);
    return read_output(call, text, whole);
}

/* A label that an input has twice walks its diagonal. */
static rk_tensor view_by_label(const rk_tensor *input, const term *own, const int *axis_of, int rank) {
    rk_tensor view = {.dtype = input->dtype, .shape.rank = rank, .data = input->data};
    for (int axis = 0; axis < rank; axis++)
        view.shape.dims[axis] = 1;
    for (int axis = 0; axis < own->count; axis++) {
        view.shape.dims[axis_of[own->labels[axis]]] = input->shape.dims[axis];
        if (input->shape.dims[axis] > 1 && rk_shape_count(&input->shape) > 0)
            view.strides[axis_of[own->labels[axis]]] += input->strides[axis];
    }
    return view;
}

rk_status rk_summation_read(rk_call *call, rk_summation *plan) {
    RK_TRY(rk_expect(call, call->input_count ? call->input_count : 1, RK_MAX_INPUTS, "equation"));
    if (call->input_count > RK_WALK_OPERANDS)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "there are %zu inputs; the limit is %d",
                       call->input_count, RK_WALK_OPERANDS);
    for (size_t i = 0; i < call->input_count; i++)
        RK_TRY(rk_expect_dtype(call, &call->inputs[i], "an input",
                               i ? RK_ONLY(call->inputs->dtype) : RK_NUMBERS));
    equation whole;
    RK_TRY(read_equation(call, &whole));

    *plan = (rk_summation){.result_rank = whole.output.count};
    int axis_of[LABELS] = {0}, rank = 0;
    for (int i = 0; i < whole.output.count + LABELS; i++) {
        bool kept = i < whole.output.count;
        int label = kept ? whole.output.labels[i] : i - whole.output.count;
        if (!whole.uses[label])
            continue;
        whole.uses[label] = 0;
        plan->kept.dims[rank] = kept ? whole.extents[label] : 1;
        plan->summed.dims[rank] = kept ? 1 : whole.extents[label];
        axis_of[label] = rank++;
    }
    plan->kept.rank = plan->summed.rank = rank;
    for (size_t i = 0; i < call->input_count; i++)
        plan->operands[i] = view_by_label(&call->inputs[i], &whole.inputs[i], axis_of, rank);
    return RK_OK;
}

rk_status rk_kernel_einsum(rk_call *call) {
    rk_summation plan;
    RK_TRY(rk_summation_read(call, &plan));
    const rk_tensor *views = plan.operands;
    rk_shape shape = plan.kept;
    shape.rank = plan.result_rank;
    rk_tensor out;
    RK_TRY(rk_spend(call, rk_shape_count(&shape), rk_shape_count(&plan.summed)));
    RK_TRY(rk_output(call, views->dtype, shape, &out));
    bool real = rk_dtype_in(out.dtype, RK_FLOATS);
    RK_WALK (kept, &plan.kept, &views[0], &views[1], &views[2], &views[3], &views[4]) {
        rk_scalar sum = rk_scalar_from_int(out.dtype, 0);
        RK_WALK (summed, &plan.summed, &views[0], &views[1], &views[2], &views[3], &views[4]) {
            rk_scalar product = rk_scalar_from_int(out.dtype, 1);
            for (size_t i = 0; i < call->input_count; i++) {
                rk_scalar factor = rk_get(&views[i], kept.at[i] + summed.at[i]);
                product = real ? (rk_scalar){.real = product.real * factor.real}
                               : (rk_scalar){.uint = product.uint * factor.uint};
            }
            sum = real ? (rk_scalar){.real = sum.real + product.real}
                       : (rk_scalar){.uint = sum.uint + product.uint};
        }
        rk_put(&out, kept.position, sum);
    }
    return RK_OK;
}
