/* The tables of oracles and references, with a reference of the test's own as a further row. */
#include "harnesses/oracles/comparison/bounds.h"
#include "harnesses/oracles/references/references.h"
#include "harnesses/oracles/schedule.h"
#include "tests/oracles/faults.h"

static const char *always(const rk_catalog *catalog, const rk_subject *subject) {
    (void)catalog, (void)subject;
    return NULL;
}

static bool echo(rk_trial *trial, rk_claim *claim) {
    claim->expected = (rk_arrays){rk_case_input(trial->item, 0), 1};
    return true;
}

static bool exactly(rk_trial *trial, rk_claim *claim, rk_arrays *bounds) {
    *bounds = rk_exact_bounds(trial->arena, &claim->expected);
    return true;
}

static rk_reference echoing = {
    .source = "the echo gives", .why_not = always, .answer = echo, .bound = exactly};
static const rk_reference_row rows[] = {
    {"kernels", &rk_reference_kernels}, {"not linked", NULL}, {"echo", &echoing}, {0}};
enum { KERNELS = 1 << 0, ECHO = 1 << 2 };

static rk_judgement negation(rk_arena *arena, const char *dialect, rk_trust trust, unsigned spared) {
    rk_executor executor = open_rig(arena, 0, NULL);
    rk_case item = json_case(arena, CALL("%s::Neg", FLOATS("1", "3"), ""), dialect);
    echoing.trust = trust;
    rk_judge judge = {
        .executor = &executor, .oracles = RK_ORACLE_REFERENCE, .spared = spared, .references = rows};
    return judge_case(&judge, arena, &item);
}

static void only_a_trusted_answer_is_expected(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    for (rk_trust trust = RK_FALLIBLE; trust <= RK_TRUSTED; trust++) {
        rk_judgement judgement = negation(&arena, "bare", trust, 0);
        assert_string_equal(judgement.wrong.signature, "bare::Neg reference float value");
        assert_string_equal(judgement.wrong.summary,
                            "Element 0 of output 0 is -3.0, but the echo gives 3.0.");
        assert_int_equal(judgement.wrong.promised.count, trust == RK_TRUSTED);
        assert_int_equal(judgement.references, ECHO);
    }
    assert_false(negation(&arena, "bare", RK_TRUSTED, ECHO).compared);
}

static void a_trusted_reference_overrules_a_fallible_one(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_judgement judgement = negation(&arena, "onnx", RK_FALLIBLE, 0);
    assert_int_equal(judgement.wrong.kind, RK_NO_KIND);
    assert_non_null(judgement.note);
    assert_int_equal(judgement.references, KERNELS | ECHO);
}

static void each_oracle_goes_by_its_name(void **state) {
    (void)state;
    for (unsigned row = 0; row < RK_ORACLE_COUNT; row++)
        assert_int_equal(rk_oracle_named(rk_oracle_name(1U << row)), 1U << row);
    assert_int_equal(rk_oracle_named("Poison"), RK_ORACLE_POISON);
    assert_int_equal(rk_oracle_named("poiso"), 0);
    assert_int_equal(rk_oracles_up_to("transform"), RK_ORACLE_REFERENCE | RK_ORACLE_TRANSFORM);
    assert_int_equal(rk_oracles_up_to(NULL), RK_ALL_ORACLES);
}

static void what_costs_more_is_asked_less(void **state) {
    (void)state;
    enum { CASES = 12000 };
    static const int least[] = {[RK_CHEAP] = CASES, [RK_RERUNS] = CASES / 3, [RK_SLOW] = 20},
                     most[] = {[RK_CHEAP] = CASES, [RK_RERUNS] = 2 * CASES / 3, [RK_SLOW] = 100};
    RK_SCOPED_ARENA(arena);
    rk_executor executor = open_rig(&arena, 0, NULL);
    rk_judge judge = {.executor = &executor, .references = rows};
    rk_choices choices = rk_choices_of_seed(1);
    for (rk_cost cost = RK_CHEAP; cost <= RK_SLOW; cost++) {
        echoing.cost = cost;
        rk_oracle_schedule schedule =
            rk_schedule_oracles(&judge, &(rk_subject){.op = "bare::Neg"}, RK_ALL_ORACLES);
        assert_false(schedule.oracles & (RK_ORACLE_AGAINST | RK_ORACLE_EXPECTED));
        int echoed = 0, poisoned = 0, transformed = 0;
        for (int i = 0; i < CASES; i++) {
            rk_oracle_turn turn = rk_next_oracles(&schedule, &(rk_case){.op = "bare::Neg"}, false, &choices);
            echoed += (turn.oracles & RK_ORACLE_REFERENCE) && !(turn.spared & ECHO);
            poisoned += (turn.oracles & RK_ORACLE_POISON) != 0;
            transformed += (turn.varying & RK_ORACLE_TRANSFORM) != 0;
        }
        assert_in_range(echoed, least[cost], most[cost]);
        assert_true(poisoned > 0 && poisoned < transformed && transformed < CASES / 4);
        rk_oracle_turn turn = rk_next_oracles(&schedule, &(rk_case){.op = "bare::Neg"}, true, &choices);
        assert_int_equal(turn.oracles | turn.varying, schedule.oracles);
        assert_int_equal(turn.spared, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_trusted_answer_is_expected),
        cmocka_unit_test(a_trusted_reference_overrules_a_fallible_one),
        cmocka_unit_test(each_oracle_goes_by_its_name),
        cmocka_unit_test(what_costs_more_is_asked_less),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
