#include "harnesses/oracles/gradients/findings.h"

#include "harnesses/derivative.h"
#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/oracles/gradients/vectors.h"
#include "harnesses/oracles/oracle.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define REFUSED " refused: "

static const struct {
    const char *mark, *clause;
} layouts[] = {[RK_COTANGENT_CONTIGUOUS] = {"", ""},
               [RK_COTANGENT_STRIDED] = {" (strided cotangent)", " The cotangent is not contiguous."},
               [RK_COTANGENT_EXPANDED] = {" (expanded cotangent)", " The cotangent has strides of 0."}};

static const char *name_of(const rk_trial *trial, const rk_case *call, size_t tensor) {
    const rk_schema *schema = trial->outcome->lowered.schema;
    for (size_t i = 0; schema && i < call->input_count && i < schema->input_count; i++)
        for (size_t k = 0; k < call->inputs[i].count; k++)
            if (call->inputs[i].items[k].dtype && tensor-- == 0)
                return call->inputs[i].is_list
                           ? rk_sentence(trial->arena, "%s[%zu]", schema->inputs[i].name, k)
                           : schema->inputs[i].name;
    return "an input";
}

/* Of the nth tensor that is differentiated. */
static const char *input_name(const rk_trial *trial, const rk_derivation *derivation, size_t nth) {
    uint32_t inputs = derivation->derivative.inputs;
    while (nth--)
        inputs &= inputs - 1;
    return name_of(trial, derivation->call, (size_t)__builtin_ctz(inputs));
}

static size_t input_count(const rk_derivation *derivation) {
    return (size_t)__builtin_popcount(derivation->derivative.inputs);
}

static const char *circumstances(const rk_trial *trial, const rk_derivation *derivation) {
    const char *names = "", *layout = layouts[derivation->derivative.layout].clause;
    if (derivation->derivative.inputs == rk_inexact_tensors(derivation->call))
        return layout;
    size_t count = input_count(derivation);
    for (size_t i = 0; i < count; i++)
        names = rk_sentence(trial->arena, "%s%s%s", names,
                            !i              ? ""
                            : i + 1 < count ? ", "
                                            : " and ",
                            input_name(trial, derivation, i));
    return rk_sentence(trial->arena, " Only %s %s differentiated.%s", names, count > 1 ? "are" : "is",
                       layout);
}

static const char *subject_of(const rk_trial *trial, const rk_derivation *derivation, size_t output) {
    rk_arena *arena = trial->arena;
    switch (derivation->derivative.mode) {
    case RK_REVERSE_MODE:
        return rk_sentence(arena, "the reverse-mode gradient of %s", input_name(trial, derivation, output));
    case RK_FORWARD_MODE:
        return rk_sentence(arena, "the forward-mode tangent of output %zu", output);
    case RK_SECOND_ORDER:
        return output < input_count(derivation)
                   ? rk_sentence(arena, "the second-order gradient of %s",
                                 input_name(trial, derivation, output))
                   : rk_sentence(arena, "the second-order gradient of the cotangent of output %zu",
                                 output - input_count(derivation));
    default:
        return rk_sentence(arena, "output %zu, while autograd records,", output);
    }
}

static rk_wrong wrong_of(const rk_trial *trial, const rk_derivation *derivation, rk_kind kind) {
    rk_case call = rk_with_derivative(trial->arena, derivation->call, derivation->derivative);
    return (rk_wrong){.kind = kind,
                      .oracle = rk_oracle_name(RK_ORACLE_GRADIENT),
                      .difference = rk_derivative_name(derivation->derivative.mode),
                      .element = -1,
                      .second.item = rk_arena_copy(trial->arena, &call, sizeof call)};
}

void rk_report_mismatch(const rk_trial *trial, const rk_derivation *derivation, const rk_arrays *form,
                        size_t first, const rk_mismatch *mismatch) {
    rk_arena *arena = trial->arena;
    rk_vector_place place = rk_vector_locate(form, mismatch->position);
    rk_wrong wrong = wrong_of(trial, derivation, RK_WRONG_RESULT);
    wrong.output = first + place.tensor;
    wrong.element = place.element;
    wrong.tolerance = mismatch->tolerance;

    /* Only the part that is wrong is known, so the other stays as it was given. */
    const rk_array *given = &derivation->outcome.outputs.items[wrong.output];
    bool is_complex = rk_dtype_in(given->dtype, RK_COMPLEX);
    rk_array expected = rk_array_cast(arena, given, is_complex ? RK_COMPLEX128 : RK_FLOAT64);
    expected = rk_array_unshared(arena, &expected);
    double *parts = (double *)expected.values + (place.element << is_complex);
    if (is_complex && !isfinite(parts[1 - place.part]))
        parts[1 - place.part] = 0;
    parts[place.part] = mismatch->expected;
    wrong.expected = (rk_arrays){RK_NEW(arena, rk_array, wrong.output + 1), wrong.output + 1};
    wrong.expected.items[wrong.output] = expected;

    wrong.signature = rk_sentence(arena, "%s %s %s %s %s%s", derivation->call->op, wrong.oracle,
                                  derivation->is_narrowed ? "float32"
                                  : is_complex            ? "complex"
                                                          : "float",
                                  wrong.difference, isfinite(mismatch->actual) ? "value" : "non-finite",
                                  layouts[derivation->derivative.layout].mark);
    wrong.summary = rk_sentence(arena, "%s %" PRId64 " of %s is %.6g, but %s %.6g.%s",
                                !is_complex  ? "Element"
                                : place.part ? "The imaginary part of element"
                                             : "The real part of element",
                                place.element, subject_of(trial, derivation, wrong.output),
                                isnan(mismatch->actual) ? NAN : mismatch->actual,
                                derivation->derivative.mode == RK_RECORDING ? "otherwise it is"
                                                                            : "finite differences give",
                                mismatch->expected, circumstances(trial, derivation));
    trial->judgement->wrong = wrong;
}

/* The first words of an error tell causes apart. Numbers, shapes and quoted names do not. */
static int opening_length(const char *error) {
    enum { WORDS = 3 };
    int length = 0;
    for (int words = 0; words < WORDS; words++) {
        int start = length + (words && error[length] == ':');
        start += words && error[start] == ' ';
        if (!isalpha((unsigned char)error[start]) && error[start] != '_')
            break;
        for (length = start; isalnum((unsigned char)error[length]) || error[length] == '_';)
            length++;
    }
    return length;
}

void rk_report_refusal(const rk_trial *trial, const rk_derivation *derivation) {
    static const char *const steps[] = {[RK_RECORDING] = "the same call while autograd records",
                                        [RK_REVERSE_MODE] = "its backward pass",
                                        [RK_FORWARD_MODE] = "forward mode",
                                        [RK_SECOND_ORDER] = "its second backward pass"};
    const char *error = derivation->outcome.message.text;
    rk_wrong wrong = wrong_of(trial, derivation, RK_REFUSAL);
    wrong.signature = rk_sentence(trial->arena, "%s %s %s%s" REFUSED "%.*s", derivation->call->op,
                                  wrong.oracle, wrong.difference, layouts[derivation->derivative.layout].mark,
                                  opening_length(error), error);
    wrong.summary = rk_sentence(trial->arena, "The call works, but %s throws: \"%s\".%s",
                                steps[derivation->derivative.mode], error, circumstances(trial, derivation));
    trial->judgement->wrong = wrong;
}

bool rk_repeats_refusal(const char *signature, const char *error) {
    const char *mark = strstr(signature, REFUSED);
    return mark && strstr(error, mark + strlen(REFUSED));
}
