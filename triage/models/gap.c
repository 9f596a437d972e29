#include "triage/models/gap.h"

#include "harnesses/oracles/comparison/compare.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

static rk_message form_of(const rk_array *array) {
    g_autoptr(GString) dims = g_string_new(NULL);
    for (int axis = 0; axis < array->shape.rank; axis++)
        g_string_append_printf(dims, "%s%" PRId64, axis ? ", " : "", array->shape.dims[axis]);
    rk_message form;
    rk_message_set(&form, "%s [%s]", rk_dtype_name(array->dtype), dims->str);
    return form;
}

static double greatest_of(const rk_array *array) {
    double greatest = 0;
    for (int64_t i = 0, count = rk_array_stored(array); i < count; i++) {
        double magnitude = rk_magnitude(array, i);
        greatest = isfinite(magnitude) ? fmax(greatest, magnitude) : greatest;
    }
    return greatest;
}

static void measure(const rk_array *actual, const rk_array *other, rk_gap *gap) {
    if (!rk_same_form(actual, other)) {
        gap->matters = gap->is_of_form = true;
        rk_message_set(&gap->text, "is %s, and not %s", form_of(actual).text, form_of(other).text);
        return;
    }
    double widest = 0;
    int64_t at = -1;
    for (int64_t i = 0, count = rk_array_count(actual); i < count && isfinite(widest); i++) {
        double distance = rk_distance(actual, other, i);
        if (isnan(distance) || distance > widest) {
            widest = isnan(distance) ? INFINITY : distance;
            at = i;
        }
    }
    if (at < 0)
        return;
    gap->matters = true;
    if (rk_dtype_in(actual->dtype, RK_FLOATS | RK_COMPLEX)) {
        double scale = fmax(greatest_of(other), rk_flushed(actual->dtype));
        gap->share = fmax(gap->share, widest / scale);
        gap->matters =
            widest > (rk_dtype_size(actual->dtype) == 2 ? 2e-2 : 1e-3) * scale + rk_flushed(actual->dtype);
    }
    rk_message_set(&gap->text, "is %.9g at element %" PRId64 ", and not %.9g", rk_array_real(actual, at), at,
                   rk_array_real(other, at));
}

rk_gap rk_gap_between(const rk_arrays *actual, const rk_arrays *other) {
    rk_gap gap = {0};
    for (size_t i = 0; i < actual->count && !gap.matters; i++)
        if (rk_has_output(actual, i) && rk_has_output(other, i)) {
            gap.output = i;
            measure(&actual->items[i], &other->items[i], &gap);
        }
    return gap;
}
