#include "passes.h"

#include "session.h"

#include <rankle/names.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define LEVEL_1 "Level1_RuleBasedTransformer"
#define LEVEL_2 "Level2_RuleBasedTransformer"

/* The library never logs a rule's name. A rule is tried only on a graph with one of its operators. */
static const struct rule {
    const char *name, *group, *operators;
} rules[] = {
    {"EliminateIdentity", LEVEL_1, "onnx::Identity"},
    {"EliminateSlice", LEVEL_1, "onnx::Slice"},
    {"UnsqueezeElimination", LEVEL_1, "onnx::Unsqueeze"},
    {"EliminateDropout", LEVEL_1, "onnx::Dropout"},
    {"ExpandElimination", LEVEL_1, "onnx::Expand"},
    {"CastElimination", LEVEL_1, "onnx::Cast onnx::CastLike"},
    {"PreShapeNodeElimination", LEVEL_1, "onnx::Shape"},
    {"NoopElimination", LEVEL_1, "onnx::Add onnx::Sub onnx::Mul onnx::Div"},
    {"DivMulFusion", LEVEL_1, "onnx::Div"},
    {"FuseReluClip", LEVEL_1, "onnx::Relu"},
    {"GemmSumFusion", LEVEL_1, "onnx::Sum"},
    {"GemmTransposeFusion", LEVEL_1, "onnx::Transpose"},
    {"NotWhereFusion", LEVEL_1, "onnx::Not"},
    {"ConvAddFusion", LEVEL_1, "onnx::Conv"},
    {"ConvMulFusion", LEVEL_1, "onnx::Conv"},
    {"ConvBNFusion", LEVEL_1, "onnx::BatchNormalization"},
    {"Pad_Fusion", LEVEL_1, "onnx::Pad"},
    {"MatMul_BatchNormalization_Fusion", LEVEL_1, "onnx::BatchNormalization"},
    {"LabelEncoderFusion", LEVEL_1, "ai.onnx.ml::LabelEncoder"},
    {"ClipQuantRewrite", LEVEL_2, "onnx::Clip"},
    {"ReluQuantRewrite", LEVEL_2, "onnx::Relu"},
};

/* The passes of releases that do not log them, such as 1.16. */
static const char unlogged[] = LEVEL_1
    " DoubleQDQPairsRemover ConstantSharing CommonSubexpressionElimination ConstantFolding MatMulAddFusion"
    " ReshapeFusion QDQPropagationTransformer TransposeOptimizer QDQS8ToU8Transformer"
    " QDQSelectorActionTransformer GemmActivationFusion MatMulIntegerToFloatFusion"
    " DynamicQuantizeMatMulFusion ConvActivationFusion GeluFusion LayerNormFusion"
    " SimplifiedLayerNormFusion AttentionFusion EmbedLayerNormFusion GatherToSplitFusion"
    " GatherToSliceFusion MatmulTransposeFusion BiasGeluFusion SkipLayerNormFusion FastGeluFusion"
    " QuickGeluFusion MatMulScaleFusion QDQFinalCleanupTransformer NchwcTransformer NhwcTransformer"
    " ConvAddActivationFusion";

enum { RULE_COUNT = sizeof rules / sizeof *rules, NAME_SIZE = 64 };

static rk_pass passes[RK_MOST_PASSES];
static rk_optimizer optimizer = {.passes = passes};
static bool is_discovering;

/* What the log has said of each pass since it was last taken. */
typedef struct trace {
    bool ran[RK_MOST_PASSES], modified[RK_MOST_PASSES];
} trace;
static trace heard;

static trace take_trace(void) {
    trace taken = heard;
    heard = (trace){0};
    return taken;
}

/* The count of passes for a name that is none of theirs. */
static size_t index_of(const char *name, size_t length) {
    size_t i = 0;
    while (i < optimizer.pass_count && (strncmp(passes[i].name, name, length) != 0 || passes[i].name[length]))
        i++;
    return i;
}

static void add_pass(const char *name, size_t length) {
    static char names[RK_MOST_PASSES][NAME_SIZE];
    if (optimizer.pass_count + RULE_COUNT >= RK_MOST_PASSES || length >= NAME_SIZE)
        return;
    rk_pass *pass = &passes[optimizer.pass_count];
    pass->name = memcpy(names[optimizer.pass_count++], name, length);
    for (const struct rule *rule = rules; rule < rules + RULE_COUNT; rule++)
        if (strcmp(rule->group, pass->name) == 0) {
            pass->is_group = true;
            passes[optimizer.pass_count++] = (rk_pass){.name = rule->name, .group = pass->name};
        }
}

void rk_ort_passes_hear(const char *message) {
    static const char before[] = "GraphTransformer ", after[] = " modified: ";
    const char *name = strncmp(message, before, strlen(before)) == 0 ? message + strlen(before) : NULL;
    const char *end = name ? strstr(name, after) : NULL;
    if (!end)
        return;
    size_t index = index_of(name, (size_t)(end - name));
    if (index == optimizer.pass_count && is_discovering)
        add_pass(name, (size_t)(end - name));
    if (index == optimizer.pass_count)
        return;
    heard.ran[index] = true;
    heard.modified[index] |= end[strlen(after)] == '1';
}

/* Loads the model with every rule off but `kept`. Without one, the passes are off too. */
static trace load_with_only(const rk_request *request, const rk_pass *kept) {
    char disabled[RK_MOST_PASSES * NAME_SIZE + 1] = "", *end = disabled;
    for (const rk_pass *pass = passes; pass < passes + optimizer.pass_count; pass++)
        if (!kept || (pass != kept && pass->group))
            end += sprintf(end, "%s%s", end == disabled ? "" : ";", pass->name);
    rk_request alone = *request;
    alone.disabled_passes = disabled;
    alone.trace = RK_TRACE_PASSES;
    rk_ort_session_try(&alone, &(rk_message){""});
    return take_trace();
}

void rk_ort_passes_discover(const rk_request *request) {
    is_discovering = true;
    load_with_only(request, NULL);
    is_discovering = false;
    if (!optimizer.pass_count) {
        for (const char *name = unlogged; *name; name += strcspn(name, " "), name += *name == ' ')
            add_pass(name, strcspn(name, " "));
        return;
    }
    trace stubborn = load_with_only(request, NULL);
    for (size_t i = 0; i < optimizer.pass_count; i++)
        optimizer.can_disable |= !stubborn.ran[i] && !passes[i].group;
    for (size_t i = 0; optimizer.can_disable && i < optimizer.pass_count; i++)
        passes[i].is_required = stubborn.ran[i];
}

rk_status rk_ort_patterns_load(const char *folder, rk_message *message) {
    char path[PATH_MAX], *text = NULL;
    snprintf(path, sizeof path, "%s/patterns.txt", folder);
    FILE *file = fopen(path, "re");
    if (!file)
        return RK_FAIL(message, RK_INVALID, "%s: %s", path, strerror(errno));
    bool has_text = getdelim(&text, &(size_t){0}, '\0', file) > 0;
    fclose(file);
    optimizer.patterns = text;
    return has_text ? RK_OK : RK_FAIL(message, RK_INVALID, "%s is empty; install the target again", path);
}

const rk_optimizer *rk_ort_optimizer(void) {
    return &optimizer;
}

static bool could_apply(const rk_pass *rule, const rk_request *request) {
    const struct rule *row = rules;
    while (row->name != rule->name)
        row++;
    for (size_t i = 0; request->graph && i < request->graph->node_count; i++)
        if (rk_name_in(row->operators, request->graph->nodes[i].op))
            return true;
    return !request->graph && rk_name_in(row->operators, request->op);
}

static bool is_disabled(const rk_pass *pass, const char *list) {
    for (size_t length; list && *list; list += length + (list[length] == ';')) {
        length = strcspn(list, ";");
        if (strncmp(pass->name, list, length) == 0 && !pass->name[length])
            return true;
    }
    return false;
}

void rk_ort_passes_report(const rk_request *request, rk_reply *reply) {
    trace whole = take_trace();
    for (size_t i = 0, group = 0; i < optimizer.pass_count; i++) {
        const rk_pass *pass = &passes[i];
        group = pass->group ? group : i;
        if (!whole.modified[group])
            continue;
        if (!pass->group ||
            (request->trace == RK_TRACE_RULES && optimizer.can_disable && could_apply(pass, request) &&
             !is_disabled(pass, request->disabled_passes) && load_with_only(request, pass).modified[group]))
            reply->fired(reply, i);
    }
}
