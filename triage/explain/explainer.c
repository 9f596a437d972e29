#include "triage/explain/explainer.h"

#include "harnesses/translation.h"
#include "triage/explain/variants.h"

enum { MOST_ANCHORS = 3, MOST_IN_TRIGGER = 3, MOST_CONTRASTED = 4, FEW_FAILURES = 16 };

static bool is_suspect(const rk_variants *variants, rk_argument_id argument) {
    for (size_t i = 0; i < variants->suspects.count; i++)
        if (rk_argument_equal(variants->suspects.items[i], argument))
            return true;
    return false;
}

static bool contrast_with_anchor(rk_variants *variants, rk_argument_id argument) {
    rk_argument_take(variants->arena, rk_variants_draft(variants), variants->anchor, argument);
    return rk_variants_works(variants) && rk_note_contrast(variants, (rk_argument_ids){&argument, 1});
}

/* A list gets the anchor's length, with the anchor's items where it has none. */
static bool explain_list_length(rk_variants *variants, size_t index) {
    rk_argument_id argument = {index, NULL};
    const rk_input *own = &variants->failing.inputs[index];
    if (!own->is_list || !rk_argument_is_given(variants->anchor, argument) ||
        own->count == variants->anchor->inputs[index].count)
        return false;
    if (rk_explain_odd_member(variants, argument))
        return true;
    rk_case *draft = rk_variants_draft(variants);
    rk_argument_take(variants->arena, draft, variants->anchor, argument);
    for (size_t i = 0; i < MIN(own->count, draft->inputs[index].count); i++)
        draft->inputs[index].items[i] = own->items[i];
    if (rk_variants_works(variants))
        return rk_note_contrast(variants, (rk_argument_ids){&argument, 1});
    return !rk_variants_adopt(variants) && contrast_with_anchor(variants, argument);
}

/* Other values might then only keep the call from the elements that are missing. */
static bool is_short(const rk_variants *variants, size_t field) {
    const rk_array *guide = rk_variants_guide(variants, field), own = rk_field_get(&variants->failing, field);
    return guide && rk_array_count(&own) < rk_array_count(guide);
}

/* Integers that are odd and too few may fail just the same when there are enough of them. */
static void lengthen_integers(rk_variants *variants, size_t field) {
    rk_array own = rk_field_get(&variants->failing, field);
    if (!is_short(variants, field) || !rk_array_count(&own) || !rk_dtype_in(own.dtype, RK_INDICES) ||
        own.shape.rank != rk_variants_guide(variants, field)->shape.rank || rk_array_real(&own, 0) >= 0)
        return;
    rk_array longer = rk_array_resized(variants->arena, &own, rk_variants_guide(variants, field)->shape);
    longer.constant = own.constant;
    rk_variants_draft_with(variants, field, longer);
    rk_variants_adopt(variants);
}

static bool explain_tensor(rk_variants *variants, size_t field) {
    lengthen_integers(variants, field);
    return (!is_short(variants, field) && rk_explain_odd_integers(variants, field)) ||
           rk_explain_shape(variants, field) ||
           (!is_short(variants, field) && rk_explain_values(variants, field));
}

static bool explain_suspect(rk_variants *variants, rk_argument_id argument) {
    if (argument.attr)
        return rk_explain_attr(variants, argument.attr) || contrast_with_anchor(variants, argument);
    if (rk_argument_is_given(&variants->failing, argument) && explain_list_length(variants, argument.input))
        return true;
    for (size_t field = 0; field < rk_case_tensor_count(&variants->failing); field++)
        if (rk_argument_equal(rk_argument_of_field(&variants->failing, field, NULL), argument) &&
            explain_tensor(variants, field))
            return true;
    return contrast_with_anchor(variants, argument);
}

/* The anchor may share a mode or a flag that the failure needs. */
static void explain_shared_settings(rk_variants *variants) {
    for (size_t i = 0; i < variants->failing.attr_count; i++) {
        const rk_attr *attr = &variants->failing.attrs[i];
        if (attr->kind != RK_ATTR_STRING || is_suspect(variants, (rk_argument_id){0, attr->name}) ||
            g_str_equal(attr->name, RK_VIA))
            continue;
        rk_explain_attr(variants, attr->name);
    }
}

/* The anchor has lost the optional inputs that the failing case lacks, though the failure may need that. */
static void explain_shared_omissions(rk_variants *variants) {
    rk_argument_ids dropped = rk_arguments_differing(variants->arena, variants->anchor, &variants->complete);
    rk_case whole = rk_case_copy(variants->arena, &variants->failing);
    for (size_t i = 0; i < dropped.count; i++)
        if (rk_argument_is_given(&variants->complete, dropped.items[i]))
            rk_argument_take(variants->arena, &whole, &variants->complete, dropped.items[i]);
    variants->draft = whole;
    if (!dropped.count || !rk_variants_works(variants))
        return;
    for (size_t i = 0; i < dropped.count; i++) {
        variants->draft = rk_case_copy(variants->arena, &whole);
        rk_argument_take(variants->arena, &variants->draft, &variants->failing, dropped.items[i]);
        if (rk_variants_try(variants) != RK_FAILS_ALIKE)
            continue;
        variants->draft = whole;
        rk_note_contrast(variants, (rk_argument_ids){&dropped.items[i], 1});
        return;
    }
}

static rk_aspect first_aspect(const rk_variants *variants) {
    return g_array_index(variants->needs, rk_need, 0).aspect;
}

static void explain_from_anchor(rk_variants *variants) {
    /* A tensor for the result is resized, so it is to blame only if nothing else is. */
    for (int results = 0; results < 2 && !variants->needs->len; results++)
        for (size_t i = 0; i < variants->suspects.count; i++)
            if (rk_variants_takes_result(variants, variants->suspects.items[i]) == results)
                explain_suspect(variants, variants->suspects.items[i]);
    /* That an input is given says only that the anchor has none to compare it with. */
    if (!variants->needs->len || first_aspect(variants) == RK_NEEDS_PRESENCE)
        rk_explain_all_shapes(variants);
    if (!variants->needs->len)
        return;
    rk_explain_odd_shapes(variants);
    explain_shared_settings(variants);
    /* With more inputs a call may only take a way around an overrun or a division. */
    if (variants->options->form != RK_FORM_BAD_ACCESS && variants->options->form != RK_FORM_DIVISION)
        explain_shared_omissions(variants);
    /* A value that is right for the anchor's sizes may be wrong for others. */
    for (size_t field = 0;
         field < rk_case_tensor_count(&variants->failing) && first_aspect(variants) == RK_NEEDS_SIZE; field++)
        rk_explain_values(variants, field);
}

/* Arguments that must agree can only change together. */
static void explain_jointly(rk_variants *variants) {
    variants->draft = *variants->anchor;
    rk_note_contrast(variants, variants->suspects);
}

/* One operand fewer of an elementwise operator is only another sum. */
static void explain_presence(rk_variants *variants, rk_argument_id argument) {
    const rk_operator *described = rk_operator_find(variants->failing.op);
    rk_argument_take(variants->arena, rk_variants_draft(variants), &(rk_case){0}, argument);
    if (!(described && described->traits & RK_ELEMENTWISE) && rk_variants_works(variants))
        rk_note_contrast(variants, (rk_argument_ids){&argument, 1});
}

/* The last input before it stands in, or the first. */
static void explain_omission(rk_variants *variants, rk_argument_id argument) {
    const size_t models[] = {argument.input - 1, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        rk_case *draft = rk_variants_draft(variants);
        if (argument.input == draft->input_count)
            rk_case_add_input(variants->arena, draft, NULL);
        draft->inputs[argument.input] = draft->inputs[models[i]];
        if (rk_case_input(draft, argument.input) && rk_variants_works(variants)) {
            rk_note_contrast(variants, (rk_argument_ids){&argument, 1});
            return;
        }
    }
}

static void explain_optional_inputs(rk_variants *variants) {
    const rk_explainer_options *options = variants->options;
    size_t end = variants->failing.input_count + (!options->is_valid && !variants->needs->len);
    for (rk_argument_id argument = {1, NULL}; argument.input < end; argument.input++) {
        bool is_given = rk_argument_is_given(&variants->failing, argument);
        /* Any input that is added changes a result, and so may hide a wrong one. */
        if (is_given && options->is_wrong)
            explain_presence(variants, argument);
        else if (!is_given && !options->is_wrong)
            explain_omission(variants, argument);
    }
}

/* With no anchor, every part of the case is a suspect. */
static void explain_alone(rk_variants *variants) {
    const rk_case *failing = &variants->failing;
    size_t tensors = rk_case_tensor_count(failing);
    bool has_shape = false;
    for (size_t field = 0; field < tensors && !has_shape; field++)
        has_shape = rk_explain_shape(variants, field);
    if (!has_shape && !(failing->graph && rk_explain_graph_ranks(variants)))
        rk_explain_all_shapes(variants);
    (failing->graph ? rk_explain_nodes : explain_optional_inputs)(variants);
    rk_dtypes idle = rk_remark_on_values(variants);
    for (size_t field = 0; field < tensors; field++)
        if (!rk_dtype_in(rk_field_get(failing, field).dtype, idle))
            rk_explain_values(variants, field);
    for (size_t i = 0; i < failing->attr_count; i++)
        if (!g_str_equal(failing->attrs[i].name, RK_VIA))
            rk_explain_attr(variants, failing->attrs[i].name);
    rk_explain_sizes(variants);
}

static void explain_call(rk_variants *variants) {
    rk_explain_kinds(variants);
    rk_explain_layouts(variants);
    rk_explain_options(variants);
    rk_explain_dtypes(variants);
}

static bool needs_values(const rk_variants *variants) {
    for (unsigned i = 0; i < variants->needs->len; i++)
        if (g_str_has_prefix(g_array_index(variants->needs, rk_need, i).key, "value") ||
            g_str_equal(g_array_index(variants->needs, rk_need, i).key, "nan"))
            return true;
    return false;
}

/* True if it has found a need. Otherwise the failing case is again the one that was given. */
static bool explain_by_anchors(rk_variants *variants) {
    rk_anchors *anchors = rk_anchors_new(variants);
    rk_variants start = *variants, fewest = {0};
    for (int round = 0; round < MOST_ANCHORS && !variants->needs->len && rk_anchors_next(anchors); round++) {
        g_ptr_array_set_size(variants->remarks, 0);
        if (!variants->anchor) {
            explain_alone(variants);
            explain_call(variants);
            continue;
        }
        explain_from_anchor(variants);
        if (!fewest.anchor || variants->suspects.count < fewest.suspects.count)
            fewest = *variants;
        if (!variants->needs->len && variants->suspects.count <= 2)
            break;
    }
    if (!variants->needs->len && fewest.anchor && fewest.suspects.count <= MOST_CONTRASTED) {
        *variants = fewest;
        explain_jointly(variants);
        rk_explain_odd_shapes(variants);
    }
    if (!variants->needs->len) {
        start.fails_alike = variants->fails_alike;
        start.works = variants->works;
        *variants = start;
        g_ptr_array_set_size(variants->remarks, 0);
        return false;
    }
    if (variants->anchor) {
        if (!needs_values(variants))
            rk_remark_on_values(variants);
        explain_call(variants);
    }
    return true;
}

static const char *class_of(const rk_variants *variants, const rk_need *need) {
    static const char *const classes[] = {
        [RK_NEEDS_OMISSION] = "omitted", [RK_NEEDS_LENGTH] = "length",   [RK_NEEDS_RANK] = "rank",
        [RK_NEEDS_MISMATCH] = "shape",   [RK_NEEDS_EMPTINESS] = "empty", [RK_NEEDS_MIXED_DTYPES] = "dtype",
        [RK_NEEDS_ODD_VALUE] = "value",  [RK_NEEDS_DTYPE] = "dtype",     [RK_NEEDS_HUGE_SHAPE] = "overflow",
        [RK_NEEDS_SIZE] = NULL};
    if (variants->options->is_valid)
        return NULL;
    return need->aspect == RK_NEEDS_ODD_VALUE && g_str_has_prefix(need->key, "attribute")
               ? "attribute"
               : classes[need->aspect];
}

/* Beside a rule that is broken, an ordinary value or a given input only gets the call as far as the fault. */
static bool is_in_trigger(const rk_variants *variants, unsigned index, unsigned taken) {
    const rk_need *needs = (const rk_need *)variants->needs->data;
    bool is_wrong = variants->options->is_wrong;
    /* The others only make a graph into one that the passes take up. */
    if (needs[0].is_overlooked)
        return needs[index].is_overlooked && (!index || needs[index].aspect < RK_NEEDS_VALUE) &&
               taken < MOST_IN_TRIGGER - 1;
    /* Nearly every pass needs constants, or declared shapes. */
    if (variants->failing.graph && needs[index].aspect >= RK_NEEDS_LAYOUT &&
        needs[index].aspect < RK_NEEDS_DTYPE)
        return false;
    /* Whether an overrun shows depends on the width of an element. */
    if (needs[index].aspect == RK_NEEDS_DTYPE && needs[0].aspect == RK_NEEDS_MISMATCH &&
        !variants->options->is_valid && variants->options->form == RK_FORM_BAD_ACCESS)
        return false;
    if (needs[index].aspect == RK_NEEDS_PRESENCE && needs[0].aspect < RK_NEEDS_MIXED_DTYPES && !is_wrong)
        return false;
    if (needs[index].aspect == RK_NEEDS_VALUE && !variants->failing.graph &&
        needs[0].aspect < (is_wrong ? RK_NEEDS_SETTING : RK_NEEDS_LAYOUT))
        return false;
    return taken < (needs[index].aspect < RK_NEEDS_VALUE ? MOST_IN_TRIGGER : MOST_IN_TRIGGER - 1);
}

/* "k is given" goes without saying beside "k holds -1". */
static bool is_implied(const rk_variants *variants, const rk_need *need) {
    if (need->aspect != RK_NEEDS_PRESENCE)
        return false;
    rk_argument_ids given = rk_arguments_differing(variants->arena, &variants->failing, &need->draft);
    for (unsigned i = 0; given.count == 1 && i < variants->needs->len; i++) {
        const rk_need *other = &g_array_index(variants->needs, rk_need, i);
        if (other != need && rk_need_is_about(variants, other, *given.items))
            return true;
    }
    return false;
}

static void add_key(GPtrArray *keys, const char *key) {
    if (!g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL))
        g_ptr_array_add(keys, (char *)key);
}

static const rk_case *nearest_working(rk_variants *variants) {
    for (unsigned i = 0; i < variants->needs->len; i++) {
        const rk_need *need = &g_array_index(variants->needs, rk_need, i);
        if (need->works)
            return rk_arena_copy(variants->arena, &need->draft, sizeof need->draft);
    }
    return NULL;
}

static rk_explanation conclude(rk_variants *variants) {
    for (unsigned i = variants->needs->len; i-- > 0;)
        if (is_implied(variants, &g_array_index(variants->needs, rk_need, i)))
            g_array_remove_index(variants->needs, i);
    rk_explanation explanation = {.failing = variants->failing, .passing = nearest_working(variants)};
    const rk_need *needs = (const rk_need *)variants->needs->data;
    g_autoptr(GPtrArray) all = g_ptr_array_new(), chief = g_ptr_array_new(), keys = g_ptr_array_new();
    for (unsigned i = 0; i < variants->needs->len; i++) {
        g_ptr_array_add(all, (char *)needs[i].clause);
        if (is_in_trigger(variants, i, chief->len))
            g_ptr_array_add(chief, (char *)needs[i].clause);
        add_key(keys, needs[i].key);
    }
    if (all->len) {
        explanation.trigger = chief->len ? rk_variants_listed(variants, chief, " and ") : NULL;
        explanation.cause_class = class_of(variants, needs);
        explanation.is_overlooked = needs[0].is_overlooked;
        explanation.text = rk_variants_text(
            variants, "fails when %s%s", rk_variants_listed(variants, all, " and "),
            explanation.passing ? ""
            : needs[0].aspect == RK_NEEDS_CHECK
                ? "; no call that works was found"
                : "; without that it ends in another error, and no call that works was found");
    }
    if (explanation.passing)
        explanation.nearest = rk_nearest_text(variants, explanation.passing);
    /* A window's attributes hold each other in place, so that often no one of them can be changed. */
    for (size_t i = 0; i < variants->failing.attr_count && keys->len && variants->options->is_wrong; i++)
        if (rk_attr_shapes_a_window(&variants->failing.attrs[i]))
            add_key(keys, "window");
    for (unsigned i = 0; i < keys->len; i++)
        explanation.key =
            i ? rk_variants_text(variants, "%s %s", explanation.key, (char *)keys->pdata[i]) : keys->pdata[0];
    for (unsigned i = 0; i < variants->remarks->len; i++)
        explanation.text = explanation.text ? rk_variants_text(variants, "%s; %s", explanation.text,
                                                               (char *)variants->remarks->pdata[i])
                                            : variants->remarks->pdata[i];
    return explanation;
}

/* The checks that kernels lack most often. Where one explains the failure, any other change that works only
 * leads around it. */
static bool explain_by_usual_checks(rk_variants *variants) {
    if (variants->options->is_wrong)
        return rk_explain_all_empty(variants);
    if (rk_explain_indices(variants) || rk_explain_stated_shape(variants) ||
        rk_explain_wide_integers(variants, false))
        return true;
    rk_fill_needless_empties(variants);
    return rk_explain_all_empty(variants);
}

/* A setting, a dtype or a size breaks no rule by itself. How the call fails tells which rule to look for. */
static void explain_by_form(rk_variants *variants) {
    const rk_explainer_options *options = variants->options;
    if (!rk_case_tensor_count(&variants->failing))
        return;
    if (options->form == RK_FORM_NULL_ACCESS && !rk_variants_begin_by(variants, RK_NEEDS_OMISSION) &&
        (rk_explain_absent_output(variants) || rk_explain_absent_inputs(variants)))
        return;
    if (rk_variants_begin_by(variants, RK_NEEDS_ODD_VALUE) || rk_explain_result_shape(variants))
        return;
    if ((options->form == RK_FORM_BAD_ACCESS || options->form == RK_FORM_NULL_ACCESS) &&
        !rk_explain_remainder(variants, 0) && !options->is_valid)
        rk_explain_too_small(variants);
}

/* An operator may be at fault whatever it is given. */
static bool explain_any_call(rk_variants *variants) {
    enum { LEAST_ALIKE = 6 };
    rk_variants_draft(variants);
    return !variants->works && variants->fails_alike >= LEAST_ALIKE &&
           rk_variants_note(variants, RK_NEEDS_CHECK, "any", "it is given any input that was tried");
}

static void explain_one_call(rk_variants *variants) {
    const rk_explainer_options *options = variants->options;
    if (!options->is_valid && explain_by_usual_checks(variants)) {
        explain_shared_settings(variants);
        explain_call(variants);
        return;
    }
    /* Where nearly every call dies, the search for one that works would leave no attempt for the rest. */
    unsigned kept =
        variants->attempts->failures_left > FEW_FAILURES ? variants->attempts->failures_left / 3 : 0;
    variants->attempts->failures_left -= kept;
    /* A valid case breaks no rule, and so is next to calls that work as it is. */
    if (options->is_valid || !explain_by_anchors(variants)) {
        explain_alone(variants);
        explain_call(variants);
    }
    if (options->is_valid && !variants->needs->len)
        explain_by_anchors(variants);
    variants->attempts->failures_left += kept;
    if (variants->needs->len && !rk_variants_begin_by(variants, RK_NEEDS_ODD_VALUE) &&
        rk_explain_check(variants))
        return;
    explain_by_form(variants);
    if (!variants->needs->len && !options->is_wrong && !rk_explain_without_working_call(variants))
        rk_explain_check(variants);
    if (!variants->needs->len)
        explain_any_call(variants);
}

rk_explanation rk_explain(rk_arena *arena, const rk_case *minimal, rk_attempts *attempts,
                          const rk_explainer_options *options) {
    g_autoptr(GArray) needs = g_array_new(FALSE, FALSE, sizeof(rk_need));
    g_autoptr(GPtrArray) remarks = g_ptr_array_new();
    rk_variants variants = {.arena = arena,
                            .attempts = attempts,
                            .options = options,
                            .failing = *minimal,
                            .draft = *minimal,
                            .needs = needs,
                            .remarks = remarks};
    if (options->is_large) {
        rk_explain_largeness(&variants);
    } else if (minimal->graph) {
        explain_alone(&variants);
        explain_call(&variants);
        rk_explain_structure(&variants);
    } else if (!rk_explain_invariants(&variants)) {
        explain_one_call(&variants);
    }
    return conclude(&variants);
}
