/* Sequential covering: each conjunction grows from one failing sample, by the comparison that gains the most,
 * until it takes in nothing that must run. */
#include "triage/learn/learner.h"

#include "harnesses/condition.h"
#include "triage/learn/features.h"

#include <math.h>

enum { LONGEST_RULE = 5, MOST_BOUNDS = 6, LABELS = RK_MUST_RUN + 1 };

/* Of parts that gain the same the first stays, whatever the rounding. */
static const double TIE = 1e-9;

typedef struct comparison {
    const rk_feature *left, *right; /* with no `right`, against `literal` */
    rk_relation relation;
    double literal;
} comparison;

typedef struct tally {
    double of[LABELS];
} tally;

typedef struct rule {
    const rk_sample *samples;
    size_t count, seed;
    const bool *settled; /* failures that need no further rule */
    comparison parts[LONGEST_RULE];
    size_t length;
    size_t *covered, covered_count, failing_count; /* the failures come first */
    tally now;
    comparison best;
    double best_gain;
} rule;

static bool fails(const rk_sample *sample) {
    return sample->label <= RK_SHOULD_SKIP;
}

static double failures(tally counts) {
    return counts.of[RK_MUST_SKIP] + 0.3 * counts.of[RK_SHOULD_SKIP];
}

static double purity(tally counts) {
    return failures(counts) / (failures(counts) + counts.of[RK_MUST_RUN] + 0.25 * counts.of[RK_SHOULD_RUN]);
}

static bool holds(const comparison *part, size_t sample) {
    return rk_relation_holds(part->relation, part->left->values[sample],
                             part->right ? part->right->values[sample] : part->literal);
}

/* Finds the samples that meet every part but the one numbered `without`. */
static void cover(rule *rule, size_t without) {
    rule->covered_count = rule->failing_count = 0;
    rule->now = (tally){0};
    for (size_t i = 0; i < rule->count; i++) {
        bool meets = !rule->settled[i];
        for (size_t k = 0; meets && k < rule->length; k++)
            meets = k == without || holds(&rule->parts[k], i);
        if (meets) {
            rule->covered[rule->covered_count++] = i;
            if (fails(&rule->samples[i])) {
                rule->covered[rule->covered_count - 1] = rule->covered[rule->failing_count];
                rule->covered[rule->failing_count++] = i;
            }
            rule->now.of[rule->samples[i].label]++;
        }
    }
}

static void consider(rule *rule, comparison part, double trust) {
    if (!holds(&part, rule->seed))
        return;
    tally after = {0};
    size_t next = 0;
    for (; next < rule->failing_count; next++)
        after.of[rule->samples[rule->covered[next]].label] += holds(&part, rule->covered[next]);
    /* The share of failures that it keeps counts twice: a part that loses some is likely to fit by chance. */
    double kept = failures(after) / failures(rule->now), weight = trust * kept * kept;
    /* Purity only falls from here on, so most parts are given up after a few samples. */
    double needed = purity(rule->now) * exp2(rule->best_gain / weight);
    for (bool hopeful = needed < 1; hopeful && next < rule->covered_count; next++) {
        if (!holds(&part, rule->covered[next]))
            continue;
        after.of[rule->samples[rule->covered[next]].label]++;
        hopeful = purity(after) > needed;
    }
    if (purity(after) > needed) {
        rule->best = part;
        rule->best_gain = weight * log2(purity(after) / purity(rule->now)) + TIE;
    }
}

/* Some of the distinct values of the failures, or of the others; the extremes come first. */
static size_t distinct_values(const rule *rule, const rk_feature *feature, bool failing, double *values) {
    size_t count = 2;
    values[0] = values[1] = NAN;
    for (size_t i = 0; i < rule->covered_count; i++) {
        double value = feature->values[rule->covered[i]];
        if (fails(&rule->samples[rule->covered[i]]) != failing || isnan(value))
            continue;
        values[0] = fmin(values[0], value);
        values[1] = fmax(values[1], value);
        size_t at = 2;
        while (at < count && values[at] != value)
            at++;
        if (at == count && count < MOST_BOUNDS)
            values[count++] = value;
    }
    return count;
}

static void consider_literals(rule *rule, const rk_feature *feature) {
    double own = feature->values[rule->seed], values[MOST_BOUNDS];
    rk_measure measure = feature->term.measure;
    bool is_word = measure == RK_WORD || measure == RK_DTYPE;
    double trust = measure == RK_COUNT && own == 0 ? 1 : feature->trust;
    if (is_word || fabs(own) <= 1 || measure == RK_RANK)
        consider(rule, (comparison){feature, NULL, RK_EQUAL, own}, trust);
    for (size_t i = 0, count = is_word ? 0 : distinct_values(rule, feature, true, values); i < count; i++) {
        consider(rule, (comparison){feature, NULL, RK_AT_MOST, values[i]}, feature->trust);
        consider(rule, (comparison){feature, NULL, RK_AT_LEAST, values[i]}, feature->trust);
    }
    if (measure == RK_RANK || measure == RK_LENGTH || measure == RK_DTYPE || measure == RK_COUNT)
        for (size_t i = 2, count = distinct_values(rule, feature, false, values); i < count; i++)
            consider(rule, (comparison){feature, NULL, RK_UNEQUAL, values[i]}, feature->trust * 0.9);
}

static bool are_comparable(const rk_feature *left, const rk_feature *right) {
    bool both_values = left->term.measure >= RK_LEAST && left->term.measure != RK_DIM &&
                       right->term.measure >= RK_LEAST && right->term.measure != RK_DIM;
    return (left->likeness & right->likeness) && !both_values;
}

static bool grow(rule *rule, const GArray *features) {
    rule->best_gain = TIE;
    rule->best.left = NULL;
    const rk_feature *all = (const rk_feature *)features->data;
    for (const rk_feature *left = all; left < all + features->len; left++) {
        consider_literals(rule, left);
        for (const rk_feature *right = all; right < left; right++) {
            if (!are_comparable(left, right))
                continue;
            for (rk_relation relation = RK_UNEQUAL;
                 relation < (left->likeness == RK_LIKE_DTYPE ? RK_AT_MOST : RK_RELATION_END); relation++)
                consider(rule, (comparison){left, right, relation, 0},
                         MIN(left->trust, right->trust) *
                             (relation == RK_AT_MOST || relation == RK_AT_LEAST ? 0.85 : 0.95));
        }
    }
    if (rule->best.left)
        rule->parts[rule->length++] = rule->best;
    return rule->best.left != NULL;
}

/* Refusals are many and various. Parts that only tell them apart would each take crashes to unlearn. */
static bool is_narrow(const rule *rule) {
    return rule->length && rule->now.of[RK_MUST_RUN] == 0 && (rule->length >= 2 || purity(rule->now) >= 0.5);
}

static void prune(rule *rule) {
    for (size_t k = 0; k < rule->length && rule->length > 1; k++) {
        cover(rule, LONGEST_RULE);
        tally with = rule->now;
        cover(rule, k);
        if (rule->now.of[RK_MUST_RUN] > with.of[RK_MUST_RUN] || purity(rule->now) < MIN(purity(with), 0.5))
            continue;
        rule->length--;
        for (size_t at = k--; at < rule->length; at++)
            rule->parts[at] = rule->parts[at + 1];
    }
}

/* Moves a bound on a large number halfway, in digits, to the nearest sample that passes. */
static void widen(rule *rule, size_t k) {
    enum { LARGE = 64 };
    comparison *part = &rule->parts[k];
    double sign = part->relation == RK_AT_LEAST ? 1 : -1, bound = fmin(sign * part->literal, 0x1p64),
           nearest = 1;
    if (part->right || (part->relation != RK_AT_LEAST && part->relation != RK_AT_MOST) || bound < LARGE)
        return;
    cover(rule, k);
    for (size_t i = 0; i < rule->covered_count; i++) {
        double value = sign * part->left->values[rule->covered[i]];
        if (rule->samples[rule->covered[i]].label == RK_MUST_RUN && value < sign * part->literal)
            nearest = fmax(nearest, value);
    }
    if (nearest < bound)
        part->literal = sign * fmin(bound, ceil(sqrt(bound * nearest)));
}

static char *print(const rule *rule) {
    GString *text = g_string_new(NULL);
    for (const comparison *part = rule->parts; part < rule->parts + rule->length; part++) {
        const rk_term *term = &part->left->term;
        g_string_append(text, text->len ? " and " : "");
        rk_term_print(term, text);
        g_string_append_printf(text, " %s ", rk_relation_sign(part->relation));
        if (part->right)
            rk_term_print(&part->right->term, text);
        else if (term->measure == RK_DTYPE)
            g_string_append(text, rk_dtype_name((rk_dtype)part->literal));
        else if (term->measure == RK_WORD)
            g_string_append_printf(text, "\"%s\"",
                                   rk_case_attr(&rule->samples[rule->seed].item, term->attr)->strings[0]);
        else
            g_string_append_printf(text, "%.17g", part->literal);
    }
    return g_string_free(text, FALSE);
}

/* NULL if the failure cannot be told from cases that must run. */
static char *learn_rule(rule *rule, bool *settled) {
    RK_SCOPED_ARENA(arena);
    g_autoptr(GArray) features =
        rk_features_of(&arena, &rule->samples[rule->seed].item, rule->samples, rule->count);
    rule->covered = RK_NEW(&arena, size_t, rule->count);
    do
        cover(rule, LONGEST_RULE);
    while (!is_narrow(rule) && rule->length < LONGEST_RULE && grow(rule, features));
    if (!rule->length || rule->now.of[RK_MUST_RUN] * 4 > failures(rule->now))
        return NULL;
    prune(rule);
    for (size_t k = 0; k < rule->length; k++)
        widen(rule, k);
    cover(rule, LONGEST_RULE);
    for (size_t i = 0; i < rule->covered_count; i++)
        settled[rule->covered[i]] = fails(&rule->samples[rule->covered[i]]);
    return print(rule);
}

char **rk_learn(const rk_sample *samples, size_t count, unsigned most) {
    g_autofree bool *settled = g_new0(bool, count);
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    unsigned attempts = 2 * most;
    for (size_t seed = count; seed-- > 0 && most && attempts;) {
        if (samples[seed].label != RK_MUST_SKIP || settled[seed])
            continue;
        g_autofree char *text = learn_rule(
            &(rule){.samples = samples, .count = count, .seed = seed, .settled = settled}, settled);
        attempts--;
        if (text) {
            g_strv_builder_add(texts, text);
            most--;
        }
    }
    return g_strv_builder_end(texts);
}
