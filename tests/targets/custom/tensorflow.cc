// A custom operator for TensorFlow, with an injected fault.
#include <tensorflow/core/framework/op.h>
#include <tensorflow/core/framework/op_kernel.h>

using namespace tensorflow;

class LaggedDifference : public OpKernel {
    int lag;

  public:
    explicit LaggedDifference(OpKernelConstruction *context) : OpKernel(context) {
        OP_REQUIRES_OK(context, context->GetAttr("lag", &lag));
    }

    void Compute(OpKernelContext *context) override {
        const Tensor &series = context->input(0);
        OP_REQUIRES(context, series.dims() == 1 && lag <= series.NumElements(),
                    absl::InvalidArgumentError("the series must be a vector, and no shorter than the lag"));
        Tensor *result;
        OP_REQUIRES_OK(context, context->allocate_output(0, {series.NumElements() - lag}, &result));
        const float *x = static_cast<const float *>(series.data());
        // Injected: the loop runs to the end of the input, which is longer than the result.
        for (int64_t i = 0; i < series.NumElements(); i++)
            static_cast<float *>(result->data())[i] = i < lag ? x[i] : x[i] - x[i - lag];
    }
};

REGISTER_OP("LaggedDifference").Input("series: float").Attr("lag: int >= 0").Output("result: float");
REGISTER_KERNEL_BUILDER(Name("LaggedDifference").Device(DEVICE_CPU), LaggedDifference);
