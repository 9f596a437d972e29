/* Graphs that are grown on the release of ONNX Runtime that the argument names. */
#include "tests/unit/check.h"

#include "harnesses/graphs/grow.h"
#include "harnesses/graphs/notation.h"
#include "harnesses/graphs/pattern.h"
#include "host/install/install.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

static rk_arena lasting, arena;
static rk_executor executor;
static rk_patterns patterns;
static const rk_optimizer *optimizer;
static rk_caution *caution;

static rk_builder new_builder(void) {
    rk_arena_reset(&arena);
    return (rk_builder){.executor = &executor, .caution = caution, .patterns = &patterns, .arena = &arena};
}

static rk_builder builder_at(int64_t opset, uint64_t seed) {
    rk_builder builder = new_builder();
    builder.nodes = RK_NEW(&arena, rk_grown_node, RK_MOST_GROWN_NODES);
    builder.choices = rk_choices_of_seed(seed);
    builder.opset = opset;
    builder.options.static_shapes = true;
    return builder;
}

static rk_outcome run_whole(const rk_builder *builder, rk_trace trace) {
    rk_case item = rk_builder_case(builder, rk_builder_all(builder), &(rk_arrays){0});
    assert_int_equal(rk_case_check(&item, NULL), RK_OK);
    rk_executor tracing = executor;
    tracing.trace = trace;
    rk_outcome outcome;
    rk_execute(&tracing, &arena, &item, &outcome);
    return outcome;
}

/* The library has crashes of its own, so it runs in a child. False if that died. */
static bool in_child(void (*work)(uint64_t *shared), uint64_t *shared) {
    pid_t child = fork();
    if (child == 0) {
        for (int number = 1; number < SIGRTMIN; number++)
            signal(number, SIG_DFL);
        work(shared);
        _exit(0);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

static uint64_t *shared_words(void) {
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static size_t pass_named(const char *name) {
    size_t index = 0;
    while (index < optimizer->pass_count && strcmp(optimizer->passes[index].name, name) != 0)
        index++;
    return index;
}

enum { NEXT, SECTION, PASS, FOUND, DRAWS = 400 };

static void look_for_pass(uint64_t *shared) {
    while (shared[NEXT] < DRAWS && !shared[FOUND]) {
        uint64_t seed = shared[NEXT]++;
        rk_builder builder = builder_at((int64_t[]){13, 17, 12, 21}[seed % 4], seed);
        builder.options.open_axes.symbolic = seed % 3 ? 0 : 3;
        const char *text = rk_patterns_expand(&patterns, &arena, &builder.choices,
                                              patterns.patterns[shared[SECTION]].body, NULL);
        rk_apply_pattern(&builder, text, NULL, 0);
        if (!builder.node_count)
            continue;
        rk_outcome outcome =
            run_whole(&builder, optimizer->passes[shared[PASS]].group ? RK_TRACE_RULES : RK_TRACE_PASSES);
        shared[FOUND] = rk_pass_set_has(&outcome.fired, shared[PASS]);
    }
}

static void each_pattern_makes_its_passes_fire(void **state) {
    (void)state;
    uint64_t *shared = shared_words();
    size_t missing = 0;
    for (size_t section = 0; section < patterns.pattern_count; section++) {
        g_auto(GStrv) names = g_strsplit(patterns.patterns[section].title, " ", -1);
        for (char **name = names; *name; name++) {
            memcpy(shared, (uint64_t[]){0, section, pass_named(*name), 0}, 4 * sizeof *shared);
            while (shared[PASS] < optimizer->pass_count && !in_child(look_for_pass, shared))
                continue;
            if (!shared[FOUND])
                print_error("pattern %zu does not make %s fire\n", section + 1, *name);
            missing += !shared[FOUND];
        }
    }
    assert_int_equal(missing, 0);
}

enum { GROWN = 1, ACCEPTED, COMPLAINTS, UNEQUAL, RECIPES = 1500 };

static rk_builder grow_numbered(uint64_t number) {
    rk_builder builder = new_builder();
    rk_recipe recipe = {.steps = {number, ~number}, .step_count = 1 + number % 2};
    rk_grow(&builder, &recipe, NULL);
    return builder;
}

static uint64_t hash_of(const rk_builder *builder) {
    rk_case item = rk_builder_case(builder, rk_builder_all(builder), &(rk_arrays){0});
    rk_bytes packed = rk_case_pack(&arena, &item);
    return rk_hash(0, packed.data, packed.size);
}

static void grow_many(uint64_t *shared) {
    while (shared[NEXT] < RECIPES) {
        uint64_t number = shared[NEXT]++;
        rk_builder builder = grow_numbered(number);
        if (*builder.complaint.text && shared[COMPLAINTS]++ < 20)
            print_error("%s\n", builder.complaint.text);
        shared[GROWN]++;
        shared[ACCEPTED] += builder.node_count && run_whole(&builder, RK_TRACE_NOTHING).status == RK_OK;
        if (!builder.node_count || number % 8)
            continue;
        uint64_t first = hash_of(&builder);
        builder = grow_numbered(number);
        shared[UNEQUAL] += hash_of(&builder) != first;
    }
}

static void recipes_give_valid_graphs_and_always_the_same(void **state) {
    (void)state;
    uint64_t *shared = shared_words();
    while (!in_child(grow_many, shared))
        continue;
    assert_int_equal(shared[COMPLAINTS], 0);
    assert_int_equal(shared[UNEQUAL], 0);
    assert_in_range(shared[ACCEPTED], RECIPES * 9 / 10, RECIPES);
}

static void assert_mentions(const char *text, const char *words) {
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
}

static rk_builder after(const char *text) {
    rk_builder builder = builder_at(17, 1);
    rk_apply_pattern(&builder, text, NULL, 0);
    return builder;
}

static void a_statement_gives_a_node_that_fits_real_values(void **state) {
    (void)state;
    rk_builder builder = after(
        "x = in([2, 3], is=[1, 2, 3]); x = ReduceSum(x, axes=[1]); y = Add(x, const([x], is=len(x)*5))");
    assert_int_equal(builder.node_count, 2);
    const rk_array *sum = &rk_builder_last(&builder)->array;
    assert_true(rk_shape_equal(&sum->shape, &RK_SHAPE(2, 1)) && rk_array_real(sum, 1) == 16);
}

static void a_node_that_does_not_fit_is_bypassed(void **state) {
    (void)state;
    rk_builder builder = after("x = in([2], is=-1); y = Add(x, in([3])); y = Sqrt(y); z = Neg(y)");
    assert_int_equal(builder.node_count, 1);
    assert_true(rk_array_real(&rk_builder_last(&builder)->array, 0) == 1 && !*builder.complaint.text);
}

static void a_pattern_that_breaks_the_notation_is_named(void **state) {
    (void)state;
    assert_mentions(after("x = in([2]; y = Neg(x)").complaint.text, ") is missing");
    assert_mentions(after("x = guess(2)").complaint.text, "no such function");
    rk_message why;
    rk_choices choices = rk_choices_of_seed(0);
    assert_null(rk_patterns_expand(&patterns, &arena, &choices, "x = {a|b", &why));
    assert_mentions(why.text, "not closed");
    rk_patterns endless = rk_patterns_read(&arena, "[@again]\n@again");
    assert_null(rk_patterns_expand(&endless, &arena, &choices, "@again", &why));
    assert_mentions(why.text, "deep");
}

/* No operator has a schema here, so the library never runs, and a crash is the reader's. */
static void damaged_patterns_are_read_safely(void **state) {
    (void)state;
    static const char marks[] = "{}[]()|,;=@$-\"9\n ";
    rk_executor bare = {.catalog = {.slots = (uint32_t[]){0}, .slot_count = 1}};
    size_t complaints = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        rk_builder builder = builder_at(17, seed);
        builder.executor = &bare;
        char *body = rk_arena_string(&arena, patterns.patterns[seed % patterns.pattern_count].body);
        size_t place = rk_choose(&builder.choices, strlen(body));
        body[place] = marks[rk_choose(&builder.choices, sizeof marks)];
        const char *text = rk_patterns_expand(&patterns, &arena, &builder.choices, body, &builder.complaint);
        if (text)
            rk_apply_pattern(&builder, text, NULL, 0);
        complaints += *builder.complaint.text != '\0';
    }
    assert_in_range(complaints, 1000, 19000);
}

int main(int argc, char **argv) {
    g_autoptr(rk_target) target = argc == 2 ? rk_target_resolve(argv[1], NULL) : NULL;
    void *library = target ? dlopen(target->plugin, RTLD_NOW) : NULL;
    if (!library)
        return 2;
    const rk_plugin *plugin = ((const rk_plugin *(*)(void))dlsym(library, "rk_plugin_entry"))();
    g_autofree char *folder = g_path_get_dirname(target->plugin);
    g_setenv("ORT_DISABLE_TELEMETRY", "1", TRUE);
    if (plugin->load(folder, NULL) != RK_OK)
        return 2;
    executor = (rk_executor){.catalog = rk_catalog_open(&lasting, plugin), .budget = 1 << 20};
    optimizer = plugin->optimizer();
    patterns = rk_patterns_read(&lasting, optimizer->patterns);
    caution = RK_NEW(&lasting, rk_caution, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recipes_give_valid_graphs_and_always_the_same),
        cmocka_unit_test(each_pattern_makes_its_passes_fire),
        cmocka_unit_test(a_statement_gives_a_node_that_fits_real_values),
        cmocka_unit_test(a_node_that_does_not_fit_is_bypassed),
        cmocka_unit_test(a_pattern_that_breaks_the_notation_is_named),
        cmocka_unit_test(damaged_patterns_are_read_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
