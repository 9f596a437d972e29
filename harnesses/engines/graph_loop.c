#include "harnesses/engines/graph_loop.h"

#include "harnesses/graphs/fingerprint.h"
#include "harnesses/graphs/grow.h"
#include "harnesses/graphs/notation.h"

#include "harnesses/oracles/graphs/model.h"
#include "harnesses/search/features.h"
#include "probes/coverage.h"

#include <string.h>

/* One graph in so many is asked which passes fired, is checked thoroughly, or empties the log. */
enum { PASSES_EVERY = 8, THOROUGH_EVERY = 256, LOG_EVERY = 256 };
/* For rk_caution_note. */
enum { COST_OF_DEATH = 64, COST_OF_KNOWN_FAULT = 4 };
/* Triage gets one graph for each set of operators, and of one cause this many before it gets ever fewer. */
enum { GRAPHS_OF_A_CAUSE = 4 };

static rk_board *board;
static rk_patterns patterns;

/* Whichever call the library dies in, while growing, running or judging, is the one that triage gets. */
static void announce(const rk_case *item) {
    static rk_arena arena;
    board->size = 0;
    if (!item)
        return;
    rk_arena_reset(&arena);
    rk_board_publish(board, rk_case_pack(&arena, item));
    board->blocks_before = rk_coverage_count();
}

void rk_graph_loop_enter(rk_loop *loop) {
    static rk_arena lasting;
    rk_executor *executor = &loop->host->executor;
    const rk_plugin *plugin = executor->catalog.plugin;
    patterns = rk_patterns_read(&lasting, plugin->optimizer ? plugin->optimizer()->patterns : NULL);
    board = loop->host->board;
    executor->announce = announce;
    executor->drops_outputs = false;
    rk_graph_memory *memory = &board->graphs;
    if (memory->caution.in_hand)
        rk_caution_note(&memory->caution, memory->caution.in_hand, memory->caution.cost);
    memory->caution.in_hand = 0;
    if (memory->subject != board->subject)
        memory->parent_count = memory->has_corpus = 0;
    memory->subject = board->subject;
}

/* True if a pass has fired for the first time beside some pass, or on a graph that starts with some dtype. */
static bool note_passes(const rk_case *item, const rk_pass_set *fired) {
    const rk_array *first = rk_case_input(item, 0);
    bool is_new = false;
    for (uint64_t pass = 0; pass < RK_MOST_PASSES; pass++) {
        if (!rk_pass_set_has(fired, pass))
            continue;
        board->graphs.fired[pass]++;
        for (uint64_t other = 0; other < pass; other++)
            if (rk_pass_set_has(fired, other))
                is_new |= rk_note_graph_fact(&board->graphs, rk_hash(pass, &other, sizeof other));
        uint64_t dtype = RK_MOST_PASSES + (first ? first->dtype : 0);
        is_new |= rk_note_graph_fact(&board->graphs, rk_hash(pass, &dtype, sizeof dtype));
    }
    return is_new;
}

static void run_traced(const rk_loop *loop, rk_arena *arena, const rk_case *item, rk_trace trace,
                       bool thorough, rk_outcome *outcome) {
    rk_executor executor = loop->host->executor;
    executor.trace = trace;
    executor.settings.thorough = thorough;
    rk_execute(&executor, arena, item, outcome);
}

static bool fails(rk_loop *loop, const rk_case *item) {
    rk_outcome outcome;
    rk_judgement judgement = {0};
    rk_execute(&loop->host->executor, &loop->arena, item, &outcome);
    rk_judge_model(&loop->host->judge, &loop->arena, item, &outcome, &judgement);
    return judgement.wrong.kind;
}

static void report_if_new(rk_loop *loop, const rk_builder *builder, const rk_case *item,
                          const rk_wrong *wrong) {
    rk_graph_memory *memory = &board->graphs;
    rk_fingerprint fault = rk_take_fingerprint(builder, wrong);
    uint64_t whole = rk_hash(fault.cause, &fault.operators, sizeof fault.operators);
    if (rk_has_graph_fact(memory, whole) || !rk_caution_admits(&memory->caution, fault.cause)) {
        rk_caution_note(&memory->caution, builder->lineage, COST_OF_KNOWN_FAULT);
        return;
    }
    rk_note_graph_fact(memory, whole);
    uint64_t earlier = 0;
    while (earlier < GRAPHS_OF_A_CAUSE - 1 &&
           !rk_note_graph_fact(memory, rk_hash(fault.cause + 1, &earlier, sizeof earlier)))
        earlier++;
    if (earlier == GRAPHS_OF_A_CAUSE - 1)
        rk_caution_note(&memory->caution, fault.cause, 1);
    rk_loop_write_case(loop, loop->burst->inbox, "wrong",
                       fails(loop, &fault.smaller) ? &fault.smaller : item);
    loop->found_wrong = true;
}

/* False if the graph is wrong. */
static bool judge(rk_loop *loop, const rk_builder *builder, const rk_case *item, const rk_outcome *outcome) {
    rk_judgement judgement = {.compared = outcome->status == RK_OK &&
                                          rk_builder_agrees(builder, item->graph, &outcome->outputs)};
    if (!judgement.compared)
        rk_judge_model(&loop->host->judge, &loop->arena, item, outcome, &judgement);
    board->counts.compared += judgement.compared && outcome->status == RK_OK;
    if (judgement.wrong.kind)
        report_if_new(loop, builder, item, &judgement.wrong);
    return !judgement.wrong.kind;
}

/* True if the graph is worth keeping. */
static bool try_graph(rk_loop *loop, const rk_builder *builder, bool is_stored) {
    rk_case item = rk_builder_case(builder, rk_builder_all(builder), &(rk_arrays){0});
    rk_bytes packed = rk_case_pack(&loop->arena, &item);
    if (packed.size > RK_LONGEST_INPUT || rk_case_check(&item, NULL) != RK_OK)
        return false;
    size_t blocks = rk_coverage_count();
    rk_outcome outcome, again;
    board->graphs.caution.in_hand = builder->lineage;
    board->graphs.caution.cost = COST_OF_DEATH;
    run_traced(loop, &loop->arena, &item,
               loop->search.steps % PASSES_EVERY ? RK_TRACE_NOTHING : RK_TRACE_PASSES, false, &outcome);
    rk_coverage_collect(NULL, 0);
    bool is_novel = rk_coverage_count() != blocks;
    if (!is_stored && (is_novel || loop->search.steps % THOROUGH_EVERY == 1)) {
        run_traced(loop, &loop->arena, &item, RK_TRACE_RULES, false, &outcome);
        run_traced(loop, &loop->arena, &item, RK_TRACE_NOTHING, true, &again);
    }
    board->counts.accepted += outcome.status == RK_OK;
    bool has_new_passes = note_passes(&item, &outcome.fired);
    bool passes = builder->is_invalid || !(loop->schedule.oracles & RK_ORACLE_REFERENCE) ||
                  judge(loop, builder, &item, &outcome);
    board->graphs.caution.in_hand = 0;
    if (is_stored || !passes || outcome.status != RK_OK || loop->burst->unguided ||
        !(is_novel || has_new_passes))
        return false;
    rk_favour_graph(&board->graphs, packed);
    if (is_novel) {
        rk_note_graph_fact(&board->graphs, rk_hash(0, packed.data, packed.size));
        rk_loop_write_case(loop, loop->burst->queue, "kept", &item);
    }
    return true;
}

void rk_graph_loop_step(rk_loop *loop, rk_bytes input) {
    rk_graph_memory *memory = &board->graphs;
    rk_recipe recipe = rk_recipe_of(input);
    uint64_t hash = rk_hash(0, input.data, input.size);
    bool is_stored = recipe.parent.size && !recipe.step_count;
    if (is_stored && !memory->has_corpus)
        rk_favour_graph(memory, input);
    memory->has_corpus |= !is_stored;
    if (is_stored ? !rk_note_graph_fact(memory, hash) && !loop->burst->repeat
                  : rk_show_novelty(board, hash, false))
        return;
    if (++loop->search.steps % LOG_EVERY == 0)
        rk_host_clear_log();
    rk_arena_reset(&loop->arena);
    size_t blocks = rk_coverage_count();
    rk_builder builder = {.executor = &loop->host->executor,
                          .caution = &memory->caution,
                          .patterns = &patterns,
                          .arena = &loop->arena};
    rk_grow(&builder, &recipe, loop->subject.around);
    builder.lineage = rk_hash(1, &builder.lineage, sizeof builder.lineage);
    if (rk_caution_admits(&memory->caution, builder.lineage)) {
        board->counts.cases++;
        rk_show_novelty(board, hash, builder.node_count && try_graph(loop, &builder, is_stored));
    } else {
        board->counts.skipped++;
    }
    board->counts.blocks += rk_coverage_count() - blocks;
}
