/* Certified values, against glibc's functions and against faults that are injected into results. */
#include "harnesses/generate/draft.h"
#include "harnesses/oracles/judge.h"
#include "harnesses/oracles/references/references.h"
#include "harnesses/oracles/references/worker/function_call.h"
#include "tests/unit/json_case.h"

#include <complex.h>
#include <math.h>

extern const rk_reference rk_reference_certified;

static bool is_positive(const double *arguments) {
    return arguments[0] > 0;
}

#define SAME(name)                                                                                           \
    { #name, .function = #name }
static const rk_function_operator functions[] = {SAME(exp),
                                                 SAME(expm1),
                                                 SAME(log),
                                                 SAME(log1p),
                                                 SAME(sqrt),
                                                 {"pow", "pow", .arguments = "0 1"},
                                                 SAME(sin),
                                                 SAME(tan),
                                                 SAME(asin),
                                                 SAME(acos),
                                                 SAME(atan),
                                                 SAME(cosh),
                                                 SAME(tanh),
                                                 SAME(asinh),
                                                 SAME(acosh),
                                                 SAME(atanh),
                                                 SAME(erfc),
                                                 SAME(erfinv),
                                                 SAME(lgamma),
                                                 SAME(j1),
                                                 SAME(y0),
                                                 {"trigamma", "polygamma", .arguments = "n=1 0"},
                                                 {"zeta_of_shift", "zeta", .arguments = "1 0"},
                                                 {"legendre", "legendre", .arguments = "0 n"},
                                                 {"positive_digamma", "digamma", .domain = is_positive},
                                                 {0}};
static const rk_plugin plugin = {.name = "test", .functions = functions};

static rk_judgement judged(rk_arena *arena, const rk_case *item, rk_array *result) {
    static const rk_reference_row rows[] = {{"certified", &rk_reference_certified}, {0}};
    rk_executor executor = {.catalog.plugin = &plugin};
    rk_outcome outcome = {.outputs = {result, 1}, .lowered.native = *item};
    rk_judgement judgement;
    rk_judge_case(&(rk_judge){.executor = &executor, .oracles = RK_ORACLE_REFERENCE, .references = rows},
                  arena, item, &outcome, &judgement);
    return judgement;
}

/* "right", "open", or the sentence that says what is wrong. `result` is the last input of the JSON. */
static void assert_judged(const char *op, const char *inputs, const char *result, const char *verdict) {
    RK_SCOPED_ARENA(arena);
    rk_case item = json_case(&arena, "{'op':'own::%s,'inputs':[%s,%s]}", op, inputs, result);
    rk_judgement judgement = judged(&arena, &item, item.inputs[--item.input_count].items);
    assert_string_equal(judgement.wrong.kind ? strstr(judgement.wrong.summary, " is ") + 4
                        : judgement.compared ? "right"
                                             : "open",
                        verdict);
}

#define OP(name) name "'"
#define F32(value) "{'dtype':'float32','shape':[1],'values':[" value "]}"
#define F64(value) "{'dtype':'float64','shape':[1],'values':[" value "]}"
#define C64(real, imaginary) "{'dtype':'complex64','shape':[1],'values':[[" real "," imaginary "]]}"
#define BUT ", but the certified value is "

static void errors_beyond_rounding_count(void **state) {
    (void)state;
    assert_judged(OP("exp"), F64("1"), F64("2.718281828459046"), "right");
    assert_judged(OP("exp"), F64("1"), F64("2.718281828"), "2.718281828" BUT "2.718281828459045.");
    assert_judged(OP("expm1"), F32("1e-10"), F32("0"), "0.0" BUT "1e-10.");
    assert_judged(OP("cosh"), F32("89"), F32("'inf'"), "inf" BUT "2.2448064e+38.");
    assert_judged(OP("cosh"), F32("90"), F32("'inf'"), "right");
    assert_judged(OP("sin"), F32("'nan'"), F32("0"), "0.0" BUT "nan.");
}

static void conditioning_excuses_only_finite_results(void **state) {
    (void)state;
    assert_judged(OP("sin"), F32("3.1415927"), F32("0"), "right");
    assert_judged(OP("tan"), F32("1.5707964"), F32("1e7"), "right");
    assert_judged(OP("erfinv"), F32("0.9999999"), F32("3.8"), "right");
    assert_judged(OP("atanh"), F32("0.99999994"), F32("'inf'"), "inf" BUT "8.66434.");
}

static void poles_and_domains_promise_no_more_than_is_agreed(void **state) {
    (void)state;
    assert_judged(OP("trigamma"), F32("-3"), F32("1e14"), "1.0e+14" BUT "inf.");
    assert_judged(OP("trigamma"), F32("-3"), F32("'nan'"), "open");
    assert_judged(OP("log"), F32("0"), F32("'inf'"), "inf" BUT "-inf.");
    assert_judged(OP("log"), F32("-1"), F32("0"), "0.0" BUT "nan.");
    assert_judged(OP("y0"), F32("-1"), F32("0"), "open");
    assert_judged(OP("positive_digamma"), F32("-0.5"), F32("7"), "open");
    assert_judged(OP("positive_digamma"), F32("1"), F32("7"), "7.0" BUT "-0.5772157.");
    assert_judged(OP("log"), F32("1e-40"), F32("'-inf'"), "open");
}

static void either_side_of_a_cut_is_right_only_on_it(void **state) {
    (void)state;
    assert_judged(OP("sqrt"), C64("-4", "0"), C64("0", "2"), "right");
    assert_judged(OP("sqrt"), C64("-4", "0"), C64("0", "-2"), "open");
    assert_judged(OP("pow"), C64("-1", "0") "," C64("0.5", "29"), C64("'inf'", "'inf'"), "open");
    assert_judged(OP("sqrt"), C64("-4", "0"), C64("2", "0"), "(2.0, 0.0)" BUT "(0.0, 2.0).");
    assert_judged(OP("sqrt"), C64("-4", "1e-20"), C64("0", "-2"), "(0.0, -2.0)" BUT "(2.5e-21, 2.0).");
}

static void arguments_come_from_where_the_row_says(void **state) {
    (void)state;
    /* zeta(2, 1) is pi^2 / 6, and P3(x) is (5 x^3 - 3 x) / 2. */
    assert_judged(OP("zeta_of_shift"), F32("1") "," F32("2"), F32("0"), "0.0" BUT "1.644934.");
    assert_judged(OP("legendre") ",'attrs':{'n':3}", F32("2"), F32("0"), "0.0" BUT "17.0.");
    assert_judged(OP("legendre"), F32("2"), F32("0"), "open");
    assert_judged(OP("exp"), F32("1"), F64("2.7182817"), "open");
}

static void a_fill_is_judged_in_every_element(void **state) {
    (void)state;
    RK_SCOPED_ARENA(arena);
    rk_case item =
        json_case(&arena, "{'op':'own::exp','inputs':[{'dtype':'float32','shape':[5000],'fill':0}]}");
    rk_array ones = rk_array_filled(&arena, RK_FLOAT32, RK_SHAPE(5000), (rk_scalar){.real = 1});
    rk_array result = rk_array_unshared(&arena, &ones);
    assert_int_equal(judged(&arena, &item, &result).wrong.kind, RK_NO_KIND);
    rk_array_set(&result, 1234, (rk_scalar){.real = 2});
    assert_int_equal(judged(&arena, &item, &result).wrong.element, 1234);
}

typedef struct glibc_function {
    const char *op;
    double (*real)(double);
    double complex (*analytic)(double complex);
} glibc_function;

static rk_array computed(rk_arena *arena, const glibc_function *function, const rk_array *x) {
    rk_array y = rk_array_new(arena, x->dtype, x->shape);
    rk_dtype part = rk_dtype_part(x->dtype);
    for (int64_t i = 0; i < rk_array_count(x); i++) {
        rk_number number = rk_number_at(x, i);
        double complex value = part == x->dtype
                                   ? function->real(number.real)
                                   : function->analytic(__builtin_complex(number.real, number.imaginary));
        rk_store(part, y.values, part == x->dtype ? i : 2 * i, (rk_scalar){.real = creal(value)});
        if (part != x->dtype)
            rk_store(part, y.values, 2 * i + 1, (rk_scalar){.real = cimag(value)});
    }
    return y;
}

static void glibc_passes_on_drawn_values(void **state) {
    (void)state;
    enum { SEEDS = 150 };
#define REAL(name)                                                                                           \
    { "own::" #name, name, NULL }
#define BOTH(name)                                                                                           \
    { "own::" #name, name, c##name }
    static const glibc_function all[] = {BOTH(exp),  REAL(expm1), BOTH(log),    REAL(log1p), BOTH(sqrt),
                                         BOTH(sin),  BOTH(tan),   BOTH(asin),   BOTH(acos),  BOTH(atan),
                                         BOTH(cosh), BOTH(tanh),  BOTH(asinh),  BOTH(acosh), BOTH(atanh),
                                         REAL(erfc), REAL(j1),    REAL(lgamma), REAL(y0)};
    for (const glibc_function *function = all; function < all + RK_COUNT(all); function++) {
        int compared = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            RK_SCOPED_ARENA(arena);
            rk_choices choices = rk_choices_of_seed(seed);
            rk_case item = {.op = function->op};
            rk_draft draft = {.choices = &choices, .arena = &arena, .item = &item};
            rk_dtype dtype = rk_pick_dtype(&draft, RK_FLOATS | (function->analytic ? RK_COMPLEX : 0));
            rk_array result = computed(&arena, function, rk_add_array(&draft, dtype, RK_SHAPE(8)));
            rk_judgement judgement = judged(&arena, &item, &result);
            if (judgement.wrong.kind)
                fail_msg("%s, seed %d: %s", function->op, (int)seed, judgement.wrong.summary);
            compared += judgement.compared;
        }
        assert_true(compared > SEEDS / 2);
    }
}

static void a_function_that_does_not_exist_is_refused(void **state) {
    (void)state;
    rk_message message;
    rk_plugin mistaken = {.name = "test",
                          .functions = (rk_function_operator[]){{"Sine", .function = "sine"}, {0}}};
    assert_int_equal(rk_load_functions(&mistaken, MODULE, &message), RK_INVALID);
    assert_non_null(strstr(message.text, "'sine'"));
}

static int load(void **state) {
    (void)state;
    return rk_load_functions(&plugin, MODULE, &(rk_message){0}) != RK_OK;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_beyond_rounding_count),
        cmocka_unit_test(conditioning_excuses_only_finite_results),
        cmocka_unit_test(poles_and_domains_promise_no_more_than_is_agreed),
        cmocka_unit_test(either_side_of_a_cut_is_right_only_on_it),
        cmocka_unit_test(arguments_come_from_where_the_row_says),
        cmocka_unit_test(a_fill_is_judged_in_every_element),
        cmocka_unit_test(glibc_passes_on_drawn_values),
        cmocka_unit_test(a_function_that_does_not_exist_is_refused),
    };
    return cmocka_run_group_tests(tests, load, NULL);
}
