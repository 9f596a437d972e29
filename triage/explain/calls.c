/* What a failure needs of the way that the call is made, and of its dtypes. */
#include "triage/explain/variants.h"
#include "triage/graphs/parts.h"

static bool note_layout(rk_variants *variants, size_t field) {
    const rk_array array = rk_field_get(&variants->failing, field);
    return rk_variants_note(variants, RK_NEEDS_LAYOUT, "layout",
                            array.offset && !array.has_strides ? "%s starts at an offset into its storage"
                                                               : "%s is not contiguous",
                            rk_variants_field_name(variants, field));
}

static bool note_constant(rk_variants *variants, size_t field) {
    return rk_variants_note(variants, RK_NEEDS_LAYOUT, "constant", "%s is an initializer",
                            rk_variants_field_name(variants, field));
}

/* How a call is made breaks no rule, so a clean refusal in place of the failure tells as much as a result. */
static bool ends_well(rk_variants *variants) {
    rk_attempt result = rk_variants_try(variants);
    return result == RK_ACCEPTED || (result == RK_REFUSED && variants->needs->len);
}

void rk_explain_layouts(rk_variants *variants) {
    for (size_t field = 0; field < rk_case_tensor_count(&variants->failing); field++) {
        rk_array array = rk_field_get(&variants->failing, field), dense = array;
        rk_edit_dense(&dense);
        if (array.has_strides || array.offset) {
            rk_variants_draft_with(variants, field, dense);
            if (ends_well(variants))
                note_layout(variants, field);
        }
        if (array.constant) {
            array.constant = false;
            rk_variants_draft_with(variants, field, array);
            if (ends_well(variants))
                note_constant(variants, field);
        }
    }
}

/* By the name of the transformation that has the same effect. */
static void note_option(rk_variants *variants, const char *name) {
    static const char *const clauses[][2] = {{"static-shapes", "the model declares its shapes"},
                                             {"unoptimized", "graph optimisation is off"},
                                             {"threads", "it runs on more than one thread"},
                                             {"expand", "an input is expanded in place of being broadcast"},
                                             {"batch-slice", "it is given a part of the batch"},
                                             {"widen", "the inputs are widened to float64"},
                                             {"recording", "autograd records it"},
                                             {"reverse-mode", "its gradient is taken"},
                                             {"forward-mode", "it is differentiated in forward mode"},
                                             {"second-order", "its second derivative is taken"}};
    const char *clause = rk_variants_text(variants, "the transformation %.40s is applied", name);
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++)
        clause = g_str_equal(clauses[i][0], name) ? clauses[i][1] : clause;
    rk_variants_note(variants, RK_NEEDS_OPTION, name, "%s", clause);
}

static void explain_transformation(rk_variants *variants) {
    const rk_case *failing = &variants->failing;
    const rk_transformation *last = &failing->transformations[failing->transformation_count - 1];
    bool has_input = last->input < rk_case_tensor_count(failing);
    rk_variants_draft(variants)->transformation_count--;
    if (!ends_well(variants))
        return;
    if (has_input && g_str_equal(last->name, "strides"))
        note_layout(variants, last->input);
    else if (has_input && g_str_equal(last->name, "constant"))
        note_constant(variants, last->input);
    else
        note_option(variants, last->name);
}

void rk_explain_options(rk_variants *variants) {
    const rk_call_options *options = &variants->failing.options;
    rk_variants_draft(variants)->options.static_shapes = false;
    if (options->static_shapes && ends_well(variants))
        note_option(variants, "static-shapes");
    rk_variants_draft(variants)->options.unoptimized = false;
    if (options->unoptimized && ends_well(variants))
        note_option(variants, "unoptimized");
    rk_variants_draft(variants)->options.threads = 0;
    if (options->threads > 1 && ends_well(variants))
        note_option(variants, "threads");
    if (variants->failing.transformation_count)
        explain_transformation(variants);
}

/* ONNX's nodes name a dtype by its number. */
static void follow_casts(rk_variants *variants, rk_dtype from, rk_dtype to) {
    rk_node *nodes;
    const rk_graph *graph = rk_graph_unshare(variants->arena, &variants->draft, &nodes);
    for (rk_node *node = nodes; node < nodes + graph->node_count; node++) {
        const rk_attr *target = rk_attr_find(node->attrs, node->attr_count, "to");
        if (!target || target->kind != RK_ATTR_INT || !target->count || *target->ints != from)
            continue;
        rk_attr *attrs = rk_arena_copy(variants->arena, node->attrs, node->attr_count * sizeof *attrs);
        attrs[target - node->attrs].ints = rk_arena_copy(variants->arena, &(int64_t){to}, sizeof(int64_t));
        node->attrs = attrs;
    }
}

/* Whether the draft's integers have the values that the failing case's have. */
static bool keeps_integers(const rk_variants *variants) {
    for (size_t field = 0; field < rk_case_tensor_count(&variants->failing); field++) {
        rk_array own = rk_field_get(&variants->failing, field), cast = rk_field_get(&variants->draft, field);
        for (int64_t i = 0; rk_dtype_in(own.dtype, RK_INTEGERS) && i < rk_array_stored(&own); i++)
            if (rk_array_count(&own) && rk_array_real(&own, i) != rk_array_real(&cast, i))
                return false;
    }
    return true;
}

static void explain_dtype(rk_variants *variants, size_t field) {
    enum { MOST_ALIKE = 2 };
    static const rk_dtype others[] = {RK_FLOAT32,  RK_FLOAT64, RK_INT32, RK_FLOAT16,   RK_INT64,
                                      RK_BFLOAT16, RK_UINT8,   RK_INT8,  RK_INT16,     RK_UINT16,
                                      RK_UINT32,   RK_UINT64,  RK_BOOL,  RK_COMPLEX64, RK_COMPLEX128};
    rk_dtype dtype = rk_field_get(&variants->failing, field).dtype, good = RK_NO_DTYPE;
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    rk_case working = {0};
    size_t next = 0;
    bool is_settled = false;
    for (; next < G_N_ELEMENTS(others) && alike->len < MOST_ALIKE && !rk_attempts_spent(variants->attempts);
         next++) {
        if (others[next] == dtype)
            continue;
        rk_edit_dtype(variants->arena, rk_variants_draft(variants), dtype, others[next]);
        if (variants->failing.graph)
            follow_casts(variants, dtype, others[next]);
        rk_attempt result = rk_variants_try(variants);
        if (result == RK_FAILS_ALIKE)
            g_ptr_array_add(alike, (char *)rk_dtype_name(others[next]));
        if (result != RK_ACCEPTED || is_settled)
            continue;
        /* A cast to integers, or to narrower ones, changes the values too. */
        bool is_fair = rk_dtype_in(dtype, RK_FLOATS) ? rk_dtype_in(others[next], RK_FLOATS)
                                                     : !variants->failing.graph || keeps_integers(variants);
        if (!is_fair && (variants->needs->len || variants->failing.graph))
            continue;
        /* A dtype that the passes take up tells more than one that keeps them away. */
        is_settled = !variants->failing.graph || rk_variants_is_rewritten(variants);
        if (!good || is_settled) {
            good = others[next];
            working = variants->draft;
        }
    }
    /* Whether an overrun shows depends on the width of an element, and float32 is what a reader assumes. */
    bool is_unusual_in_graph = variants->failing.graph && good == RK_FLOAT32,
         is_telling = next == G_N_ELEMENTS(others) && (dtype != RK_FLOAT32 || variants->options->is_wrong),
         is_needed = good && (is_telling || is_unusual_in_graph || !variants->needs->len);
    if (!is_needed && alike->len)
        g_ptr_array_add(variants->remarks,
                        (char *)rk_variants_text(variants, "also fails with %s in place of %s%s%s",
                                                 rk_variants_listed(variants, alike, " or "),
                                                 rk_dtype_name(dtype), good ? ", but not with " : "",
                                                 good ? rk_dtype_name(good) : ""));
    if (!is_needed)
        return;
    variants->draft = working;
    g_ptr_array_insert(alike, 0, (char *)rk_dtype_name(dtype));
    rk_variants_note(variants, RK_NEEDS_DTYPE, "dtype", "%s is %s", rk_variants_field_name(variants, field),
                     rk_variants_listed(variants, alike, " or "));
}

/* Data goes with data, and indices and masks with what comes first. */
static size_t partner_in_dtype(const rk_variants *variants, size_t field) {
    rk_dtypes others = RK_INDICES | RK_ONLY(RK_BOOL);
    for (size_t other = 0; other < field; other++)
        if (!rk_dtype_in(rk_field_get(&variants->failing, other).dtype, others) &&
            !rk_dtype_in(rk_field_get(&variants->failing, field).dtype, others))
            return other;
    return 0;
}

static bool explain_mixed_dtypes(rk_variants *variants, size_t field) {
    size_t partner = partner_in_dtype(variants, field);
    rk_array first = rk_field_get(&variants->failing, partner),
             array = rk_field_get(&variants->failing, field);
    if (array.dtype == first.dtype || variants->options->is_valid || variants->needs->len)
        return false;
    rk_variants_draft_with(variants, field, rk_array_cast(variants->arena, &array, first.dtype));
    return rk_variants_works(variants) &&
           rk_variants_note(variants, RK_NEEDS_MIXED_DTYPES, rk_variants_field_key(variants, "dtype", field),
                            "%s is %s but %s is %s", rk_variants_field_name(variants, field),
                            rk_dtype_name(array.dtype), rk_variants_field_name(variants, partner),
                            rk_dtype_name(first.dtype));
}

void rk_explain_dtypes(rk_variants *variants) {
    size_t tensors = rk_case_tensor_count(&variants->failing);
    for (size_t field = 1; field < tensors; field++)
        if (explain_mixed_dtypes(variants, field))
            return;
    /* In a graph, int32 is seldom an index, and often what was quantised. */
    rk_dtypes seen = 0, indices = variants->failing.graph ? RK_ONLY(RK_INT64) : RK_INDICES;
    for (size_t field = 0; field < tensors; field++) {
        rk_dtype dtype = rk_field_get(&variants->failing, field).dtype;
        if (!rk_dtype_in(dtype, seen | (field && variants->needs->len ? indices : 0)))
            explain_dtype(variants, field);
        seen |= RK_ONLY(dtype);
    }
}
