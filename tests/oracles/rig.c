#include "tests/oracles/rig.h"

#include <stdio.h>
#include <string.h>

static struct {
    rk_plugin plugin;
    rk_schema *schemas;
    size_t count;
    injection fault;
    uint8_t poison, slack;
} rig;

typedef struct relay {
    rk_reply reply;
    rk_reply *host;
    const rk_request *request;
    size_t outputs;
} relay;

static void pass_output(rk_reply *reply, const DLTensor *tensor) {
    relay *through = (relay *)reply;
    rk_tensor result = rk_dlpack_to(tensor);
    if (rig.fault && through->outputs++ == 0)
        rig.fault(through->request, &result, rig.poison);
    DLTensor changed = rk_dlpack_from(&result);
    through->host->output(through->host, &changed);
}

static rk_status run(const rk_request *request, rk_reply *reply) {
    char op[64];
    rk_request renamed = *request;
    if (strncmp(request->op, "bare::", 6) == 0) {
        snprintf(op, sizeof op, "onnx::%s", request->op + 6);
        renamed.op = op;
    }
    relay through = {.reply.output = pass_output, .host = reply, .request = request};
    return rk_plugin_entry()->run(&renamed, &through.reply);
}

static const rk_schema *schemas(size_t *count) {
    *count = rig.count;
    return rig.schemas;
}

static void begin(const rk_checker_settings *settings) {
    rig.poison = settings->poison;
    rig.slack = settings->poison ^ settings->other_slack;
}

uint8_t slack_poison(void) {
    return rig.slack;
}

static rk_checker_usage end(void) {
    return (rk_checker_usage){0};
}

rk_executor open_rig(rk_arena *arena, unsigned abilities, injection fault) {
    static const rk_probes probes = {.begin = begin, .end = end};
    size_t count;
    const rk_schema *own = rk_plugin_entry()->schemas(&count);
    rig.schemas = RK_NEW(arena, rk_schema, 2 * count);
    rig.count = 0;
    for (size_t i = 0; i < count; i++) {
        rig.schemas[rig.count++] = own[i];
        char name[64];
        snprintf(name, sizeof name, "bare%s", strchr(own[i].op, ':'));
        if (strncmp(own[i].op, "onnx::", 6) == 0)
            rig.schemas[rig.count++].op = rk_arena_string(arena, name);
    }
    rig.plugin = *rk_plugin_entry();
    rig.plugin.abilities = abilities;
    rig.plugin.schemas = schemas;
    rig.plugin.run = run;
    rig.fault = fault;
    return (rk_executor){
        .catalog = rk_catalog_open(arena, &rig.plugin), .probes = &probes, .budget = 1 << 22};
}

rk_judgement judge_case(const rk_judge *judge, rk_arena *arena, const rk_case *item) {
    rk_case shown = rk_transformed(judge->executor, arena, item);
    rk_outcome outcome;
    rk_execute(judge->executor, arena, &shown, &outcome);
    assert_int_equal(outcome.status, RK_OK);
    rk_judgement judgement;
    rk_judge_case(judge, arena, item, &outcome, &judgement);
    return judgement;
}
