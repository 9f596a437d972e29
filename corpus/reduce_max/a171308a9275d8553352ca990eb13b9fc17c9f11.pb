onnx::ReduceMax"ÿ*
keepdims"x