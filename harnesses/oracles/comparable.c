#include "harnesses/oracles/comparable.h"

#include "harnesses/oracles/exclusions.h"
#include "harnesses/oracles/hazards.h"
#include "harnesses/oracles/overflow.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 256, LAST_COUNTED = RK_COUNTED_EXCLUSIONS - 1 };

/* The bit 1 << row for each row that names the operator; the last bit stands for all further rows. Matching
 * every list costs more than a call, and a worker mostly stays with one operator. */
static uint64_t rows_that_name(const rk_conventions *conventions, const char *op) {
    static _Thread_local struct {
        const rk_conventions *conventions;
        char op[NAME_SIZE];
        uint64_t rows;
    } last;
    if (last.conventions != conventions || strcmp(last.op, op) != 0) {
        last.conventions = conventions;
        snprintf(last.op, sizeof last.op, "%s", op);
        last.rows = 0;
        rk_exclusion row;
        for (size_t i = 0; rk_exclusion_at(conventions, i, &row); i++)
            if (rk_exclusion_names(conventions, &row, op))
                last.rows |= (uint64_t)1 << (i < LAST_COUNTED ? i : LAST_COUNTED);
    }
    return last.rows;
}

typedef struct ruling {
    bool refuses;
    size_t row; /* that refuses */
    bool only_grossly;
} ruling;

static ruling rule_on(const rk_trial *trial, unsigned oracle) {
    const rk_conventions *conventions = rk_conventions_of(trial->executor->catalog.plugin);
    const char *op = trial->outcome->lowered.native.op;
    uint64_t named = rows_that_name(conventions, op);
    ruling answer = {0};
    rk_exclusion row;
    for (size_t i = 0; i < LAST_COUNTED ? named >> i : named >> LAST_COUNTED; i++) {
        if (i < LAST_COUNTED && !(named >> i & 1))
            continue;
        if (!rk_exclusion_at(conventions, i, &row))
            break;
        if ((i >= LAST_COUNTED && !rk_exclusion_names(conventions, &row, op)) ||
            !rk_exclusion_holds(&row, trial, oracle))
            continue;
        if (!row.stated.only_rounding || rk_may_cancel(trial))
            return (ruling){.refuses = true, .row = i < LAST_COUNTED ? i : LAST_COUNTED};
        answer.only_grossly = true;
    }
    return answer;
}

bool rk_comparable(rk_trial *trial, unsigned oracle) {
    if (!(trial->asked & oracle)) {
        ruling answer = rule_on(trial, oracle);
        if (!answer.refuses)
            trial->admitted |= oracle;
        else if (trial->judgement)
            trial->judgement->excluded |= (uint64_t)1 << answer.row;
    }
    trial->asked |= oracle;
    return trial->admitted & oracle;
}

void rk_allow_excused(const rk_trial *trial, unsigned oracle, const rk_arrays *expected, rk_arrays *bounds) {
    if (!rule_on(trial, oracle).only_grossly)
        return;
    for (size_t k = 0; k < expected->count && k < bounds->count; k++) {
        const rk_array *output = &expected->items[k];
        rk_array *bound = &bounds->items[k];
        if (!rk_dtype_in(output->dtype, RK_NUMBERS) || bound->dtype != RK_FLOAT64 ||
            !rk_shape_equal(&bound->shape, &output->shape))
            continue;
        *bound = rk_array_unshared(trial->arena, bound);
        double *values = bound->values;
        for (int64_t i = 0, count = rk_array_count(output); i < count; i++) {
            double size = fabs(rk_array_real(output, i));
            double allowed = rk_dtype_in(output->dtype, RK_FLOATS) ? RK_GROSS_SHARE * size : 1;
            values[i] = isfinite(size) && !isnan(values[i]) ? fmax(values[i], allowed) : INFINITY;
        }
    }
}

const char *rk_exclusion_name(const rk_plugin *plugin, size_t index) {
    rk_exclusion row;
    if (!rk_exclusion_at(rk_conventions_of(plugin), index, &row))
        return NULL;
    return index < LAST_COUNTED ? row.stated.name : "others";
}
