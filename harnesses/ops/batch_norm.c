#include "harnesses/families/moments.h"

#include <float.h>
#include <math.h>

enum { SCALE = 1, BIAS, MEAN, VARIANCE, INPUTS };

static void generate(rk_draft *draft) {
    rk_dtype dtype = rk_pick_dtype(draft, RK_FLOATS), dtypes[] = {dtype, dtype};
    rk_shape shape = rk_one_in(draft, 3) ? rk_pick_shape(draft, 4, 4) : rk_pick_shape(draft, 1, 5);
    rk_add_array(draft, dtype, shape);
    if (draft->item->opset >= 15 && rk_one_in(draft, 3)) {
        dtypes[0] = rk_pick_dtype(draft, RK_FLOATS);
        dtypes[1] = rk_one_in(draft, 3) ? rk_pick_dtype(draft, RK_FLOATS) : dtypes[0];
    }
    for (int i = SCALE; i < INPUTS; i++)
        rk_add_array(draft, dtypes[i >= MEAN], RK_SHAPE(shape.rank > 1 ? shape.dims[1] : 1));
    rk_array *variance = rk_case_input(draft->item, VARIANCE);
    for (int64_t i = 0; i < rk_array_count(variance); i++)
        rk_array_set(variance, i, (rk_scalar){.real = fabs(rk_array_real(variance, i))});
    rk_maybe_set_epsilon(draft);
    rk_maybe_set_real(draft, "momentum");
    rk_maybe_set_flag(draft, "training_mode");
    draft->item->outputs = rk_case_int(draft->item, "training_mode", 0) ? 3 : 1;
}

/* Any step may be done in any of the inputs' dtypes: this is the one with the fewest digits, or else the
 * narrowest range. A mix of the two half precisions has no such dtype. */
static rk_dtype weakest_dtype(const rk_case *item) {
    rk_dtypes used = 0;
    for (size_t i = 0; i < INPUTS; i++)
        used |= RK_ONLY(rk_case_input(item, i)->dtype);
    if (rk_dtype_in(RK_FLOAT16, used))
        return rk_dtype_in(RK_BFLOAT16, used) ? RK_NO_DTYPE : RK_FLOAT16;
    return rk_dtype_in(RK_BFLOAT16, used)  ? RK_BFLOAT16
           : rk_dtype_in(RK_FLOAT32, used) ? RK_FLOAT32
                                           : RK_FLOAT64;
}

static const char *undefined(const rk_case *item, const rk_arrays *reference) {
    if (reference->count > 1 && rk_array_count(reference->items) == 0)
        return "the statistics of no elements";
    if (weakest_dtype(item) == RK_NO_DTYPE)
        return "the spec does not say which half precision to work in";
    return rk_undefined_unless_finite(item, reference);
}

/* 1 - momentum may be taken in float32, the attribute's own type. */
static rk_scalar running_error(const rk_case *item, double given, double current, double error) {
    double momentum = fabs(rk_case_real(item, "momentum", 0.9)),
           size = (1 + momentum) * (fabs(given) + fabs(current) + 1);
    rk_dtype dtype = weakest_dtype(item);
    return (rk_scalar){.real = (1 + momentum) * error + rk_sum_error(dtype, size, 4, FLT_EPSILON)};
}

static void tolerance(rk_tolerance *query) {
    const rk_case *item = query->item;
    const rk_array *x = rk_case_input(item, 0);
    int64_t channels = rk_array_count(rk_case_input(item, MEAN)), batch = x->shape.dims[0];
    int64_t plane = rk_shape_product(&x->shape, 2, x->shape.rank);
    rk_dtype dtype = weakest_dtype(item);
    if (rk_array_count(x) == 0 || dtype == RK_NO_DTYPE)
        return;
    double *bounds = query->bounds.items[0].values;
    for (int64_t channel = 0; channel < channels; channel++) {
        double given[INPUTS];
        for (size_t i = SCALE; i < INPUTS; i++)
            given[i] = rk_array_real(rk_case_input(item, i), channel);
        rk_moments moments = {.mean = given[MEAN], .variance = given[VARIANCE]};
        if (query->bounds.count > 1) {
            moments = rk_measure_moments(x, channel * plane, batch, plane, channels * plane,
                                         dtype == RK_FLOAT64 ? RK_FLOAT64 : RK_FLOAT32);
            rk_array_set(&query->bounds.items[1], channel,
                         running_error(item, given[MEAN], moments.mean, moments.mean_error));
            rk_array_set(&query->bounds.items[2], channel,
                         running_error(item, given[VARIANCE], moments.variance, moments.variance_error));
        }
        rk_add_epsilon(&moments, item, dtype);
        /* The mean may be folded into the bias, in the working dtype. */
        moments.mean_error += 4 * rk_dtype_epsilon(dtype) * fabs(moments.mean);
        for (int64_t k = 0; k < batch * plane; k++) {
            int64_t i = (k / plane * channels + channel) * plane + k % plane;
            bounds[i] = rk_normalized_error(&moments, rk_array_real(x, i), given[SCALE], given[BIAS], dtype);
        }
    }
}

static bool to_tf(rk_arena *arena, const rk_case *home, rk_case *native) {
    const rk_array *x = rk_case_input(home, 0);
    native->outputs = 0;
    rk_case_set_real(arena, native, "epsilon", rk_epsilon_of(home));
    rk_case_set_string(arena, native, "data_format", "NCHW");
    rk_case_set_bool(arena, native, "is_training", rk_case_int(home, "training_mode", 0));
    return x && x->shape.rank == 4;
}

static bool to_aten(rk_arena *arena, const rk_case *home, rk_case *native) {
    bool training = rk_case_int(home, "training_mode", 0);
    if (home->input_count != INPUTS || !rk_case_input(home, 0) || rk_case_input(home, 0)->shape.rank < 2)
        return false;
    /* In training the aten:: operator would write to the running statistics. */
    if (training)
        native->inputs[MEAN] = native->inputs[VARIANCE] = (rk_input){0};
    native->outputs = 0;
    rk_case_set_bool(arena, native, "training", training);
    rk_case_set_real(arena, native, "momentum", 0);
    rk_case_set_real(arena, native, "eps", rk_epsilon_of(home));
    rk_case_set_bool(arena, native, "cudnn_enabled", false);
    return true;
}

const rk_operator rk_op_batch_norm = {
    .name = "batch_norm",
    .op = "onnx::BatchNormalization",
    .opsets = {14, 15},
    .traits = RK_WIDENS,
    .generate = generate,
    .undefined = undefined,
    .tolerance = tolerance,
    .translations =
        (const rk_translation[]){
            {.op = "tf::FusedBatchNormV3", .rewrite = to_tf, .arrange = rk_arrange_first_only},
            {.op = "aten::batch_norm", .rewrite = to_aten, .arrange = rk_arrange_first_only},
            {0},
        },
};
