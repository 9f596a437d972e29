#include "harnesses/oracles/graphs/survey.h"

#include "harnesses/conventions.h"
#include "harnesses/oracles/comparable.h"
#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/graphs/usual_rules.h"

#include <math.h>
#include <string.h>

/* A description gives the errors of a node up to so many elements, and of a graph up to so many. */
enum { MOST_IN_NODE = 1 << 14, MOST_IN_GRAPH = 1 << 22 };
/* A float beyond this, or a nonzero one below its inverse, has no square in a float32. */
#define EXTREME 1e18

typedef struct surveyor {
    rk_survey *survey;
    rk_arena *arena;
    int64_t listed; /* elements so far */
} surveyor;

void rk_execute_plainly(const rk_executor *executor, rk_arena *arena, const rk_node *node,
                        const rk_case *call, rk_outcome *outcome) {
    rk_executor silent = *executor;
    silent.trace = RK_TRACE_NOTHING;
    rk_case plain = rk_case_copy(arena, call);
    plain.options = (rk_call_options){.unoptimized = true};
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(&plain, arrays); i < count; i++)
        arrays[i]->constant = false;
    rk_execute_node(&silent, arena, node, &plain, outcome);
}

const rk_node_error *rk_error_of(const rk_survey *survey, const char *name) {
    static const rk_node_error none;
    const rk_definition *definition = rk_definition_of(&survey->definitions, name);
    return definition && !definition->input ? &survey->errors[definition->node] : &none;
}

static const rk_node_error *error_of_input(const rk_survey *survey, const rk_node *node, size_t index) {
    bool is_given = index < node->input_count && node->inputs[index].count;
    return rk_error_of(survey, is_given ? *node->inputs[index].names : NULL);
}

typedef struct floats {
    bool has_nan, has_infinity, has_extremes;
    double scale; /* the greatest magnitude that is not extreme */
    double epsilon;
} floats;

static void note_floats(floats *seen, const rk_array *array) {
    if (!rk_dtype_in(array->dtype, RK_FLOATS))
        return;
    seen->epsilon = fmax(seen->epsilon, rk_dtype_epsilon(array->dtype));
    for (int64_t i = 0, count = rk_array_stored(array); i < count; i++) {
        double size = fabs(rk_array_real(array, i));
        seen->has_nan |= isnan(size);
        seen->has_infinity |= isinf(size) != 0;
        seen->has_extremes |= size > EXTREME || (size > 0 && size < 1 / EXTREME);
        seen->scale = size > seen->scale && size <= EXTREME ? size : seen->scale;
    }
}

static bool is_operator(const rk_node *node, const char *stem) {
    return strcmp(rk_stem_of(node->op).text, stem) == 0;
}

static bool is_cast(const rk_node *node) {
    return is_operator(node, "Cast") || is_operator(node, "CastLike");
}

static bool feeds_only_casts(const rk_graph *graph, const rk_node *node) {
    for (const rk_node *user = node + 1; *node->outputs && user < graph->nodes + graph->node_count; user++)
        for (size_t i = 0; i < user->input_count; i++)
            for (size_t k = 0; k < user->inputs[i].count; k++)
                if (user->inputs[i].names[k] && strcmp(user->inputs[i].names[k], *node->outputs) == 0 &&
                    !is_cast(user))
                    return false;
    return true;
}

static bool copies_input(const rk_case *call, size_t index, const rk_arrays *outputs) {
    const rk_array *input = rk_case_input(call, index), *output = outputs->items;
    if (!input || !outputs->count || input->dtype != output->dtype ||
        rk_array_count(input) != rk_array_count(output))
        return false;
    for (size_t k = 1; k < outputs->count; k++)
        if (rk_dtype_in(outputs->items[k].dtype, RK_FLOATS))
            return false;
    for (int64_t i = 0, count = output->dtype ? rk_array_count(output) : 0; i < count; i++)
        if (rk_distance(input, output, i) != 0)
            return false;
    return true;
}

/* A cast rounds because the model asks it to. But a library that computes half precision in float32 may skip
 * the rounding on the way into a computation. */
static bool is_exact(const rk_survey *survey, const rk_node *node, const rk_trial *trial) {
    const rk_arrays *outputs = &trial->outcome->outputs;
    if (is_cast(node) && outputs->count && rk_dtype_in(outputs->items->dtype, RK_FLOATS))
        return rk_dtype_size(outputs->items->dtype) > 2 || feeds_only_casts(survey->item->graph, node);
    const rk_operator *described = rk_operator_find(node->op);
    return described ? !described->tolerance : copies_input(trial->item, 0, outputs);
}

/* False if the description's errors are not for these outputs. */
static bool list_errors(surveyor *state, const rk_trial *trial, rk_node_error *error) {
    const rk_arrays *outputs = &trial->outcome->outputs;
    rk_arrays bounds = rk_allowed_errors(trial);
    rk_array *kept = RK_NEW(state->arena, rk_array, outputs->count);
    for (size_t k = 0; k < outputs->count; k++) {
        if (!rk_has_output(outputs, k))
            continue;
        if (!rk_has_output(&bounds, k) || !rk_shape_equal(&bounds.items[k].shape, &outputs->items[k].shape))
            return false;
        kept[k] = rk_array_unshared(state->arena, &bounds.items[k]);
        state->listed += rk_array_count(&kept[k]);
        for (int64_t i = 0, count = rk_array_count(&kept[k]); i < count; i++) {
            double bound = rk_array_real(&kept[k], i);
            error->is_rounded |= bound > 0;
            error->is_open |= !isfinite(bound) && !error->is_quantised;
        }
    }
    error->listed = (rk_arrays){kept, outputs->count};
    return true;
}

/* Attributes are float32 whatever the tensors are, and a fusion may move a constant into one. */
static void estimate_error(surveyor *state, const rk_node *node, const rk_trial *trial, const floats *in,
                           const floats *out, rk_node_error *error) {
    double epsilon = fmax(fmax(in->epsilon, out->epsilon), rk_dtype_epsilon(RK_FLOAT32));
    double step = epsilon > rk_dtype_epsilon(RK_FLOAT32) ? 2 * epsilon : 32 * epsilon;
    if (trial->shown.described && list_errors(state, trial, error)) {
        error->relative = out->epsilon > 0 ? 2 * epsilon : 0;
        /* A quantiser of exact values has no rounding before it to be fused away, and moves only at a tie. */
        error->is_quantised &= error->is_rounded || !is_operator(node, "QuantizeLinear") ||
                               error_of_input(state->survey, node, 0)->is_rounded ||
                               error_of_input(state->survey, node, 1)->is_rounded;
    } else if (out->epsilon > 0) {
        const rk_operator *described = rk_operator_find(trial->item->op);
        bool is_elementwise = described && described->traits & RK_ELEMENTWISE;
        error->relative = step;
        error->absolute = step * (is_elementwise ? fmin(out->scale, 1)
                                  : described    ? out->scale
                                                 : fmax(1, fmax(in->scale, out->scale)));
    }
    error->is_rounded |= error->relative > 0 || error->is_quantised;
}

static double greatest_of(const rk_array *array) {
    double greatest = 0;
    for (int64_t i = 0, count = array ? rk_array_stored(array) : 0; i < count; i++)
        greatest = fmax(greatest, fabs(rk_array_real(array, i)));
    return greatest;
}

/* A product of dequantised values may be computed in integers. Float weights and biases are then quantised,
 * and x86 without VNNI adds two products of bytes in 16 bits, which wide weights saturate. */
static void allow_integer_product(const rk_survey *survey, const rk_node *node, rk_node_error *error) {
    const rk_node_error *data = error_of_input(survey, node, 0), *weights = error_of_input(survey, node, 1);
    const rk_conventions *conventions = rk_conventions_of(survey->executor->catalog.plugin);
    if (data->quantum == 0 || !rk_is_in_class(conventions, RK_CLASS_LINEAR_ALGEBRA, node->op))
        return;
    error->is_open |= weights->quantum == 0 || weights->is_wide;
    error->absolute += node->input_count > 2 ? data->quantum * weights->quantum : 0;
}

static bool gives_bytes(const rk_arrays *outputs) {
    return outputs->count && rk_dtype_in(outputs->items->dtype, RK_INTEGERS) &&
           rk_dtype_size(outputs->items->dtype) <= 2;
}

static void follow_quantisation(const rk_survey *survey, const rk_node *node, const rk_trial *trial,
                                rk_node_error *error) {
    const rk_array *data = rk_case_input(trial->item, 0);
    if (is_operator(node, "DequantizeLinear")) {
        error->quantum = greatest_of(rk_case_input(trial->item, 1));
        error->is_wide = data && data->dtype == RK_INT8 && greatest_of(data) > 64;
    } else {
        /* An optimiser may remove a node that happens to change nothing, such as an addition of 0. */
        bool is_move = is_exact(survey, node, trial);
        for (size_t i = 0; i < node->input_count; i++) {
            const rk_node_error *source = error_of_input(survey, node, i);
            if (source->quantum > 0 && (is_move || copies_input(trial->item, i, &trial->outcome->outputs))) {
                error->quantum = fmax(error->quantum, source->quantum);
                error->is_wide |= source->is_wide;
            }
        }
    }
    allow_integer_product(survey, node, error);
}

static void describe(surveyor *state, const rk_node *node, const rk_trial *trial, rk_node_error *error) {
    rk_survey *survey = state->survey;
    const rk_arrays *outputs = &trial->outcome->outputs;
    floats in = {0}, out = {0};
    rk_array *arrays[RK_MAX_INPUTS];
    for (size_t i = 0, count = rk_case_arrays(trial->item, arrays); i < count; i++)
        note_floats(&in, arrays[i]);
    for (size_t k = 0; k < outputs->count; k++)
        note_floats(&out, &outputs->items[k]);
    if (!is_exact(survey, node, trial)) {
        error->is_quantised = in.epsilon > 0 && gives_bytes(outputs) && !is_cast(node);
        estimate_error(state, node, trial, &in, &out, error);
        survey->is_strained |= in.has_extremes || out.has_extremes;
    }
    /* Whether a fused operator overflows, or keeps a NaN, is its own affair. */
    error->is_open |= in.has_nan || out.has_nan || (out.has_infinity && !in.has_infinity);
    follow_quantisation(survey, node, trial, error);
    for (size_t i = 0; i < node->input_count; i++)
        for (size_t k = 0; k < node->inputs[i].count; k++) {
            const rk_node_error *source = rk_error_of(survey, node->inputs[i].names[k]);
            error->is_rounded |= source->is_rounded;
            error->is_open |= source->is_open;
        }
}

/* A description starts at some opset. Where an older one has the same inputs, it allows no more than that. */
static bool is_forbidden_later(const rk_trial *trial) {
    const rk_operator *described = rk_operator_find(trial->item->op);
    const rk_schema *schema = trial->outcome->lowered.schema;
    if (!described || !schema || !trial->item->opset || trial->item->opset >= described->opsets[0])
        return false;
    rk_case later = *trial->item;
    later.opset = described->opsets[0];
    rk_lowered lowered;
    return rk_catalog_lower(&trial->executor->catalog, trial->arena, &later, &lowered, NULL) == RK_OK &&
           lowered.schema && lowered.schema->input_count == schema->input_count &&
           rk_solve(trial->executor, trial->arena, later).status == RK_INVALID;
}

static rk_status survey_node(void *context, rk_arena *arena, const rk_node *node, const rk_case *call,
                             rk_arrays *outputs, rk_message *message) {
    surveyor *state = context;
    rk_survey *survey = state->survey;
    rk_outcome outcome;
    rk_execute_plainly(survey->executor, arena, node, call, &outcome);
    if (outcome.status != RK_OK)
        return RK_FAIL(message, outcome.status, "%s", outcome.message.text);
    *outputs = outcome.outputs;
    int64_t elements = rk_case_elements(call);
    for (size_t k = 0; k < outputs->count; k++)
        elements += rk_array_count(&outputs->items[k]);
    bool is_small = elements <= MOST_IN_NODE && state->listed <= MOST_IN_GRAPH;
    rk_trial trial = {.executor = survey->executor,
                      .arena = arena,
                      .item = call,
                      .shown = is_small ? rk_solve(survey->executor, arena, *call)
                                        : (rk_solved){.item = *call, .status = RK_UNSUPPORTED},
                      .outcome = &outcome};
    if (trial.shown.status == RK_INVALID || (is_small && is_forbidden_later(&trial)) ||
        !rk_keeps_usual_rules(outcome.lowered.schema, call))
        return RK_FAIL(message, RK_INVALID, "the specification forbids it");
    rk_node_error *error = &survey->errors[node - survey->item->graph->nodes];
    error->is_open = !rk_comparable(&trial, RK_ORACLE_REFERENCE);
    survey->is_defined &= !error->is_open;
    describe(state, node, &trial, error);
    return RK_OK;
}

bool rk_survey_graph(const rk_executor *executor, rk_arena *arena, const rk_case *item, rk_survey *survey) {
    *survey = (rk_survey){.executor = executor,
                          .item = item,
                          .definitions = rk_graph_definitions(arena, item),
                          .errors = RK_NEW(arena, rk_node_error, item->graph->node_count),
                          .is_defined = true};
    surveyor state = {.survey = survey, .arena = arena};
    return rk_graph_run(arena, item, survey_node, &state, &survey->results, NULL) == RK_OK;
}
