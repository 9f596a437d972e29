/* Cases and injected faults that the oracles' tests share. */
#ifndef RK_TESTS_ORACLES_FAULTS_H
#define RK_TESTS_ORACLES_FAULTS_H

#include "tests/oracles/rig.h"

#include <math.h>

#define FLOATS(shape, values) "{'dtype':'float32','shape':[" shape "],'values':[" values "]}"
#define CALL(op, inputs, rest) "{'op':'" op "','inputs':[" inputs "]" rest "}"
#define THREADED ",'transformations':[{'name':'threads'}]"

static inline double get(const rk_tensor *result, int64_t position) {
    return rk_scalar_to_real(result->dtype, rk_load(result->dtype, result->data, position));
}

static inline void put(rk_tensor *result, int64_t position, double value) {
    rk_store(result->dtype, result->data, position, rk_scalar_from_real(result->dtype, value));
}

#define INJECTION(name, statement)                                                                           \
    static inline void name(const rk_request *request, rk_tensor *result, uint8_t poison) {                  \
        (void)request, (void)poison;                                                                         \
        statement;                                                                                           \
    }
INJECTION(adds_one, put(result, 0, get(result, 0) + 1))
INJECTION(adds_a_tenth, put(result, 0, get(result, 0) + 0.1))
INJECTION(adds_a_thousandth, put(result, 0, get(result, 0) + 0.001))
INJECTION(adds_an_ulp, put(result, 0, nextafterf((float)get(result, 0), INFINITY)))
INJECTION(zeroes_two, (put(result, 0, 0), put(result, 1, 0)))
INJECTION(makes_nan, put(result, 0, NAN))
INJECTION(negates, put(result, 0, -get(result, 0)))
INJECTION(flattens, (result->shape.rank = 1, result->strides[0] = 1))
INJECTION(retypes, result->dtype = RK_INT32)
INJECTION(adds_one_on_threads, put(result, 0, get(result, 0) + (request->threads > 1)))
INJECTION(rounds_on_threads, put(result, 0, get(result, 0) * (request->threads > 1 ? 1.000001 : 1)))
INJECTION(leaves_poison, put(result, 0, poison))
INJECTION(reads_slack, put(result, 0, slack_poison()))

static inline rk_judgement judged(rk_arena *arena, unsigned oracles, injection fault, const char *text) {
    rk_executor executor = open_rig(arena, RK_TAKES_THREADS, fault);
    rk_case item = json_case(arena, "%s", text);
    return judge_case(&(rk_judge){.executor = &executor, .oracles = oracles}, arena, &item);
}

static inline void assert_flags(unsigned oracles, injection fault, const char *text, const char *signature) {
    RK_SCOPED_ARENA(arena);
    rk_wrong wrong = judged(&arena, oracles, fault, text).wrong;
    assert_string_equal(wrong.kind ? wrong.signature : "nothing", signature);
}

static inline void assert_passes(unsigned oracles, injection fault, const char *text, bool compared) {
    RK_SCOPED_ARENA(arena);
    rk_judgement judgement = judged(&arena, oracles, fault, text);
    assert_string_equal(judgement.wrong.kind ? judgement.wrong.summary : "nothing", "nothing");
    assert_int_equal(judgement.compared, compared);
}

#endif
