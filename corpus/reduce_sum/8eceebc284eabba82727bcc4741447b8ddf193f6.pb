onnx::ReduceSum"ÿÿÿÿÿÿÿ *
axes"x