#include "host/example.h"

#include "host/operators.h"

#include <math.h>

enum { MOST_DRAWS = 4000, ENOUGH_ACCEPTED = 200, MOST_DEATHS = 20, MILLISECONDS = 500 };

/* Low for a case that is easy to read and to edit: a few elements of float32, in no special layout. */
static double oddity_of(const rk_case *item) {
    double oddity = item->options.threads > 1 || item->options.unoptimized ? 100 : 0;
    for (const rk_input *input = item->inputs; input < item->inputs + item->input_count; input++) {
        for (const rk_array *array = input->items; array < input->items + input->count; array++) {
            int64_t count = rk_shape_count(&array->shape);
            oddity += count ? fabs((double)count - 6) + array->shape.rank : 100;
            oddity += array->dtype == RK_FLOAT32 ? 0 : rk_dtype_in(array->dtype, RK_INDICES) ? 4 : 12;
            oddity += array->has_strides ? 100 : 0;
            for (int64_t i = 0; i < MIN(count, 16) && rk_dtype_in(array->dtype, RK_NUMBERS); i++)
                oddity += fabs(rk_scalar_to_real(array->dtype, rk_array_get(array, i))) < 1000 ? 0 : 20;
        }
    }
    return oddity;
}

static void count_refusal(GHashTable *counts, const char *message, rk_example *example) {
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, message)) + 1;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's way to store a number
    g_hash_table_insert(counts, (char *)message, GSIZE_TO_POINTER(count));
    if (!example->refusal || count > GPOINTER_TO_SIZE(g_hash_table_lookup(counts, example->refusal)))
        example->refusal = message;
}

bool rk_find_example(rk_worker *worker, rk_arena *arena, const char *name, rk_example *example,
                     GError **error) {
    const rk_run_options options = {.no_outputs = true, .milliseconds = MILLISECONDS};
    g_autoptr(GHashTable) refusals = g_hash_table_new(g_str_hash, g_str_equal);
    *example = (rk_example){0};
    rk_case drawn, native;
    for (unsigned number = 0, accepted = 0, deaths = 0;
         number < MOST_DRAWS && accepted < ENOUGH_ACCEPTED && deaths < MOST_DEATHS &&
         rk_draw_numbered(worker, arena, name, number, &drawn);
         number++) {
        drawn.transformation_count = 0;
        if (!rk_worker_lower(worker, arena, &drawn, &native, NULL))
            continue;
        if (example->is_found && oddity_of(&native) >= oddity_of(&example->item)) {
            accepted++;
            continue;
        }
        /* A library may accept what the specification forbids. */
        if (rk_worker_reference(worker, arena, &drawn).status == RK_INVALID)
            continue;
        rk_run run;
        if (!rk_worker_run(worker, arena, &native, &options, &run, error))
            return false;
        deaths += run.died;
        if (!run.died && run.status == RK_OK)
            *example = (rk_example){.is_found = true, .item = native};
        else if (!run.died && !example->is_found && *run.message)
            count_refusal(refusals, run.message, example);
    }
    return true;
}
