#include "harnesses/engines/service.h"

#include "case/meaning.h"
#include "harnesses/agreement.h"
#include "harnesses/decoder.h"
#include "harnesses/engines/build.h"
#include "harnesses/engines/schema_message.h"
#include "harnesses/oracles/admission.h"
#include "harnesses/oracles/exclusions.h"
#include "harnesses/oracles/graph.h"
#include "harnesses/oracles/oracle.h"
#include "harnesses/oracles/references/references.h"
#include "harnesses/reference.h"
#include "probes/coverage.h"
#include "probes/watchdog.h"

#include <string.h>

enum { MOST_FILES = 16, MOST_MODULES = 256 };

typedef struct errand {
    rk_files files; /* first, so that its callback finds the rest */
    rk_host *host;
    rk_arena *arena;
    const Rk__Pb__Command *command;
    Rk__Pb__Reply *reply;
    rk_message message;
} errand;

static void *new_message(rk_arena *arena, const ProtobufCMessageDescriptor *type) {
    void *message = rk_arena_take(arena, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

static rk_board *announcing;

static void announce(const rk_case *item) {
    RK_SCOPED_ARENA(arena);
    rk_bytes packed = item ? rk_case_pack(&arena, item) : (rk_bytes){0};
    if (packed.size && packed.size <= sizeof announcing->current)
        memcpy(announcing->current, packed.data, packed.size);
    announcing->oracle_call = packed.size;
}

/* A death from here on is not the case's own. */
static void judge(errand *job, const rk_case *item, const rk_outcome *outcome, rk_judgement *judgement) {
    rk_host *host = job->host;
    announcing = host->board;
    host->executor.announce = announce;
    host->board->judging = true;
    host->judge.oracles = job->command->oracles;
    if (item->graph && (outcome->status != RK_OK || job->command->quick))
        rk_judge_as_model(&host->judge, job->arena, item, outcome, judgement);
    else
        (item->graph ? rk_judge_graph : rk_judge_case)(&host->judge, job->arena, item, outcome, judgement);
    host->board->judging = false;
    host->executor.announce = NULL;
}

static void name_passes(errand *job, const rk_pass_set *fired) {
    const rk_plugin *plugin = job->host->executor.catalog.plugin;
    const rk_optimizer *optimizer = plugin->optimizer ? plugin->optimizer() : &(rk_optimizer){0};
    job->reply->fired = RK_NEW(job->arena, char *, optimizer->pass_count);
    for (size_t i = 0; i < optimizer->pass_count; i++)
        if (rk_pass_set_has(fired, i))
            job->reply->fired[job->reply->n_fired++] = (char *)optimizer->passes[i].name;
}

static rk_status run(errand *job) {
    const Rk__Pb__Command *command = job->command;
    rk_executor *executor = &job->host->executor;
    rk_case item;
    RK_TRY(rk_case_unpack(job->arena, rk_bytes_of(command->item), &item, &job->message));
    size_t cap = command->cap ? command->cap : RK_REPLAY_CAP;
    executor->settings = (rk_checker_settings){.cap = cap,
                                               .thorough = !command->quick,
                                               .trace = command->trace,
                                               .trace_reads = command->trace_reads};
    executor->budget = cap / 4 < RK_MAX_BYTES ? cap / 4 : RK_MAX_BYTES;
    executor->reference_budget = command->reference_budget;
    executor->drops_outputs = command->no_outputs && !command->oracles;
    rk_host_clear_log();
    rk_watchdog_start(command->milliseconds);

    rk_case varied = rk_transformed(executor, job->arena, &item);
    rk_outcome outcome;
    executor->trace = command->with_passes ? RK_TRACE_RULES : RK_TRACE_NOTHING;
    rk_execute(executor, job->arena, &varied, &outcome);
    executor->trace = RK_TRACE_NOTHING;
    if (command->with_passes)
        name_passes(job, &outcome.fired);
    rk_coverage_collect(NULL, 0);
    job->message = outcome.message;
    rk_judgement judgement = {0};
    if (outcome.status != RK_OK) {
        judgement.wrong = rk_admitted_bug(executor->catalog.plugin, job->arena, &outcome);
        if (item.graph && !judgement.wrong.kind)
            judge(job, &item, &outcome, &judgement);
        job->reply->wrong = rk_pack_wrong(job->arena, &judgement.wrong);
        return outcome.status;
    }
    if (command->oracles)
        judge(job, &item, &outcome, &judgement);
    job->reply->item = rk_pack_arrays(job->arena, command->no_outputs ? &(rk_arrays){0} : &outcome.outputs);
    job->reply->compared = judgement.compared;
    if (judgement.note)
        rk_message_set(&job->message, "%s", judgement.note);
    job->reply->second_silent = judgement.second_silent;
    job->reply->lenient = judgement.lenient;
    job->reply->wrong = rk_pack_wrong(job->arena, &judgement.wrong);
    return RK_OK;
}

static rk_status run_reference(errand *job) {
    enum { BUDGET = 1 << 22 };
    rk_case item;
    rk_arrays outputs;
    RK_TRY(rk_case_unpack(job->arena, rk_bytes_of(job->command->item), &item, &job->message));
    const char *rule =
        rk_broken_rule(rk_conventions_of(job->host->executor.catalog.plugin), job->arena, &item);
    if (rule)
        return RK_FAIL(&job->message, RK_INVALID, "%s", rule);
    size_t input;
    rk_message why;
    if (rk_case_check_invariants(&item, &input, &why) != RK_OK)
        return RK_FAIL(&job->message, RK_INVALID, "input %zu breaks its invariants: %s", input, why.text);
    RK_TRY(rk_reference_run(job->arena, &item, BUDGET, &outputs, &job->message));
    const rk_operator *described = rk_operator_find(item.op);
    job->reply->compared = described && !(described->undefined && described->undefined(&item, &outputs));
    job->reply->item = rk_pack_arrays(job->arena, &outputs);
    return RK_OK;
}

static void add_references(errand *job, Rk__Pb__Operator *entry) {
    const rk_catalog *catalog = &job->host->executor.catalog;
    rk_subject subject;
    if (!job->command->with_references || !rk_catalog_subject(catalog, entry->name, &subject))
        return;
    entry->why_not = RK_NEW(job->arena, char *, RK_MOST_REFERENCES);
    for (const rk_reference_row *row = rk_references; row->name; row++) {
        const char *why = row->reference->why_not(catalog, &subject);
        entry->why_not[entry->n_why_not++] = rk_arena_string(job->arena, why ? why : "");
    }
}

static Rk__Pb__Operator *add_operator(errand *job, const char *name, const char *op) {
    Rk__Pb__Operator *entry = new_message(job->arena, &rk__pb__operator__descriptor);
    entry->name = (char *)name;
    entry->op = (char *)op;
    add_references(job, entry);
    return job->reply->operators[job->reply->n_operators++] = entry;
}

static rk_status list(errand *job) {
    const rk_catalog *catalog = &job->host->executor.catalog;
    size_t count;
    const rk_operator *const *described = rk_operator_list(&count);
    job->reply->operators = RK_NEW(job->arena, Rk__Pb__Operator *, count + catalog->count);
    for (size_t i = 0; i < count; i++)
        if (rk_catalog_reaches(catalog, described[i]))
            add_operator(job, described[i]->name, described[i]->op)->described = true;
    for (size_t i = 0, versions; i < catalog->count; i += versions ? versions : 1) {
        const char *op = catalog->schemas[i].op;
        const rk_schema *newest = rk_catalog_find(catalog, op, &versions) + versions - 1;
        rk_subject subject;
        bool runs = rk_catalog_subject(catalog, op, &subject);
        /* A bare name is just how a plug-in says that it has a described operator. */
        if (runs && !subject.schema_count)
            continue;
        Rk__Pb__Operator *entry = add_operator(job, op, op);
        entry->is_private = (newest->flags & RK_PRIVATE) != 0;
        entry->loaded = (newest->flags & RK_LOADED) != 0;
        entry->random = (newest->flags & RK_RANDOM) != 0;
        entry->left_out = runs ? entry->left_out : (char *)newest->left_out;
    }
    return RK_OK;
}

static rk_status list_schemas(errand *job) {
    Rk__Pb__Reply *reply = job->reply;
    const rk_schema *schemas =
        rk_catalog_find(&job->host->executor.catalog, job->command->name, &reply->n_schemas);
    reply->schemas = RK_NEW(job->arena, Rk__Pb__Schema *, reply->n_schemas);
    for (size_t i = 0; i < reply->n_schemas; i++)
        reply->schemas[i] = rk_pack_schema(job->arena, &schemas[i]);
    return RK_OK;
}

static rk_status list_passes(errand *job) {
    const rk_plugin *plugin = job->host->executor.catalog.plugin;
    const rk_optimizer *optimizer = plugin->optimizer ? plugin->optimizer() : &(rk_optimizer){0};
    Rk__Pb__Reply *reply = job->reply;
    reply->takes_graphs = rk_catalog_subject(&job->host->executor.catalog, RK_GRAPH_OP, &(rk_subject){0});
    reply->can_disable = optimizer->can_disable;
    reply->passes = RK_NEW(job->arena, Rk__Pb__Pass *, optimizer->pass_count);
    for (const rk_pass *pass = optimizer->passes; reply->n_passes < optimizer->pass_count; pass++) {
        Rk__Pb__Pass *entry = new_message(job->arena, &rk__pb__pass__descriptor);
        entry->name = (char *)pass->name;
        entry->group = pass->group ? (char *)pass->group : entry->group;
        entry->is_group = pass->is_group;
        entry->is_required = pass->is_required;
        reply->passes[reply->n_passes++] = entry;
    }
    return RK_OK;
}

static rk_status decode(errand *job) {
    rk_subject subject;
    if (!rk_catalog_subject(&job->host->executor.catalog, job->command->name, &subject))
        return RK_FAIL(&job->message, RK_UNSUPPORTED, "the target has no operator %s", job->command->name);
    rk_case item = rk_decode(job->arena, &subject, rk_bytes_of(job->command->item));
    job->reply->item = rk_binary_of(rk_case_pack(job->arena, &item));
    return RK_OK;
}

static rk_status lower(errand *job, rk_lowered *lowered) {
    rk_case item;
    RK_TRY(rk_case_unpack(job->arena, rk_bytes_of(job->command->item), &item, &job->message));
    rk_case varied = rk_transformed(&job->host->executor, job->arena, &item);
    RK_TRY(rk_catalog_lower(&job->host->executor.catalog, job->arena, &varied, lowered, &job->message));
    job->reply->item = rk_binary_of(rk_case_pack(job->arena, &lowered->native));
    return RK_OK;
}

static void add_file(rk_files *files, const char *name, const void *bytes, size_t size) {
    errand *job = (errand *)files;
    if (job->reply->n_files == MOST_FILES)
        return;
    Rk__Pb__File *file = new_message(job->arena, &rk__pb__file__descriptor);
    file->name = rk_arena_string(job->arena, name);
    file->content = (ProtobufCBinaryData){size, rk_arena_copy(job->arena, bytes, size)};
    job->reply->files[job->reply->n_files++] = file;
}

static rk_status reproduce(errand *job) {
    rk_lowered lowered;
    RK_TRY(lower(job, &lowered));
    rk_wrong wrong = rk_unpack_wrong(job->arena, job->command->wrong);
    bool expects = wrong.output < wrong.expected.count;
    rk_array expected =
        expects ? rk_array_unshared(job->arena, &wrong.expected.items[wrong.output]) : (rk_array){0};
    rk_tensor view = rk_array_view(&expected);
    rk_expectation expectation = {wrong.output, rk_dlpack_from(&view), wrong.element, wrong.tolerance};
    job->files =
        (rk_files){.folder = job->host->plugin_folder, .add = add_file, .templates = job->host->templates};
    job->reply->files = RK_NEW(job->arena, Rk__Pb__File *, MOST_FILES);
    if (wrong.second.item && rk_oracle_named(wrong.oracle) == RK_ORACLE_GRADIENT)
        lowered.native = *wrong.second.item;
    else if (wrong.second.item)
        return rk_reproduce_agreement(&job->host->executor, job->arena, &lowered.native, &wrong, &job->files,
                                      &job->message);
    rk_executor executor = job->host->executor;
    executor.audit = rk_oracle_named(wrong.oracle) == RK_ORACLE_SCHEMA ? wrong.difference : NULL;
    return rk_execute_reproduce(&executor, job->arena, &lowered.native, expects ? &expectation : NULL,
                                &job->files, &job->message);
}

/* The block that was reached `index`th is the last of `module`. */
static void add_census(errand *job, Rk__Pb__Module *module, size_t index) {
    uint64_t function = module->functions[module->n_functions - 1];
    if (module->blocks[module->n_blocks - 1] == function) {
        Rk__Pb__Function *entry = new_message(job->arena, &rk__pb__function__descriptor);
        entry->address = function;
        entry->blocks = rk_coverage_function_blocks(index);
        module->entered[module->n_entered++] = entry;
    }
    rk_barrier barrier;
    if (!rk_coverage_barrier(index, &barrier))
        return;
    Rk__Pb__Barrier *entry = new_message(job->arena, &rk__pb__barrier__descriptor);
    entry->address = barrier.address;
    entry->function = function;
    entry->blocks = barrier.blocks;
    entry->text = rk_arena_string(job->arena, barrier.text);
    module->barriers[module->n_barriers++] = entry;
}

static rk_status list_blocks(errand *job) {
    Rk__Pb__Reply *reply = job->reply;
    /* Counters may still hold the warm-up's blocks, which would otherwise pass for the next case's. */
    rk_coverage_collect(NULL, 0);
    size_t end = rk_coverage_count();
    reply->modules = RK_NEW(job->arena, Rk__Pb__Module *, MOST_MODULES);
    for (size_t index = job->command->first; index < end; index++) {
        rk_block block = rk_coverage_block(index);
        size_t i = 0;
        while (i < reply->n_modules && strcmp(reply->modules[i]->path, block.module) != 0)
            i++;
        if (i == MOST_MODULES)
            continue;
        if (i == reply->n_modules) {
            reply->modules[reply->n_modules++] = new_message(job->arena, &rk__pb__module__descriptor);
            reply->modules[i]->path = (char *)block.module;
            reply->modules[i]->blocks = RK_NEW(job->arena, uint64_t, end - index);
            reply->modules[i]->functions = RK_NEW(job->arena, uint64_t, end - index);
            reply->modules[i]->entered = RK_NEW(job->arena, Rk__Pb__Function *, end - index);
            reply->modules[i]->barriers = RK_NEW(job->arena, Rk__Pb__Barrier *, end - index);
        }
        Rk__Pb__Module *module = reply->modules[i];
        module->blocks[module->n_blocks++] = block.address;
        module->functions[module->n_functions++] = block.function;
        if (job->command->with_census)
            add_census(job, module, index);
    }
    return RK_OK;
}

static rk_status dispatch(errand *job) {
    switch (job->command->kind) {
    case RK__PB__COMMAND__KIND__RUN:
        return run(job);
    case RK__PB__COMMAND__KIND__REFERENCE:
        return run_reference(job);
    case RK__PB__COMMAND__KIND__BUILD:
        job->reply->build = rk_loaded_build();
        return RK_OK;
    case RK__PB__COMMAND__KIND__LIST:
        return list(job);
    case RK__PB__COMMAND__KIND__SCHEMAS:
        return list_schemas(job);
    case RK__PB__COMMAND__KIND__PASSES:
        return list_passes(job);
    case RK__PB__COMMAND__KIND__DECODE:
        return decode(job);
    case RK__PB__COMMAND__KIND__LOWER:
        return lower(job, &(rk_lowered){0});
    case RK__PB__COMMAND__KIND__REPRODUCE:
        return reproduce(job);
    case RK__PB__COMMAND__KIND__BLOCKS:
        return list_blocks(job);
    default:
        return RK_FAIL(&job->message, RK_INVALID, "command %d is out of turn", (int)job->command->kind);
    }
}

void rk_serve(rk_host *host, rk_arena *arena, const Rk__Pb__Command *command, Rk__Pb__Reply *reply) {
    errand job = {.host = host, .arena = arena, .command = command, .reply = reply};
    reply->status = dispatch(&job);
    reply->blocks = rk_coverage_count();
    reply->message = rk_arena_string(arena, job.message.text);
}
