#include "triage/headline.h"

#include "harnesses/oracles/comparison/compare.h"
#include "harnesses/translation.h"
#include "host/schemas.h"
#include "host/text/pattern.h"
#include "triage/minimise/edits.h"
#include "triage/signature/rules.h"

#include <string.h>

static void replace(char **text, const char *with) {
    g_free(*text);
    *text = g_strdup(with);
}

/* The first row whose pattern is in the signature or the summary holds. */
static const struct {
    rk_kind kind;
    const char *pattern, *verb;
} verbs[] = {
    {RK_WRONG_RESULT, "^\\S+ gradient \\S+ recording", "returns another result while autograd records"},
    {RK_WRONG_RESULT, "^\\S+ gradient \\S+ reverse-mode", "has a wrong gradient in reverse mode"},
    {RK_WRONG_RESULT, "^\\S+ gradient \\S+ forward-mode", "has a wrong derivative in forward mode"},
    {RK_WRONG_RESULT, "^\\S+ gradient \\S+ second-order", "has a wrong second derivative"},
    {RK_REFUSAL, "^\\S+ gradient recording", "refuses a valid call while autograd records"},
    {RK_REFUSAL, "^\\S+ gradient reverse-mode", "throws in its backward pass"},
    {RK_REFUSAL, "^\\S+ gradient forward-mode", "throws in forward mode"},
    {RK_REFUSAL, "^\\S+ gradient second-order", "throws in its second backward pass"},
    {RK_WRONG_RESULT, "\\(lost NaN\\)", "loses a NaN"},
    {RK_WRONG_RESULT, "\\(stray NaN\\)", "wrongly returns NaN"},
    {RK_WRONG_RESULT, "\\(allowed overflow\\)", "overflows on the way to its result"},
    {RK_WRONG_RESULT, "^\\S+ \\S+ shape\\n", "returns the wrong shape"},
    {RK_WRONG_RESULT, "^\\S+ \\S+ \\S+ dtype\\n", "returns the wrong dtype"},
    {RK_WRONG_RESULT, "", "returns a wrong result"},
    {RK_UNINITIALIZED, "", "returns uninitialized memory"},
    {RK_USE_AFTER_FREE, "^double free", "frees memory twice"},
    {RK_USE_AFTER_FREE, "", "uses freed memory"},
    {RK_OUT_OF_BOUNDS, "\\nread$", "reads out of bounds"},
    {RK_OUT_OF_BOUNDS, "\\nwrite$", "writes out of bounds"},
    {RK_OUT_OF_BOUNDS, "", "accesses memory out of bounds"},
    {RK_CRASH, "^arithmetic fault", "crashes with SIGFPE"},
    {RK_CRASH, "^stack overflow", "overflows the stack"},
    {RK_CRASH, "^(corrupt heap|invalid free)", "corrupts the heap"},
    {RK_CRASH, "\\nread$", "crashes on an invalid read"},
    {RK_CRASH, "\\nwrite$", "crashes on an invalid write"},
    {RK_CRASH, "", "crashes"},
    {RK_UNDEFINED_BEHAVIOR, "division by zero", "divides by zero"},
    {RK_UNDEFINED_BEHAVIOR, "", "has undefined behavior"},
    {RK_ABORT, "", "aborts"},
    {RK_LEAK, "", "leaks memory"},
    {RK_HANG, "", "hangs"},
    {RK_MEMORY, "", "asks for excessive memory"},
    {RK_INTERNAL_ERROR, "", "fails an internal assertion"},
    {RK_REFUSAL, "", "refuses a valid call"},
};

/* A second opinion may be the one that is wrong. */
static const char *verb_of(rk_arena *arena, const rk_replayed *replayed) {
    if (rk_is_judged(replayed) && replayed->run.wrong.second.opinion)
        return rk_sentence(arena, "disagrees with %s", replayed->run.wrong.second.opinion_title);
    if (rk_is_null_access(replayed))
        return "dereferences a null pointer";
    g_autofree char *joined = g_strjoin("\n", replayed->signature, replayed->summary, replayed->access, NULL),
                    *text = g_utf8_make_valid(joined, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (verbs[i].kind == replayed->kind && rk_pattern_matches(verbs[i].pattern, text))
            return verbs[i].verb;
    return "fails";
}

static const char *without_dialect(const char *op) {
    const char *colons = strstr(op, "::");
    return colons ? colons + 2 : op;
}

/* A library's own dialect goes without saying; a domain such as "com.example" does not. */
static const char *shown_name(const char *op) {
    return op[strcspn(op, ".:")] == '.' ? op : without_dialect(op);
}

/* Overloads, forms that work in place, later versions and synonyms run the code of one operator. */
static char *family_of(const char *op) {
    for (const rk_synonym *synonym = rk_synonyms; synonym->op; synonym++)
        if (g_str_equal(synonym->op, op))
            op = synonym->of;
    char *relatives = rk_relatives_of(op);
    return relatives ? relatives
                     : rk_pattern_replace("(?<=[a-zA-Z\\d])(_|V\\d)?(\\.\\w+)?$", without_dialect(op), "");
}

static const char *exposure_of(const char *op, const rk_schema *schema) {
    if ((schema && schema->flags & RK_PRIVATE) || *without_dialect(op) == '_')
        return "private";
    return rk_pattern_matches("_backward|[a-zD\\d](Grad|Backprop|Gradient)(?![a-z]|Descent)", op) &&
                   !rk_pattern_matches("(Stop|Prevent|Apply\\w*)Grad", op)
               ? "backward"
               : NULL;
}

void rk_headline_write(rk_finding *finding, const rk_conclusion *conclusion, rk_worker *worker) {
    RK_SCOPED_ARENA(arena);
    const rk_explanation *explanation = &conclusion->explanation;
    rk_case native;
    if (conclusion->minimal.graph || !rk_worker_lower(worker, &arena, &conclusion->minimal, &native, NULL))
        native = conclusion->minimal;
    g_free(finding->title);
    finding->title = g_strdup_printf(
        "%s %s%s%s", native.graph ? "A graph" : shown_name(native.op), verb_of(&arena, &conclusion->replayed),
        explanation->trigger ? " when " : "", explanation->trigger ? explanation->trigger : "");
    replace(&finding->trigger, explanation->trigger);
    replace(&finding->trigger_key, explanation->key            ? explanation->key
                                   : conclusion->was_cut_short ? NULL
                                                               : "");
    replace(&finding->explanation, explanation->text);
    replace(&finding->cause_class, explanation->cause_class);
    replace(&finding->input, conclusion->input);
    replace(&finding->validity, conclusion->validity);
    replace(&finding->access, conclusion->replayed.access);
    replace(&finding->exposure, exposure_of(native.op, rk_worker_schema_of(worker, &arena, &native)));
    g_free(finding->family);
    finding->family = family_of(native.op);
    for (const char **site = conclusion->sites; *site; site++)
        g_tree_insert(finding->sites, g_strdup(*site), NULL);
}

char **rk_headline_details(const rk_conclusion *conclusion) {
    g_autoptr(GStrvBuilder) details = g_strv_builder_new();
    g_auto(GStrv) place = rk_pattern_groups(" (in )(?:\\w+::)*?((?:[A-Z]\\w*::)?\\w+)(?: \\(|: |$)",
                                            conclusion->replayed.signature);
    g_autofree char *function = place ? g_strconcat(place[1], place[2], NULL) : NULL;
    if (function && conclusion->replayed.run.died &&
        !strstr(conclusion->replayed.signature, conclusion->minimal.op))
        g_strv_builder_add(details, function);
    if (conclusion->minimal.input_count && conclusion->minimal.inputs->kind)
        g_strv_builder_add(details, rk_value_forms[conclusion->minimal.inputs->kind].name);
    else if (rk_case_tensor_count(&conclusion->minimal))
        g_strv_builder_add(details, rk_dtype_name(rk_field_get(&conclusion->minimal, 0).dtype));
    return g_strv_builder_end(details);
}
