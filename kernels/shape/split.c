/* A tensor cut along one axis: into the lengths in `split`, into `num_outputs` parts of which the last may be
 * shorter, or, as at opset 13, into as many equal parts as the caller wants. */
#include "kernels/shape/dims.h"

enum { MOST_PARTS = 256 };

static rk_status count_parts(rk_call *call, const rk_tensor *split, int64_t extent, int64_t *count) {
    bool numbered = rk_has_attr(call, "num_outputs");
    int64_t wanted = (int64_t)call->wanted_outputs;
    RK_REQUIRE(call, !split || !numbered, "split and num_outputs are both given");
    *count = split ? split->shape.dims[0] : wanted ? wanted : 1;
    RK_TRY(rk_attr_int(call, "num_outputs", count));
    RK_REQUIRE(call, *count > 0, "there are %" PRId64 " parts; there must be at least one", *count);
    RK_REQUIRE(call, !wanted || wanted == *count, "there are %" PRId64 " parts for %" PRId64 " outputs",
               *count, wanted);
    RK_REQUIRE(call, split || numbered || extent % *count == 0,
               "%" PRId64 " items do not make %" PRId64 " equal parts", extent, *count);
    if (*count > MOST_PARTS)
        return RK_FAIL(&call->message, RK_UNSUPPORTED, "there are %" PRId64 " parts; the limit is %d", *count,
                       MOST_PARTS);
    return RK_OK;
}

static rk_status measure_parts(rk_call *call, const rk_tensor *split, int64_t extent, int64_t count,
                               int64_t *lengths) {
    int64_t left = extent, usual = extent / count + (extent % count != 0);
    for (int64_t i = 0; i < count; i++) {
        lengths[i] = split ? rk_get(split, i * split->strides[0]).sint : i + 1 < count ? usual : left;
        RK_REQUIRE(call, lengths[i] >= 0 && lengths[i] <= left,
                   "part %" PRId64 " has length %" PRId64 ", with %" PRId64 " items left", i, lengths[i],
                   left);
        left -= lengths[i];
    }
    RK_REQUIRE(call, left == 0, "split leaves %" PRId64 " of %" PRId64 " items over", left, extent);
    return RK_OK;
}

rk_status rk_kernel_split(rk_call *call) {
    RK_TRY(rk_expect(call, 1, 2, "axis num_outputs"));
    const rk_tensor *input = &call->inputs[0], *split = rk_input_at(call, 1);
    RK_TRY(rk_expect_dtype(call, input, "input", RK_REALS));
    RK_TRY(rk_expect_dtype(call, split, "split", RK_ONLY(RK_INT64)));
    RK_TRY(rk_expect_rank(call, split, "split", 1, 1));
    int64_t given = 0, count, lengths[MOST_PARTS];
    int axis;
    RK_TRY(rk_attr_int(call, "axis", &given));
    RK_TRY(rk_resolve_axis(call, given, input->shape.rank, &axis));
    RK_TRY(count_parts(call, split, input->shape.dims[axis], &count));
    RK_TRY(measure_parts(call, split, input->shape.dims[axis], count, lengths));

    for (int64_t i = 0, start = 0; i < count; start += lengths[i++]) {
        rk_tensor part = rk_narrow(input, axis, start, lengths[i]);
        RK_TRY(rk_output_copy(call, &part));
    }
    return RK_OK;
}
